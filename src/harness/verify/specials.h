/* Values that kernels get wrong. `part` is never complex. */
#pragma once

#include "core/dtypes.h"

enum { MOST_SPECIALS = 64 };

struct specials {
    uint64_t values[MOST_SPECIALS];
    int count;
    int notorious; /* this many, at the front, are tried in every lane */
};

/* A float's begin +0, -0, two quiet NaNs, two signalling ones, +inf and -inf. */
const struct specials *specials_of(const struct dtype *part);

static inline int exponent_bias(const struct dtype *part) {
    return (int)(infinity_bits(part) >> part->fraction_bits) / 2;
}

static inline uint64_t fraction_mask(const struct dtype *part) {
    return ((uint64_t)1 << part->fraction_bits) - 1;
}

/* 2^exponent, or the largest power of two that the dtype has. */
static inline uint64_t power_of_two_bits(const struct dtype *part, int exponent) {
    int bias = exponent_bias(part);
    return (uint64_t)(bias + (exponent < bias ? exponent : bias)) << part->fraction_bits;
}

/* Two fractions such that the root of the first, their quotient or their product lies almost
 * exactly halfway between two floats: one wrong last step of an iteration shows only there. */
void hard_fractions(const struct dtype *part, uint64_t random, uint64_t fractions[2]);
