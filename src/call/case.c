#include "call/case.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "arch/machine.h"
#include "call/case_name.h"
#include "call/case_values.h"
#include "call/given.h"
#include "core/memory.h"
#include "core/text.h"

enum { LONGEST_SWEEP = 4096 };

struct test_case case_default(const struct op *op, int64_t n) {
    struct call plain = call_plain(op);
    struct test_case c = {.op = op, .n = n, .in_place = NONE};
    memcpy(c.sizes, plain.sizes, sizeof c.sizes);
    memcpy(c.steps, plain.steps, sizeof c.steps);
    if (op_has_counts(op))
        c.counts = (struct counts){COUNTS_SHARED, 3, 3};
    return c;
}

bool case_check(const struct test_case *c) {
    const struct op *op = c->op;
    for (int i = 0; i < op->size_count && op->needs; i++) {
        const struct size *size = &op->sizes[i];
        int64_t value = i == SIZE_LENGTH ? c->n : c->sizes[i];
        if (value < size->least || (size->most && value > size->most))
            return FAIL("%s's %s is at %s %" PRId64, op->name, size->name,
                        value < size->least ? "least" : "most",
                        value < size->least ? size->least : size->most);
    }
    if (c->n < op->sizes[SIZE_LENGTH].least)
        return FAIL("%s of an empty array has no answer", op->expression ?: op->name);
    if (c->every_length && c->n > LONGEST_SWEEP)
        return FAIL("a sweep of every length stops at %d, not %" PRId64, LONGEST_SWEEP, c->n);
    EACH_OUTPUT (i, op)
        if (op->operands[i].rank && labs(c->steps[i]) < item_size(op, i))
            return FAIL("an output's stride must be at least one item");
    return true;
}

struct call case_call(const struct test_case *c, int64_t n) {
    struct call call = call_plain(c->op);
    memcpy(call.sizes, c->sizes, sizeof call.sizes);
    memcpy(call.steps, c->steps, sizeof call.steps);
    call.n = call.case_n = n;
    call.in_place = c->in_place;
    call.counts = c->counts;
    call.values = c->given ? VALUES_GIVEN : VALUES_OF_CASE;
    call.seed = (int64_t)c->seed;
    call.data = c->data;
    call.given = c->given;
    if (op_has_counts(c->op) && c->given)
        memcpy(call.sizes, c->given->sizes, sizeof call.sizes);
    else if (op_has_counts(c->op))
        generate_counts(&call, NULL);
    EACH_OPERAND (i, c->op)
        call_align(&call, i, c->offsets[i]);
    return call;
}

int64_t case_shortest(const struct test_case *c) {
    const struct size *length = &c->op->sizes[SIZE_LENGTH];
    return c->every_length ? roundup(length->least, length->multiple) : c->n;
}

static double footprint_with_counts(const struct test_case *c) {
    double row = (double)c->sizes[SIZE_OUTER] * (double)c->sizes[SIZE_CHUNK];
    double mean = mean_count(c->counts);
    bool shared = c->counts.kind == COUNTS_SHARED;
    double total = fmax((double)c->n * c->op->dtype->size / row, shared ? fmax(mean, 1) : 1);
    double length = mean > 0 ? fmax(total / mean, 1) : total;
    return (total + length) * row + (shared ? 0 : 8 * length);
}

double case_footprint(const struct test_case *c) {
    if (op_has_counts(c->op))
        return footprint_with_counts(c);
    int64_t sizes[MAX_SIZES];
    memcpy(sizes, c->sizes, sizeof sizes);
    sizes[SIZE_LENGTH] = c->n;
    double bytes = 0;
    EACH_OPERAND (i, c->op)
        if (i != c->in_place)
            bytes += operand_elements(&c->op->operands[i], sizes) * fabs((double)c->steps[i]);
    return bytes;
}

bool case_fits(const struct test_case *c) {
    /* Given inputs were weighed before they were read. */
    if (c->given || memory_holds(case_footprint(c)))
        return true;
    AUTO_FREE char *name = case_name(c, NULL);
    return FAIL_WITHIN(name);
}
