/* What a float sum may come to when its order is free. f16 still adds in f32. */
#include <float.h>
#include <math.h>
#include <sys/param.h>

#include "core/number.h"
#include "harness/verify/judge.h"
#include "harness/verify/specials.h"

struct tally {
    long double positive, negative; /* the sums of the finite terms' sizes */
    int finest;                     /* every term is a multiple of 2^finest */
    int64_t nans;
    bool infinities[2]; /* by sign */
};

/* An expression's term is its sum over that one element. */
static uint64_t term_at(const struct evidence *evidence, int64_t index) {
    struct view x = evidence->inputs[0];
    if (evidence->op == FORMULA(sum))
        return load_bits(x.at + index * x.step, x.dtype->size);
    uint64_t term = 0;
    char *args[MAX_OPERANDS] = {0};
    ptrdiff_t steps[MAX_OPERANDS] = {0};
    for (int i = 0; i < evidence->op->inputs; i++) {
        steps[i] = evidence->inputs[i].step;
        args[i] = evidence->inputs[i].at + index * steps[i];
    }

    args[evidence->op->inputs] = (char *)&term;
    evidence->reference.call(args, (ptrdiff_t[]){1}, steps, evidence->reference.data);
    return term;
}

static struct tally tally_terms(const struct evidence *evidence) {
    const struct dtype *part = evidence->actual.dtype;
    struct tally tally = {.finest = DBL_MAX_EXP};
    for (int64_t i = 0; i < evidence->n; i++) {
        uint64_t term = term_at(evidence, i), size = term & ~sign_bit(part);
        if (bits_are_nan(part, term)) {
            tally.nans++;
        } else if (size == infinity_bits(part)) {
            tally.infinities[size != term] = true;
        } else if (size) {
            *(size == term ? &tally.positive : &tally.negative) += element_to_double(part, size);
            int last_place = MAX((int)(size >> part->fraction_bits), 1) - exponent_bias(part) -
                             part->fraction_bits;
            int zeros = __builtin_ctzll(size | (fraction_mask(part) + 1));
            tally.finest = MIN(tally.finest, last_place + zeros);
        }
    }
    return tally;
}

bool sum_is_plausible(const struct evidence *evidence) {
    const struct dtype *part = evidence->actual.dtype;
    int precision = part->size == 8 ? DBL_MANT_DIG : FLT_MANT_DIG;
    long double largest = part->size == 8 ? DBL_MAX : FLT_MAX;
    struct tally tally = tally_terms(evidence);
    double actual = element_to_double(part, load_bits(evidence->actual.at, part->size));

    /* Each of n additions is off by at most one part in 2^precision. */
    long double growth = expm1l(ldexpl((long double)evidence->n, -precision)) * 1.01L;
    bool may_rise = tally.infinities[0] || tally.positive * (1 + growth) > largest;
    bool may_fall = tally.infinities[1] || tally.negative * (1 + growth) > largest;
    if (isnan(actual)) /* one NaN alone has the same bits in any order */
        return tally.nans > 1 || (may_rise && may_fall);
    if (tally.nans || tally.infinities[0] || tally.infinities[1])
        return !tally.nans && isinf(actual) && tally.infinities[actual < 0] &&
               !tally.infinities[actual > 0];
    if (isinf(actual) && (actual > 0 ? may_rise : may_fall))
        return true;
    if (!may_rise && !may_fall &&
        fmaxl(tally.positive, tally.negative) <= ldexpl(1, tally.finest + precision))
        return false; /* every partial sum is exact */

    long double total = tally.positive - tally.negative;
    long double bound = growth * (tally.positive + tally.negative);
    if (part->size == 2) /* the one rounding to f16 */
        bound += (fabsl(total) + bound) * 0x1p-11L + 0x1p-25L;
    if (part->size == 2 && isinf(actual))
        return (actual > 0 ? total : -total) + bound >= 65520;
    return fabsl(actual - total) <= bound;
}
