/* Values that kernels get wrong. `part` is never complex. */
#pragma once

#include "ops/op.h"

enum { MOST_SPECIALS = 64 };

struct specials {
    uint64_t values[MOST_SPECIALS];
    int count;
    int most_telling; /* this many, at the front, are tried in every lane */
};

/* A float's begin +0, -0, two quiet NaNs, two signalling ones, +inf and -inf. */
const struct specials *specials_of(const struct dtype *part);

static inline const struct specials *specials_for(const struct op *op, int operand) {
    return specials_of(op->operands[operand].dtype->part);
}

/* What parsers look for; the ends of the digits and letters, and their neighbours; and the ends of
 * UTF-8's ranges. */
enum { TELLING_BYTES = 46, MOST_TELLING_BYTES = 8 };
extern const char telling_bytes[TELLING_BYTES + 1];

/* Two fractions such that the root of the first, their quotient or their product lies almost
 * exactly halfway between two floats: one wrong last step of an iteration shows only there. */
void hard_fractions(const struct dtype *part, uint64_t random, uint64_t fractions[2]);

/* A divisor's fraction. Half are just below 2, where a reciprocal is least accurate. */
uint64_t hard_divisor(const struct dtype *part, uint64_t random);

/* The fraction of a number whose quotient by that divisor lies almost halfway between two floats.
 */
uint64_t hard_dividend(const struct dtype *part, uint64_t divisor, uint64_t random);
