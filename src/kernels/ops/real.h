/* What float arithmetic needs around the bare operators: x86's NaNs on every CPU, and halves. */
#pragma once

#include "kernels/vec/halves.h"

#if LANE_IS_FLOAT
/* The second operand of an operator. Given two NaNs, x86 returns whichever the compiler put
 * first, so b is cleared where a is one. */
INLINE real second(real a, real b) {
    return VEC_X86 ? (real)clear((ivec)b, (mask)real_is_nan(a)) : b;
}

/* A NaN result is a, else b, quieted, else the default NaN. x86 does that by itself. */
INLINE real settle_nan(real result, real a, real b) {
    if (VEC_X86)
        return result;
    const real_mask made = (real_mask)((real){0} - (real_lane)__builtin_inf());
    const real_mask quiet = ((real_mask){0} + 1) << (REAL_BITS == 64 ? 51 : 22);
    real_mask from_a = real_is_nan(a), from_b = real_is_nan(b), wanted = real_is_nan(result);
    real_mask nan = made ^ ((made ^ (real_mask)b) & from_b);
    nan = (nan ^ ((nan ^ (real_mask)a) & from_a)) | quiet;
    return (real)((real_mask)result ^ (((real_mask)result ^ nan) & wanted));
}

INLINE real low_reals(vec v) {
#if LANE_IS_HALF
    return widen_low(v);
#else
    return v;
#endif
}

INLINE real_lane real_at(const char *p) {
#if LANE_IS_HALF
    return split_reals(load_splat(p), 0)[0];
#else
    return UNALIGNED(real_lane, p);
#endif
}

/* The bits of a real that is no NaN, rounded to the lane's type. */
INLINE ulane rounded(real_lane sum) {
#if LANE_IS_HALF
    return first_lane(join_reals((real){sum}, (real){sum}));
#else
    return first_lane((vec){sum});
#endif
}

/* Applies a function of reals to vecs. Halves widen to f32 and round once. */
INLINE vec in_reals(real (*function)(real), vec x) {
#if LANE_IS_HALF
    return join_reals(function(split_reals(x, 0)), function(split_reals(x, 1)));
#else
    return function(x);
#endif
}

INLINE vec in_reals2(real (*function)(real, real), vec a, vec b) {
#if LANE_IS_HALF
    return join_reals(function(split_reals(a, 0), split_reals(b, 0)),
                      function(split_reals(a, 1), split_reals(b, 1)));
#else
    return function(a, b);
#endif
}
#endif
