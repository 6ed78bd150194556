/* Works a block of elements at a time, so that memory does not grow with the arrays. */
#include "codegen/evaluate.h"

#include <sys/param.h>

#include "core/half.h"
#include "core/memory.h"
#include "reference/reference.h"

/* At least 128, the longest run that NumPy's pairwise sum does not split. */
enum { BLOCK = 512 };

struct reference_data {
    const struct dtype *dtype;
    const struct formula *reduction; /* or NULL */
    struct operand_map map;
    kbench_kernel *conversions[MAX_INPUTS]; /* for a float of another format; else NULL */
    int count;
    struct node nodes[MAX_NODES];
    uint64_t constants[MAX_NODES];
};

/* A node's elements in the current block. A step of 0 marks a scalar, which is whatever depends on
 * numbers and scalar inputs alone. That matters to clip, as it does in NumPy. */
struct node_value {
    char *at;
    ptrdiff_t step;
};

/* The state of one call. */
struct evaluation {
    const struct reference_data *data;
    char **args;
    const ptrdiff_t *steps;
    char *buffers; /* one for each node */
    size_t buffer_bytes;
    uint64_t first_nan; /* among the elements that were reduced so far, or 0 */
};

static const struct dtype *result_dtype(const struct reference_data *data) {
    return data->reduction ? formula_operand_dtype(data->reduction, data->dtype, 1) : data->dtype;
}

void expression_map_operands(void *data, const struct operand_map *map) {
    struct reference_data *it = data;
    it->map = *map;
    for (int i = 0; i < MAX_INPUTS && map->inputs[i].dtype; i++)
        for (const struct formula *op = formulas; op < formulas + FORMULA_COUNT; op++)
            if (op->kind == KIND_CONVERSION && formula_has_dtype(op, map->inputs[i].dtype) &&
                formula_operand_dtype(op, map->inputs[i].dtype, 1) == it->dtype)
                it->conversions[i] = reference_kernel(op, map->inputs[i].dtype);
}

/* As C does: a float rounds once, and an integer wraps. */
static uint64_t converted(uint64_t bits, const struct dtype *from, const struct dtype *to) {
    if (from != to && is_float(to))
        element_from_double(element_to_double(from, bits), to, &bits);
    return is_integer(to) && from->kind == 'i' ? (uint64_t)bits_to_signed(from, bits) : bits;
}

void *expression_reference_data(const struct expression *expression, const struct dtype *dtype) {
    struct reference_data *data = allocate(1, sizeof *data);
    data->dtype = dtype;
    data->reduction = expression->op.reduction;
    for (int i = 0; i < expression->op.inputs; i++)
        data->map.inputs[i] = (struct mapped_operand){i, dtype};
    data->map.output = (struct mapped_operand){expression->op.inputs, result_dtype(data)};
    data->count = expression->count;
    for (int i = 0; i < expression->count; i++) {
        data->nodes[i] = expression->nodes[i];
        if (data->nodes[i].kind == NODE_NUMBER)
            number_bits(data->nodes[i].number, dtype, &data->constants[i]);
    }
    return data;
}

static struct node_value apply_op(const struct node *node, const struct dtype *dtype,
                                  const struct node_value *values, ptrdiff_t n, char *buffer) {
    const struct formula *op = node->op;
    char *args[MAX_ARITY + 1];
    ptrdiff_t steps[MAX_ARITY + 1];
    bool is_array = false, has_array_fill = false;
    for (int k = 0; k < op->inputs; k++) {
        args[k] = values[node->operands[k]].at;
        steps[k] = values[node->operands[k]].step;
        is_array |= steps[k] != 0;
        has_array_fill |= op->kind == KIND_NAN_TO_NUM && k > 0 && steps[k] != 0;
    }
    args[op->inputs] = buffer;
    steps[op->inputs] = dtype->size;
    kbench_kernel *kernel = reference_kernel(op, dtype);
    if (!has_array_fill)
        kernel(args, &(ptrdiff_t){is_array ? n : 1}, steps, NULL);
    /* nan_to_num's kernel reads each fill once. */
    for (ptrdiff_t i = 0; has_array_fill && i < n; i++) {
        char *element[MAX_ARITY + 1];
        for (int k = 0; k <= op->inputs; k++)
            element[k] = args[k] + i * steps[k];
        kernel(element, &(ptrdiff_t){1}, steps, NULL);
    }
    return (struct node_value){buffer, is_array ? dtype->size : 0};
}

static struct node_value read_input(const struct evaluation *evaluation, int index, ptrdiff_t first,
                                    ptrdiff_t n, char *buffer) {
    struct mapped_operand input = evaluation->data->map.inputs[index];
    kbench_kernel *conversion = evaluation->data->conversions[index];
    const struct dtype *dtype = evaluation->data->dtype;
    ptrdiff_t step = evaluation->steps[input.operand];
    char *at = evaluation->args[input.operand] + first * step;
    if (input.dtype == dtype)
        return (struct node_value){at, step};
    n = step ? n : 1;
    if (conversion)
        conversion((char *[]){at, buffer}, &n, (ptrdiff_t[]){step, dtype->size}, NULL);
    for (ptrdiff_t i = 0; i < n && !conversion; i++)
        store_bits(buffer + i * dtype->size, dtype->size,
                   converted(load_bits(at + i * step, input.dtype->size), input.dtype, dtype));
    return (struct node_value){buffer, step ? dtype->size : 0};
}

/* The last node's value for `n` elements from `first`, where n is from 1 to BLOCK. */
static struct node_value evaluate_block(const struct evaluation *evaluation, ptrdiff_t first,
                                        ptrdiff_t n) {
    const struct reference_data *data = evaluation->data;
    struct node_value values[MAX_NODES];
    for (int i = 0;; i++) {
        const struct node *node = &data->nodes[i];
        char *buffer = evaluation->buffers + (size_t)i * evaluation->buffer_bytes;
        if (node->kind == NODE_INPUT)
            values[i] = read_input(evaluation, node->input, first, n, buffer);
        else if (node->kind == NODE_NUMBER)
            values[i] = (struct node_value){(char *)&data->constants[i], 0};
        else
            values[i] = apply_op(node, data->dtype, values, n, buffer);
        if (i + 1 == data->count)
            return values[i];
    }
}

static void evaluate_elementwise(const struct evaluation *evaluation, ptrdiff_t n) {
    const struct dtype *dtype = evaluation->data->dtype, *to = evaluation->data->map.output.dtype;
    int size = dtype->size, output = evaluation->data->map.output.operand;
    ptrdiff_t step = evaluation->steps[output];
    for (ptrdiff_t first = 0; first < n; first += BLOCK) {
        ptrdiff_t length = MIN(n - first, BLOCK);
        struct node_value value = evaluate_block(evaluation, first, length);
        char *out = evaluation->args[output] + first * step;
        if (to == dtype && step == size && value.step == size)
            memmove(out, value.at, (size_t)(length * size));
        else
            for (ptrdiff_t i = 0; i < length; i++)
                store_bits(out + i * step, to->size,
                           converted(load_bits(value.at + i * value.step, size), dtype, to));
    }
}

static uint64_t reduce_values(const struct formula *reduction, const struct dtype *dtype,
                              struct node_value value, ptrdiff_t n) {
    uint64_t result = 0;
    reference_kernel(reduction, dtype)((char *[]){value.at, (char *)&result}, &n,
                                       (ptrdiff_t[]){value.step, 0}, NULL);
    return result;
}

/* Such a sum is kept in f32, and rounded once at the end. */
static bool is_half_sum(const struct reference_data *data) {
    return data->reduction == FORMULA(sum) && is_half(data->dtype);
}

static const struct dtype *partial_dtype(const struct reference_data *data) {
    return is_half_sum(data) ? DTYPE(f32) : result_dtype(data);
}

static uint64_t sum_as_f32(const struct dtype *dtype, struct node_value value, ptrdiff_t n) {
    float wide[BLOCK];
    for (ptrdiff_t i = 0; i < n; i++)
        wide[i] = half_to_float(dtype, load_bits(value.at + i * value.step, 2));
    return reduce_values(FORMULA(sum), DTYPE(f32), (struct node_value){(char *)wide, 4}, n);
}

static uint64_t reduce_block(struct evaluation *evaluation, ptrdiff_t first, ptrdiff_t n) {
    const struct reference_data *data = evaluation->data;
    struct node_value value = evaluate_block(evaluation, first, n);
    uint64_t partial = is_half_sum(data) ? sum_as_f32(data->dtype, value, n)
                                         : reduce_values(data->reduction, data->dtype, value, n);
    if (!bits_are_nan(partial_dtype(data), partial))
        return partial;
    for (ptrdiff_t i = 0; i < n && !evaluation->first_nan; i++) {
        uint64_t element = load_bits(value.at + i * value.step, data->dtype->size);
        if (bits_are_nan(data->dtype, element))
            evaluation->first_nan = element;
    }
    return partial;
}

/* Splits where NumPy's pairwise sum does. Any split would suit the other reductions. */
static uint64_t reduce_range(struct evaluation *evaluation, ptrdiff_t first, ptrdiff_t n) {
    if (n <= BLOCK)
        return reduce_block(evaluation, first, n);
    ptrdiff_t half = n / 2 - n / 2 % 8;
    uint64_t partials[2];
    partials[0] = reduce_range(evaluation, first, half);
    partials[1] = reduce_range(evaluation, first + half, n - half);
    return reduce_values(evaluation->data->reduction, partial_dtype(evaluation->data),
                         (struct node_value){(char *)partials, sizeof *partials}, 2);
}

static void evaluate_reduction(struct evaluation *evaluation, ptrdiff_t n) {
    const struct reference_data *data = evaluation->data;
    if (n == 0 && formula_needs_elements(data->reduction))
        return;
    uint64_t result = n ? reduce_range(evaluation, 0, n) : 0;
    /* A sum gives its first NaN element, even where infinities made another NaN before that. */
    if (data->reduction == FORMULA(sum) && evaluation->first_nan)
        result = evaluation->first_nan | quiet_bit(data->dtype);
    else if (is_half_sum(data))
        result = half_from_double(data->dtype, element_to_double(DTYPE(f32), result));
    struct mapped_operand output = data->map.output;
    store_bits(evaluation->args[output.operand], output.dtype->size,
               converted(result, result_dtype(data), output.dtype));
}

void evaluate_expression(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    const struct reference_data *reference = data;
    size_t buffer_bytes = (size_t)(MIN(dims[0], BLOCK) * reference->dtype->size);
    AUTO_FREE char *buffers = allocate((size_t)reference->count, buffer_bytes);
    struct evaluation evaluation = {reference, args, steps, buffers, buffer_bytes, 0};
    if (reference->reduction)
        evaluate_reduction(&evaluation, dims[0]);
    else
        evaluate_elementwise(&evaluation, dims[0]);
}
