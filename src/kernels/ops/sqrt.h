/* Square root and reciprocal. The divider is slow and the multipliers are idle, so some of the
 * work goes to them, as Newton's iteration. The bits are the divider's on every CPU. */
#pragma once

#include "kernels/ops/real.h"

#if LANE_IS_FLOAT
INLINE real exact_sqrt(real x) {
    return settle_nan(real_sqrt(x), x, x);
}

INLINE real exact_reciprocal(real x) {
    return 1 / x;
}

#if LANE_IS_F16 && VEC_ESTIMATES
/* From any estimate within 1.5 * 2^-12, one step gets near enough to round to the right f16. The
 * unit tests try every such estimate for every significand. bf16 has all of f32's exponents, so
 * its steps could underflow. */
INLINE real refine_sqrt(real x, real estimate) {
    real root = x * estimate;
    real residual =
        ISA_REAL(min_)(subtract_product(x, root, root), (real){0} + 0x1p20F); /* NaN for inf */
    return multiply_add(residual, estimate * 0.5F, root);
}

INLINE real refine_reciprocal(real x, real estimate) {
    const real one = (real){0} + 1;
    real error = ISA_REAL(min_)(subtract_product(one, x, estimate), one); /* NaN for 0 and inf */
    return multiply_add(estimate, error, estimate);
}

INLINE vec op_sqrt(vec x) {
    real high = widen_high(x);
#if VEC_MASKS
    return narrow_to_f16(exact_sqrt(widen_low(x)), sqrt_for_half(high));
#else
    real tame = ISA_REAL(min_)((real){0} + 0x1p20F, high + 0x1p-100F); /* neither zero nor inf */
    return narrow_to_f16(exact_sqrt(widen_low(x)), refine_sqrt(high, estimate_inverse_sqrt(tame)));
#endif
}

INLINE vec op_reciprocal(vec x) {
    real high = widen_high(x);
    return narrow_to_f16(exact_reciprocal(widen_low(x)),
                         refine_reciprocal(high, estimate_inverse(high)));
}
#else
INLINE vec op_sqrt(vec x) {
    return in_reals(exact_sqrt, x);
}

INLINE vec op_reciprocal(vec x) {
    return in_reals(exact_reciprocal, x);
}
#endif

#if !LANE_IS_HALF && VEC_ESTIMATES
/* op_sqrt with no divider. The true root is root + residual * h, where h is 1 / (root + the true
 * root). The last step is made with a value on each side of h, and if both round alike, so does
 * the true root. Near ties, and inputs that are negative, NaN or outside 2^-100 to 2^100, go to
 * the divider after all; the clamps keep them from raising flags on the way. */
INLINE vec op_sqrt_alternate(vec x) {
    const vec zero = {0};
    const ulane margin = (ulane)1 << (LANE_BITS == 64 ? 33 : 13); /* 2^-20 or 2^-11, at least */
    vec capped = lesser_of(x, zero + 0x1p100F), clamped = greater_of(capped, zero + 0x1p-100F);
    vec inverse = estimate_inverse_sqrt(clamped);
    vec root = capped * inverse, h = (vec)((uvec)inverse - ((ulane)1 << FRACTION_BITS));
    if (LANE_BITS == 64) {
        vec error = subtract_product(zero + 0.5F, root, h);
        root = multiply_add(root, error, root);
        h = multiply_add(h, error, h);
    }
    root = multiply_add(subtract_product(capped, root, root), h, root);
    vec residual = subtract_product(capped, root, root);
    vec below = multiply_add(residual, (vec)((uvec)h - margin), root);
    vec above = multiply_add(residual, (vec)((uvec)h + margin), root);
    mask in_range = (mask)(((uvec)clamped == (uvec)x) | ((uvec)x == 0));
    return LIKELY(all(in_range & (mask)((uvec)below == (uvec)above))) ? below : op_sqrt(x);
}
#define HAS_ALTERNATE_SQRT 1
#endif
#endif
