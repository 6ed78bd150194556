/* A math function's exact value. The C library's next wider format gives an estimate, and MPFR is
 * asked only what that cannot decide. */
#pragma once

#include <stddef.h>

#include "core/dtypes.h"

/* As ldexp(), which takes longer than most math functions. The exponent is within +-2044. */
static inline double times_power_of_two(double value, int exponent) {
    uint64_t halves[] = {(uint64_t)(1023 + exponent / 2) << 52,
                         (uint64_t)(1023 + exponent - exponent / 2) << 52};
    double factors[2];
    memcpy(factors, halves, sizeof factors);
    return value * factors[0] * factors[1];
}

struct math_function;

/* A function at one float format. */
struct math_op {
    const struct math_function *function;
    const struct dtype *format;
};

/* The real number (whole + fraction) * 2^exponent, where 2^exponent is its last place in the
 * format. Both parts have its sign, and `whole` may be infinite or NaN. */
struct exact_value {
    double whole, fraction;
    int exponent;
    double doubt; /* in last places; 0 once MPFR has settled it */
};

/* `inputs` has two bit patterns, of which a function of one input ignores the second. */
struct exact_value exact_estimate(const struct math_op *op, const uint64_t *inputs);

/* From MPFR, with 40 bits of the fraction. A 41st is set if any later one is, so the value compares
 * with a midpoint or a tolerance as the true one does. */
struct exact_value exact_settle(const struct math_op *op, const uint64_t *inputs);

/* The nearest float, with ties to even. Any NaN is the default one. */
uint64_t exact_round(const struct dtype *format, struct exact_value value);

/* How many last places a float lies from the value, and by how much that figure may be off.
 * Infinity counts as the power of two after the largest float. */
double exact_distance(const struct dtype *format, struct exact_value value, uint64_t bits,
                      double *doubt);

/* Correctly rounded. A NaN is the first NaN input, quieted, or else the default one. */
uint64_t math_result(const struct math_op *op, const uint64_t *inputs);

/* The same as an inner loop, whose `data` is a struct math_op. */
void math_reference(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data);
