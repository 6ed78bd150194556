/* The IR's instructions as C statements, which call the kernels' inline ops. */
#pragma once

#include "codegen/ir.h"

/* The whole program, as the body of a function of `args`, `dims` and, where the program does not
 * know them, `steps`. */
void emit_loops(FILE *stream, const struct program *program, bool streaming);

/* A lowered expression without its loop and its reduction, as the body of a function that returns
 * a vec. If the program knows its steps, the inputs are the vectors `in`; if not, they are element
 * `i` of `args`. Gives a bit for each scalar input that the code counts on not being a NaN. */
unsigned emit_formula(FILE *stream, const struct program *program);

/* An input's vector at `address`, for a known step. */
void emit_load(FILE *stream, const struct program *program, int arg, const char *address);
