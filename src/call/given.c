#include "call/given.h"

#include <inttypes.h>

#include "arch/machine.h"
#include "call/input_file.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "ops/built_in.h"

struct loading {
    struct given_request request;
    struct input_file files[MAX_OPERANDS];
    struct given *given;
    struct test_case *c;
    struct hasher *hasher;
};

static const struct op *any_op(const struct family *family) {
    return family->ops[__builtin_ctz(family->dtypes)];
}

/* --dtype, or else a file, arrays before 0-d ones; numbers alone are f64. */
static const struct op *choose_op(const struct loading *loading) {
    const struct family *family = loading->request.family;
    const struct op *like = any_op(family);
    const struct dtype *dtype = loading->request.dtype;
    for (int least_rank = 1; least_rank >= 0; least_rank--)
        for (int i = 0; i < like->inputs && !dtype; i++)
            if (loading->files[i].stream && loading->files[i].header.shape.rank >= least_rank &&
                like->operands[i].dtype == like->dtype && i != like->counts)
                dtype = loading->files[i].header.dtype;
    if (dtype && npy_is_raw(dtype) && !loading->request.dtype &&
        family->dtypes != 1U << dtype->id) {
        set_failure("the input holds raw %d-byte items; if they are %s, say --dtype %s",
                    dtype->size, dtype->numpy_name, dtype->name);
        return NULL;
    }
    if (!dtype)
        dtype = family->ops[DTYPE_f64] ? DTYPE(f64) : like->dtype;
    return family_op(family, dtype);
}

/* NumPy would promote, and converting in silence would give other bits. A 0-d array counts too. */
static bool check_dtypes(const struct loading *loading, const struct op *op) {
    EACH_INPUT (i, op) {
        const struct input_file *file = &loading->files[i];
        if (file->stream && i != op->counts && file->header.dtype != op->operands[i].dtype)
            return FAIL("%s holds %s, but %s is %s, so %s must be %s", file->text,
                        file->header.dtype->name,
                        loading->request.dtype ? "--dtype" : "the first array", op->dtype->name,
                        op->operands[i].name, op->operands[i].dtype->name);
    }
    return true;
}

/* With no bound at all, the lowest value as a lower bound changes nothing. */
static const struct op *drop_absent_bounds(const struct op *op, struct input_file *files) {
    const struct dtype *dtype = op->dtype;
    if (op->inputs != 3 || !is_bound(&op->operands[1]) || (files[1].text && files[2].text))
        return op;
    if (files[2].text) {
        files[1] = files[2];
        files[2] = (struct input_file){0};
        return op_with_one_bound(op, MEANS_UPPER_BOUND);
    }
    if (!files[1].text) {
        static struct label lowest;
        lowest = element_label(dtype, is_float(dtype)      ? sign_bit(dtype) | infinity_bits(dtype)
                                      : dtype->kind == 'i' ? sign_bit(dtype)
                                                           : 0);
        files[1].text = lowest.text;
    }
    return op_with_one_bound(op, MEANS_LOWER_BOUND);
}

static bool same_lengths(const struct shape *a, const struct shape *b) {
    return a->rank == b->rank &&
           memcmp(a->lengths, b->lengths, (size_t)a->rank * sizeof *a->lengths) == 0;
}

/* Arrays of one length are walked in their memory order if they share one, and else in C order. */
static bool find_one_length(const struct loading *loading, struct shape *shape) {
    struct test_case *c = loading->c;
    const struct input_file *first = NULL;
    c->n = 1;
    EACH_INPUT (i, c->op) {
        const struct input_file *file = &loading->files[i];
        if (!input_is_array(file))
            continue;
        if (!first) {
            first = file;
            *shape = file->header.shape;
            c->n = file->header.elements;
        } else if (!same_lengths(shape, &file->header.shape)) {
            AUTO_FREE char *one = shape_text(shape), *other = shape_text(&file->header.shape);
            return FAIL("%s has the shape %s, but %s has %s", file->text, other, first->text, one);
        }
        shape->fortran_order &= file->header.shape.fortran_order;
    }
    return true;
}

/* Each dimension of an input tells a size. A flat operand takes an array of any shape. */
static bool read_sizes(const struct loading *loading, bool known[MAX_SIZES], bool adding) {
    struct test_case *c = loading->c;
    EACH_INPUT (i, c->op) {
        const struct operand *operand = &c->op->operands[i];
        const struct input_file *file = &loading->files[i];
        if (operand->rank > 1 && file->header.shape.rank != operand->rank)
            return FAIL("%s has %d dimension(s), but %s has %d", file->text,
                        file->header.shape.rank, operand->name, operand->rank);
        for (int d = 0; d < operand->rank; d++) {
            struct dimension it = operand->shape[d];
            int64_t length =
                operand->rank > 1 ? file->header.shape.lengths[d] : file->header.elements;
            if (dimension_adds(it) != adding)
                continue;
            if (it.size != NONE && !known[it.size]) {
                if ((it.other_times && !known[it.other]) || it.plus % it.over)
                    return FAIL("the inputs' lengths do not tell %s", c->op->sizes[it.size].name);
                int64_t rest = length * it.over - it.plus - it.other_times * c->sizes[it.other];
                c->sizes[it.size] = rest > 0 ? rest / it.times : 0;
                known[it.size] = true;
            }
            if (dimension_length(it, c->sizes) != length ||
                (it.size != NONE && c->sizes[it.size] % c->op->sizes[it.size].multiple))
                return FAIL("%s has a length of %" PRId64 ", which does not suit %s", file->text,
                            length, operand->name);
        }
    }
    c->n = c->sizes[SIZE_LENGTH];
    return true;
}

/* An extent such as n+taps-1 tells one size only once the other is known. */
static bool find_sizes(const struct loading *loading) {
    bool known[MAX_SIZES] = {false};
    return read_sizes(loading, known, false) && read_sizes(loading, known, true);
}

static bool check_ranks(const struct loading *loading) {
    struct test_case *c = loading->c;
    EACH_INPUT (i, c->op) {
        const struct operand *operand = &c->op->operands[i];
        const struct input_file *file = &loading->files[i];
        bool is_array = input_is_array(file);
        if (is_array && operand->rank == 0)
            return FAIL("%s is an array, but the %s %s is a scalar", file->text,
                        operand->meaning == MEANS_FILL ? "fill" : "input", operand->name);
        if (!is_array && operand->rank > 0 && !(operand->strided && operand->role == ROLE_INPUT))
            return FAIL("%s is a scalar, but %s is an array", file->text, operand->name);
        c->steps[i] = is_array ? operand->dtype->size : 0;
    }
    return true;
}

static bool read_input(struct loading *loading, int operand, bool to_c_order) {
    const struct operand *described = &loading->c->op->operands[operand];
    struct input_file file = loading->files[operand];
    struct given *given = loading->given;
    given->shapes[operand] = file.header.shape;
    given->shapes[operand].fortran_order &= !to_c_order;
    file.text = file.text ?: "0";
    char *values = input_read(&file, described->dtype, to_c_order, &given->arenas[operand]);
    if (values && !loading->files[operand].text)
        store_bits(values, described->dtype->size, described->usual);
    if (values)
        hasher_add(loading->hasher, values,
                   (size_t)(described->dtype->size * (file.stream ? file.header.elements : 1)));
    return (given->values[operand] = values);
}

static bool load_arrays(struct loading *loading) {
    struct test_case *c = loading->c;
    struct shape *shape = &loading->given->out_shape;
    if (!check_ranks(loading) ||
        !(op_has_one_length(c->op) ? find_one_length(loading, shape) : find_sizes(loading)) ||
        !case_check(c) || !case_fits(c))
        return false;
    /* A user's own op may depend on the order, and would expect C's. */
    shape->fortran_order &= c->op->elementwise || c->op->formula;
    EACH_INPUT (i, c->op)
        if (!read_input(loading, i, !shape->fortran_order))
            return false;
    return true;
}

/* Any integer dtype, widened to int64. NULL on failure. */
static int64_t *read_counts(const struct input_file *file, struct arena *arena, int64_t *length) {
    const struct dtype *dtype = file->stream ? file->header.dtype : DTYPE(i64);
    *length = file->stream ? file->header.elements : 1;
    bool usable = true;
    if (!is_integer(dtype) && dtype->kind != 'b')
        usable = FAIL("%s holds %s, but counts are integers", file->text, dtype->name);
    else if (file->header.shape.rank > 1)
        usable =
            FAIL("%s has %d dimensions, but counts have one", file->text, file->header.shape.rank);
    else if (!memory_holds((double)*length * 8))
        usable = FAIL_WITHIN(file->text);
    usable = usable && arena_open_large(arena, 8 * (size_t)*length);
    char *raw = usable ? input_read(file, dtype, true, arena) : NULL;
    for (int64_t i = *length - 1; raw && i >= 0; i--) { /* backwards, as it widens in place */
        uint64_t bits = load_bits(raw + i * dtype->size, dtype->size);
        store_bits(raw + 8 * i, 8,
                   dtype->kind == 'i' ? (uint64_t)bits_to_signed(dtype, bits)
                   : bits > INT64_MAX ? INT64_MAX
                                      : bits);
    }
    return (int64_t *)raw;
}

/* Sets the outer size, the length, the chunk and the output's shape. Gives the axis, or -1. */
static int split_at_axis(const struct loading *loading, ptrdiff_t dims[4]) {
    const struct input_file *file = &loading->files[0];
    const char *typed = loading->request.axis;
    struct shape *shape = &loading->given->out_shape;
    *shape = file->header.shape;
    shape->fortran_order = false;
    if (!typed || shape->rank == 0)
        *shape = (struct shape){1, {file->stream ? file->header.elements : 1}, false};
    int64_t axis = 0;
    if (typed && !parse_integer_in(typed, -shape->rank, shape->rank - 1, &axis)) {
        set_failure("--axis: %s, as %s has %d dimension(s)", last_failure(), file->text,
                    shape->rank);
        return -1;
    }
    axis += axis < 0 ? shape->rank : 0;
    for (int i = 0; i < shape->rank; i++)
        dims[i < axis ? 0 : i == axis ? 1 : 2] *= shape->lengths[i];
    return (int)axis;
}

static bool load_with_counts(struct loading *loading) {
    struct test_case *c = loading->c;
    struct given *given = loading->given;
    int operand = c->op->counts;
    ptrdiff_t dims[4] = {1, 1, c->op->dtype->size}, out_bytes;
    int axis = split_at_axis(loading, dims);
    int64_t length;
    int64_t *counts =
        axis < 0 ? NULL : read_counts(&loading->files[operand], &given->arenas[operand], &length);
    if (!counts)
        return false;
    if (!add_up_counts(dims, counts, length, &out_bytes))
        return FAIL_WITHIN(loading->files[operand].text);
    given->values[operand] = (char *)counts;
    given->shapes[operand] = loading->files[operand].header.shape;
    given->out_shape.lengths[axis] = dims[3];
    for (int size = 0; size < c->op->size_count; size++)
        given->sizes[size] = dims[c->op->sizes[size].dim];
    c->n = out_bytes / c->op->dtype->size;
    c->sizes[SIZE_OUTER] = given->sizes[SIZE_OUTER];
    c->sizes[SIZE_CHUNK] = given->sizes[SIZE_CHUNK];
    c->counts = length == 1 ? (struct counts){COUNTS_SHARED, *counts, *counts}
                            : (struct counts){COUNTS_RANGE, 0, dims[3]};
    if (!memory_holds((double)(dims[0] * dims[1] * dims[2]) + (double)out_bytes +
                      8 * (double)length))
        return FAIL("cannot %s %s: %s", c->op->name, loading->files[0].text, last_failure());
    hasher_add(loading->hasher, dims, sizeof dims);
    if (!read_input(loading, 0, true))
        return false;
    hasher_add(loading->hasher, counts, 8 * (size_t)length);
    return true;
}

static bool load(struct loading *loading) {
    const struct op *op = any_op(loading->request.family);
    if (!input_files_open(op, loading->request.inputs, loading->files))
        return false;
    EACH_INPUT (i, op)
        if (!loading->files[i].text && !is_setting(&op->operands[i]))
            return FAIL("%s needs an --input for %s", op->name, op->operands[i].name);
    if (loading->request.axis && !op_has_counts(op))
        return FAIL("%s takes no --axis: it covers the whole array", op->name);
    op = choose_op(loading);
    if (!op || !check_dtypes(loading, op) || !(op = drop_absent_bounds(op, loading->files)))
        return false;
    *loading->c = case_default(op, 0);
    return op_has_counts(op) ? load_with_counts(loading) : load_arrays(loading);
}

bool given_case(struct given_request request, struct given *given, struct test_case *c) {
    *given = (struct given){0};
    struct loading loading = {request, .given = given, .c = c, .hasher = hasher_start()};
    bool loaded = load(&loading);
    given->hash = hasher_finish(loading.hasher);
    input_files_close(loading.files);
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (!loaded)
            arena_release(&given->arenas[i]);
        else if (given->values[i])
            arena_lock(&given->arenas[i], &given->arenas[i].large);
    if (loaded)
        c->given = given;
    return loaded;
}
