/* The IR's instructions as C statements, which call the kernels' inline ops. */
#pragma once

#include "codegen/ir.h"

/* The whole program, as the body of a function of `args`, `dims` and either `steps` or, where
 * the program knows them, `pickers`. */
void emit_loops(FILE *stream, const struct program *program, bool streaming);

/* A lowered expression without its loop and its reduction, as the body of a function from `in`
 * to a vec. Gives a bit for each scalar input that the code counts on not being a NaN. */
unsigned emit_formula(FILE *stream, const struct program *program);

/* Whether that formula takes one more input, with a bit for each input that is a scalar. Only
 * clip asks, and only in a program that does not know its steps. */
bool formula_asks_for_scalars(const struct program *program);
