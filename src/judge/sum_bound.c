/* What a float sum may come to when its order is free. A narrow format still adds in f32. */
#include <float.h>
#include <math.h>
#include <sys/param.h>

#include "core/number.h"
#include "judge/judge.h"

struct totals {
    long double positive, negative; /* the sums of the finite terms' sizes */
    int finest;                     /* every term is a multiple of 2^finest */
    int64_t nans;
    bool infinities[2]; /* by sign */
};

static struct totals add_up(struct view terms) {
    const struct dtype *part = terms.dtype;
    struct totals totals = {.finest = DBL_MAX_EXP};
    for (int64_t i = 0; i < terms.length; i++) {
        uint64_t term = load_bits(terms.at + i * terms.step, part->size);
        uint64_t size = term & ~sign_bit(part);
        if (bits_are_nan(part, term)) {
            totals.nans++;
        } else if (size == infinity_bits(part)) {
            totals.infinities[size != term] = true;
        } else if (size) {
            *(size == term ? &totals.positive : &totals.negative) += element_to_double(part, size);
            int last_place = MAX((int)(size >> part->fraction_bits), 1) - exponent_bias(part) -
                             part->fraction_bits;
            int zeros = __builtin_ctzll(size | (fraction_mask(part) + 1));
            totals.finest = MIN(totals.finest, last_place + zeros);
        }
    }
    return totals;
}

static long double largest_finite(const struct dtype *part) {
    return element_to_double(part, infinity_bits(part) - 1);
}

bool sum_is_plausible(struct view terms, uint64_t sum) {
    const struct dtype *part = terms.dtype, *wide = arithmetic_dtype(part);
    int precision = wide->fraction_bits + 1;
    long double largest = largest_finite(wide);
    struct totals totals = add_up(terms);
    double actual = element_to_double(part, sum);

    /* Each of n additions is off by at most one part in 2^precision. */
    long double growth = expm1l(ldexpl((long double)terms.length, -precision)) * 1.01L;
    bool may_rise = totals.infinities[0] || totals.positive * (1 + growth) > largest;
    bool may_fall = totals.infinities[1] || totals.negative * (1 + growth) > largest;
    if (isnan(actual)) /* one NaN alone has the same bits in any order */
        return totals.nans > 1 || (may_rise && may_fall);
    if (totals.nans || totals.infinities[0] || totals.infinities[1])
        return !totals.nans && isinf(actual) && totals.infinities[actual < 0] &&
               !totals.infinities[actual > 0];
    if (isinf(actual) && (actual > 0 ? may_rise : may_fall))
        return true;
    if (!may_rise && !may_fall &&
        fmaxl(totals.positive, totals.negative) <= ldexpl(1, totals.finest + precision))
        return false; /* every partial sum is exact */

    long double total = totals.positive - totals.negative;
    long double bound = growth * (totals.positive + totals.negative);
    if (part == wide)
        return fabsl(actual - total) <= bound;

    /* The one rounding to the narrow format. */
    long double half_unit = ldexpl(1, -part->fraction_bits - 1);
    bound += (fabsl(total) + bound) * half_unit + element_to_double(part, 1) / 2;
    if (isinf(actual))
        return (actual > 0 ? total : -total) + bound >= largest_finite(part) * (1 + half_unit / 2);
    return fabsl(actual - total) <= bound;
}
