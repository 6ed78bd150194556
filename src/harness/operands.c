#include "harness/operands.h"

#include <math.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "core/machine.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "harness/case_name.h"
#include "harness/given.h"

enum { HUGE_PAGE = 2 << 20 };

void *allocate_array(size_t bytes) {
    void *array;
    bool huge = bytes >= (size_t)2 * HUGE_PAGE;
    if (posix_memalign(&array, huge ? HUGE_PAGE : BUFFER_ALIGNMENT, MAX(bytes, 1)) != 0) {
        set_failure("there is not enough memory for an array of %s",
                    bytes_label((double)bytes).text);
        return NULL;
    }
    if (huge)
        madvise(array, bytes, MADV_HUGEPAGE); /* as NumPy does */
    return array;
}

bool memory_holds(double bytes) {
    if (bytes >= 0x1p63)
        return FAIL("its size overflows 64 bits");
    return bytes <= (double)memory_limit() ||
           FAIL("it needs %s of memory, and there is %s", bytes_label(bytes).text,
                bytes_label((double)memory_limit()).text);
}

double operands_footprint(const struct test_case *c) {
    double n = (double)c->n, bytes = 0;
    if (c->op->kind != KIND_REPEAT) {
        for (int i = 0; i <= c->op->inputs; i++)
            bytes += i == c->in_place ? 0 : n * fabs((double)c->steps[i]);
        return bytes;
    }
    double row = (double)c->outer * (double)c->chunk, mean = mean_count(c->counts);
    bool shared = c->counts.kind == COUNTS_SHARED;
    double total = fmax(n * c->dtype->size / row, shared ? fmax(mean, 1) : 1);
    double length = mean > 0 ? fmax(total / mean, 1) : total;
    return (total + length) * row + (shared ? 0 : 8 * length);
}

bool operands_fit(const struct test_case *c) {
    /* Given inputs were weighed before they were read. */
    if (c->given || memory_holds(operands_footprint(c)))
        return true;
    AUTO_FREE char *name = case_name(c, NULL);
    return FAIL_WITHIN(name);
}

static void shape_repeat(struct operands *operands) {
    const struct test_case *c = &operands->of;
    ptrdiff_t *dims = operands->dims;
    if (c->given)
        memcpy(dims, c->given->dims, sizeof operands->dims);
    else
        generate_counts(c, NULL, dims);
    bool shared = c->counts.kind == COUNTS_SHARED;
    int64_t row_items = dims[0] * (dims[2] / c->dtype->size);
    operands->steps[1] = shared ? 0 : 8;
    operands->views[0] = (struct view){NULL, c->dtype->size, row_items * dims[1], c->dtype};
    operands->views[1] = (struct view){NULL, operands->steps[1], shared ? 1 : dims[1], DTYPE(i64)};
    operands->views[2] = (struct view){NULL, c->dtype->size, row_items * dims[3], c->dtype};
}

static void shape_elements(struct operands *operands) {
    const struct test_case *c = &operands->of;
    operands->dims[0] = c->n;
    for (int i = 0; i <= c->op->inputs; i++) {
        operands->steps[i] = c->steps[i];
        operands->views[i] = (struct view){NULL, c->steps[i], c->steps[i] ? c->n : 1,
                                           formula_operand_dtype(c->op, c->dtype, i)};
    }
}

static bool place(struct operands *operands, int operand) {
    struct view *view = &operands->views[operand];
    size_t reach = (size_t)labs(view->step) * (size_t)MAX(view->length - 1, 0);
    size_t lead = OPERAND_MARGIN + (view->step < 0 ? roundup(reach, BUFFER_ALIGNMENT) : 0) +
                  (size_t)operands->of.offsets[operand];
    size_t bytes = lead + (view->step < 0 ? 0 : reach) + (size_t)view->dtype->size + OPERAND_MARGIN;
    char *buffer = allocate_array(bytes);
    if (!buffer)
        return false;
    memset(buffer, OPERAND_FILLER, bytes);
    operands->owned[operand] = buffer;
    operands->owned_bytes[operand] = bytes;
    view->at = buffer + lead;
    return true;
}

static void fill(struct operands *operands, int operand) {
    const struct test_case *c = &operands->of;
    if (c->op->kind == KIND_REPEAT && operand == 1)
        generate_counts(c, operands->views[1].at, operands->dims);
    else
        generate_input(c, operand, operands->views[operand]);
}

bool operands_create(struct operands *operands, const struct test_case *c) {
    *operands = (struct operands){.of = *c};
    if (!operands_fit(c))
        return false;
    (c->op->kind == KIND_REPEAT ? shape_repeat : shape_elements)(operands);
    int out = c->op->inputs;
    for (int i = 0; i <= out; i++) {
        if (i < out && c->given) {
            operands->views[i].at = c->given->values[i];
        } else if (i == out && c->in_place != NOT_IN_PLACE) {
            operands->views[i].at = operands->views[c->in_place].at;
        } else if (!place(operands, i)) {
            operands_free(operands);
            return false;
        } else if (i < out) {
            fill(operands, i);
        }
        operands->args[i] = operands->views[i].at;
    }
    return true;
}

void operands_free(struct operands *operands) {
    for (int i = 0; i < MAX_OPERANDS; i++) {
        free(operands->owned[i]);
        operands->owned[i] = NULL;
    }
}

void operands_restore(struct operands *operands) {
    if (operands->of.in_place != NOT_IN_PLACE)
        fill(operands, operands->of.in_place);
}

double operands_bytes(const struct operands *operands) {
    double bytes = 0;
    for (int i = 0; i <= operands->of.op->inputs; i++)
        bytes += (double)operands->views[i].length * operands->views[i].dtype->size;
    return bytes;
}
