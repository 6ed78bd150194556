/* Numbers as Python computes them before they meet an array: exact integers, and doubles. */
#pragma once

#include "core/number.h"
#include "reference/formula.h"

struct number {
    enum { NUMBER_INTEGER, NUMBER_REAL, NUMBER_LARGEST /* ±DBL_MAX, and so in each dtype */ } kind;
    __int128 integer;
    double real;
};

/* Reads the literal at `*text` and steps past it. */
bool number_scan(const char **text, struct number *number);

/* An elementwise op on `op->inputs` numbers. */
bool number_apply(const struct formula *op, const struct number *operands, struct number *result);
bool number_power(struct number base, struct number exponent, struct number *result);

/* As NumPy converts a Python number that meets an array. Fails where NumPy would raise an error
 * or leave the dtype. */
bool number_bits(struct number number, const struct dtype *dtype, uint64_t *bits);

/* Text that no other number has. */
struct label number_label(struct number number);
