/* The reference of an expression: its parsed tree, evaluated with the reference kernels of its ops.
 * It must not use the IR or the lowering, since it judges the kernels that are made from those. */
#pragma once

#include "codegen/expression.h"

/* The `data` for evaluate_expression(), for a dtype that the expression has. It does not point into
 * the expression, and is released with free(). */
void *expression_reference_data(const struct expression *expression, const struct dtype *dtype);

/* Where the inputs and the result are among a call's args, and their dtypes there. */
struct operand_map {
    struct mapped_operand {
        int operand;
        const struct dtype *dtype;
    } inputs[MAX_INPUTS], output;
};

/* In place of the expression's own order and dtype. A float cannot become an integer. */
void expression_map_operands(void *data, const struct operand_map *map);

/* Takes any steps and any length, works in place, and may run on several threads at once. */
kbench_kernel evaluate_expression;
