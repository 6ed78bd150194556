/* Runs the IR on the scalar reference. */
#pragma once

#include "codegen/ir.h"

/* Every value has `lanes` lanes. What comes from constants and from args with step 0 alone stays a
 * scalar, as it would in NumPy, which matters to clip. */
void ir_interpret(const struct program *program, char **args, const ptrdiff_t *dims,
                  const ptrdiff_t *steps, ptrdiff_t lanes);

/* Joins two partial results, in that order. */
uint64_t ir_join(const struct formula *reduction, const struct dtype *dtype, uint64_t a,
                 uint64_t b);

/* The reference kernel of an expression, whose `data` is its lowering for any steps. */
kbench_kernel interpret_expression;
