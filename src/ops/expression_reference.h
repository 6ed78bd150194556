/* An expression over an op's own operands, as its reference. */
#pragma once

#include "ops/op.h"

/* The op has its operands and sizes, and gets its reference and what follows from that. Inputs are
 * converted to the widest dtype among the operands, and the result to the output's. On failure,
 * `column` is where the cause lies in the text. */
bool op_take_expression(struct op *op, const char *text, int *column);
