#include "ops/expression_reference.h"

#include "codegen/evaluate.h"
#include "core/memory.h"
#include "core/text.h"

static int first_column(const struct expression *expression, int input) {
    for (const struct node *node = expression->nodes; node < expression->nodes + expression->count;
         node++)
        if (node->kind == NODE_INPUT && node->input == input)
            return node->column;
    return 0;
}

static bool find_inputs(const struct op *op, const struct expression *expression,
                        struct operand_map *map, int *column) {
    for (int input = 0; input < expression->op.inputs; input++) {
        const char *name = expression->op.input_names[input];
        int operand = 0;
        while (operand < op->inputs && strcmp(op->operands[operand].name, name) != 0)
            operand++;
        if (operand == op->inputs) {
            *column = first_column(expression, input);
            return FAIL(
                "the prototype has no input called %s; an array that is read and written is inout",
                name);
        }
        map->inputs[input] = (struct mapped_operand){operand, op->operands[operand].dtype};
    }
    *column = 0;
    return true;
}

static const struct dtype *wider(const struct dtype *a, const struct dtype *b) {
    if (is_float(a) != is_float(b))
        return is_float(a) ? a : b;
    if (is_float(a) && a != b && a->size == b->size)
        return arithmetic_dtype(a);
    return b->size > a->size ? b : a;
}

static const struct dtype *working_dtype(const struct expression *expression,
                                         const struct operand_map *map) {
    const struct dtype *dtype = map->output.dtype;
    bool has_long_integers = false;
    for (int i = 0; i <= expression->op.inputs; i++) {
        const struct dtype *it = i ? map->inputs[i - 1].dtype : dtype;
        if (!is_float(it) && !is_integer(it)) {
            set_failure("an expression takes floats and integers, so %s needs a reference function",
                        it->name);
            return NULL;
        }
        dtype = wider(dtype, it);
        has_long_integers |= is_integer(it) && it->size == 8;
    }
    if (is_float(dtype) &&
        (!is_float(map->output.dtype) || (has_long_integers && dtype != DTYPE(f64)))) {
        set_failure("an expression does not say how this conversion rounds, so it needs a "
                    "reference function");
        return NULL;
    }
    return dtype;
}

static bool suits_shape(const struct op *op, const struct expression *expression) {
    if (op->count != op->output + 1 || op->size_count > 1 || !op_has_one_length(op))
        return FAIL("an expression gives one output from arrays of one length, so this needs a "
                    "reference function");
    return !expression->op.reduction == (op->operands[op->output].rank == 1) ||
           FAIL(expression->op.reduction ? "it gives one number, but %s is an array"
                                         : "it gives an array, but %s is one number",
                op->operands[op->output].name);
}

bool op_take_expression(struct op *op, const char *text, int *column) {
    AUTO_FREE struct expression *expression = expression_parse(text);
    struct operand_map map = {.output = {op->output, op->operands[op->output].dtype}};
    if (!expression)
        return expression_unblame(column);
    if (!find_inputs(op, expression, &map, column) || !suits_shape(op, expression))
        return false;
    const struct dtype *dtype = working_dtype(expression, &map);
    if (!dtype)
        return false;
    if (!expression_check_dtype(expression, dtype))
        return expression_unblame(column);
    op->reference = (struct function){.address = evaluate_expression,
                                      .data = expression_reference_data(expression, dtype)};
    expression_map_operands(op->reference.data, &map);
    op->elementwise = !expression->op.reduction;
    op->decider = formula_needs_elements(&expression->op) ? DECIDED_BY_ANY : DECIDED_BY_ALL;
    op->sizes[SIZE_LENGTH].least = formula_needs_elements(&expression->op);
    return true;
}
