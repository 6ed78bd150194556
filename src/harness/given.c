#include "harness/given.h"

#include <inttypes.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "harness/operands.h"
#include "harness/source.h"

/* An array decides the dtype, else --dtype, else a 0-d array; numbers alone are f64. */
static const struct dtype *choose_dtype(struct given_request request,
                                        const struct source *sources) {
    int deciding = request.op->kind == KIND_REPEAT ? 1 : request.op->inputs;
    const struct dtype *dtype = request.dtype;
    for (const struct source *source = sources; source < sources + deciding; source++) {
        if (!source_is_array(source))
            continue;
        if (dtype && dtype != source->header.dtype) {
            set_failure("%s holds %s, but %s is %s", source->text, source->header.dtype->name,
                        request.dtype ? "--dtype" : "the array before it", dtype->name);
            return NULL;
        }
        dtype = source->header.dtype;
    }
    for (int i = 0; i < deciding && !dtype; i++)
        dtype = sources[i].header.dtype;
    return dtype ? dtype : DTYPE(f64);
}

/* As in NumPy, a clip with one bound is maximum or minimum, and with none changes nothing. */
static const struct formula *drop_absent_bounds(struct source *sources, const struct dtype *dtype) {
    bool has_lo = sources[1].text, has_hi = sources[2].text;
    if (has_lo && has_hi)
        return FORMULA(clip);
    if (has_hi) {
        sources[1] = sources[2];
        sources[2] = (struct source){0};
        return FORMULA(minimum);
    }
    if (!has_lo) {
        static struct label lowest;
        lowest = element_label(dtype, is_float(dtype)      ? sign_bit(dtype) | infinity_bits(dtype)
                                      : dtype->kind == 'i' ? sign_bit(dtype)
                                                           : 0);
        sources[1].text = lowest.text;
    }
    return FORMULA(maximum);
}

static bool same_lengths(const struct shape *a, const struct shape *b) {
    return a->rank == b->rank &&
           memcmp(a->lengths, b->lengths, (size_t)a->rank * sizeof *a->lengths) == 0;
}

/* Arrays are walked in their memory order if they share one, and else in C order. */
static bool shape_elements(const struct source *sources, struct test_case *c, struct shape *shape) {
    const struct source *first = NULL;
    c->n = 1;
    for (int i = 0; i < c->op->inputs; i++) {
        const struct source *source = &sources[i];
        c->steps[i] = source_is_array(source) ? c->dtype->size : 0;
        if (!source_is_array(source))
            continue;
        if (i > 0 && c->op->kind == KIND_NAN_TO_NUM)
            return FAIL("%s is an array, but the fill %s is a scalar", source->text,
                        c->op->input_names[i]);
        if (!first) {
            first = source;
            *shape = source->header.shape;
            c->n = source->header.elements;
        } else if (!same_lengths(shape, &source->header.shape)) {
            AUTO_FREE char *one = shape_text(shape), *other = shape_text(&source->header.shape);
            return FAIL("%s has the shape %s, but %s has %s", source->text, other, first->text,
                        one);
        }
        shape->fortran_order &= source->header.shape.fortran_order;
    }
    return true;
}

static bool load_elements(const struct source *sources, struct given *given, struct test_case *c,
                          struct hasher *hasher) {
    struct shape shape = {0};
    if (!shape_elements(sources, c, &shape) || !case_check(c) || !operands_fit(c))
        return false;
    given->out_shape = c->op->reduction ? (struct shape){0} : shape;
    for (int i = 0; i < c->op->inputs; i++) {
        const struct dtype *dtype = formula_operand_dtype(c->op, c->dtype, i);
        given->values[i] = sources[i].text ? source_read(&sources[i], dtype, !shape.fortran_order)
                                           : allocate(1, (size_t)dtype->size);
        if (!given->values[i])
            return false;
        if (!sources[i].text)
            store_bits(given->values[i], dtype->size, usual_parameter(c->op, dtype, i));
        hasher_add(hasher, given->values[i], (size_t)(dtype->size * (c->steps[i] ? c->n : 1)));
    }
    return true;
}

/* Any integer dtype, widened to int64. NULL on failure. */
static int64_t *read_counts(const struct source *source, int64_t *length) {
    const struct dtype *dtype = source->stream ? source->header.dtype : DTYPE(i64);
    *length = source->stream ? source->header.elements : 1;
    bool usable = true;
    if (!is_integer(dtype) && dtype->kind != 'b')
        usable = FAIL("%s holds %s, but counts are integers", source->text, dtype->name);
    else if (source->header.shape.rank > 1)
        usable = FAIL("%s has %d dimensions, but counts have one", source->text,
                      source->header.shape.rank);
    else if (!memory_holds((double)*length * (8 + dtype->size)))
        usable = FAIL_WITHIN(source->text);
    char *raw = usable ? source_read(source, dtype, true) : NULL;
    if (!raw || dtype == DTYPE(i64))
        return (int64_t *)raw;
    int64_t *counts = allocate_array(8 * (size_t)*length);
    for (int64_t i = 0; counts && i < *length; i++) {
        uint64_t bits = load_bits(raw + i * dtype->size, dtype->size);
        counts[i] = dtype->kind == 'i' ? bits_to_signed(dtype, bits)
                    : bits > INT64_MAX ? INT64_MAX
                                       : (int64_t)bits;
    }
    free(raw);
    return counts;
}

/* Sets the first three dims and the output's shape, and gives the axis that grows, or -1. */
static int split_at_axis(const struct source *source, const char *typed, const struct dtype *dtype,
                         struct given *given) {
    struct shape *shape = &given->out_shape;
    *shape = source->header.shape;
    shape->fortran_order = false;
    if (!typed || shape->rank == 0)
        *shape = (struct shape){1, {source->stream ? source->header.elements : 1}, false};
    int64_t axis = 0;
    if (typed && !parse_integer_in(typed, -shape->rank, shape->rank - 1, &axis)) {
        set_failure("--axis: %s, as %s has %d dimension(s)", last_failure(), source->text,
                    shape->rank);
        return -1;
    }
    axis += axis < 0 ? shape->rank : 0;
    memcpy(given->dims, (ptrdiff_t[]){1, 1, dtype->size, 0}, sizeof given->dims);
    for (int i = 0; i < shape->rank; i++)
        given->dims[i < axis ? 0 : i == axis ? 1 : 2] *= shape->lengths[i];
    return (int)axis;
}

static bool load_repeat(const struct source *sources, const char *typed_axis, struct given *given,
                        struct test_case *c, struct hasher *hasher) {
    int axis = split_at_axis(&sources[0], typed_axis, c->dtype, given);
    int64_t length;
    int64_t *counts = axis < 0 ? NULL : read_counts(&sources[1], &length);
    given->values[1] = (char *)counts;
    if (!counts)
        return false;
    ptrdiff_t *dims = given->dims, out_bytes;
    switch (kbench_repeat_size(dims[0], dims[1], dims[2], counts, length, &dims[3], &out_bytes)) {
    case KBENCH_OK:
        break;
    case KBENCH_NEGATIVE_COUNT:
        return FAIL("%s: a count is negative", sources[1].text);
    case KBENCH_WRONG_NUMBER_OF_COUNTS:
        return FAIL("%s has %" PRId64 " counts, but there are %td elements to repeat",
                    sources[1].text, length, dims[1]);
    default:
        return FAIL("%s: the output's size overflows 64 bits", sources[1].text);
    }
    given->out_shape.lengths[axis] = dims[3];
    c->n = out_bytes / c->dtype->size;
    c->outer = dims[0];
    c->chunk = dims[2];
    c->counts = length == 1 ? (struct counts){COUNTS_SHARED, *counts, *counts}
                            : (struct counts){COUNTS_RANGE, 0, dims[3]};
    size_t source_bytes = (size_t)(dims[0] * dims[1] * dims[2]);
    if (!memory_holds((double)source_bytes + (double)out_bytes + 8 * (double)length))
        return FAIL("cannot repeat %s: %s", sources[0].text, last_failure());
    given->values[0] = source_read(&sources[0], c->dtype, true);
    if (!given->values[0])
        return false;
    hasher_add(hasher, dims, sizeof given->dims);
    hasher_add(hasher, given->values[0], source_bytes);
    hasher_add(hasher, counts, 8 * (size_t)length);
    return true;
}

static bool load(struct given_request request, struct source *sources, struct given *given,
                 struct test_case *c, struct hasher *hasher) {
    const struct formula *op = request.op;
    bool has_defaults = op->kind == KIND_CLIP || op->kind == KIND_NAN_TO_NUM;
    for (int i = 0; i < (has_defaults ? 1 : op->inputs); i++)
        if (!sources[i].text)
            return FAIL("%s needs an --input for %s", op->name, op->input_names[i]);
    if (request.axis && op->kind != KIND_REPEAT)
        return FAIL("only repeat takes --axis; a reduction covers the whole array");
    const struct dtype *dtype = choose_dtype(request, sources);
    if (!dtype || !formula_check_dtype(op, dtype))
        return false;
    *c = case_default(op->kind == KIND_CLIP ? drop_absent_bounds(sources, dtype) : op, dtype, 0);
    return op->kind == KIND_REPEAT ? load_repeat(sources, request.axis, given, c, hasher)
                                   : load_elements(sources, given, c, hasher);
}

bool given_case(struct given_request request, struct given *given, struct test_case *c) {
    *given = (struct given){0};
    struct source sources[MAX_INPUTS] = {0};
    struct hasher *hasher = hasher_start();
    bool loaded = sources_open(request.op, request.inputs, sources) &&
                  load(request, sources, given, c, hasher);
    given->hash = hasher_finish(hasher);
    sources_close(sources);
    if (loaded)
        c->given = given;
    for (int i = 0; i < MAX_INPUTS && !loaded; i++)
        free(given->values[i]);
    return loaded;
}
