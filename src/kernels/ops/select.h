/* Ops that return one of their operands, bit for bit. */
#pragma once

#include "kernels/vec/vec.h"

#if LANE_IS_HALF
/* Halves stay in integer lanes, and a tie gives a. */
#if VEC_MASKS
/* Keys that order numbers upwards, or downwards, with every NaN above them all. */
INLINE ivec rising_key(vec x) {
    return negate_where_at_most(magnitude(x), x, (ivec)splat(SIGN_BIT | INFINITY_BITS));
}

INLINE ivec falling_key(vec x) {
    return negate_where_at_most_unsigned(magnitude(x), (uvec)x, (uvec)splat(INFINITY_BITS));
}

/* Whether the first key is the higher. Of two NaNs, it is not. */
INLINE mask outranks(ivec key, ivec other) {
    return signed_min(key, splat(INFINITY_BITS + 1)) > other;
}

INLINE vec op_maximum(vec a, vec b) {
    return blend(outranks(rising_key(b), rising_key(a)), b, a);
}

INLINE vec op_minimum(vec a, vec b) {
    return blend(outranks(falling_key(b), falling_key(a)), b, a);
}

INLINE vec op_fmax(vec a, vec b) {
    return blend(outranks(falling_key(a), falling_key(b)), b, a);
}

INLINE vec op_fmin(vec a, vec b) {
    return blend(outranks(rising_key(a), rising_key(b)), b, a);
}
#else
INLINE mask above(vec a, vec b) {
    return order_key(a) > order_key(b);
}

INLINE vec op_maximum(vec a, vec b) {
    return blend(clear(above(b, a) | is_nan(b), is_nan(a)), b, a);
}

INLINE vec op_minimum(vec a, vec b) {
    return blend(clear(above(a, b) | is_nan(b), is_nan(a)), b, a);
}

INLINE vec op_fmax(vec a, vec b) {
    return blend(clear(above(b, a) | is_nan(a), is_nan(b)), b, a);
}

INLINE vec op_fmin(vec a, vec b) {
    return blend(clear(above(a, b) | is_nan(a), is_nan(b)), b, a);
}
#endif
#else
/* `result`, or a where `operand` is a NaN. */
INLINE vec unless_nan(vec operand, vec a, vec result) {
#if LANE_IS_FLOAT
    return blend(is_nan(operand), a, result);
#else
    (void)operand, (void)a;
    return result;
#endif
}

INLINE vec op_maximum(vec a, vec b) {
    return unless_nan(a, a, greater_of(a, b));
}

INLINE vec op_minimum(vec a, vec b) {
    return unless_nan(a, a, lesser_of(a, b));
}

INLINE vec op_fmax(vec a, vec b) {
    return unless_nan(b, a, greater_of(a, b));
}

INLINE vec op_fmin(vec a, vec b) {
    return unless_nan(b, a, lesser_of(a, b));
}
#endif

INLINE vec op_clip(vec x, vec lo, vec hi) {
    return op_minimum(op_maximum(x, lo), hi);
}

#if LANE_IS_HALF
INLINE bool are_usual_bounds(ulane lo, ulane hi) {
    return hi <= INFINITY_BITS && (lo <= hi || (lo ^ SIGN_BIT) <= INFINITY_BITS);
}

/* clip for scalars that are_usual_bounds: lo <= hi, and +0 <= hi. As signed integers, the bits of
 * halves order the positive numbers, and as unsigned ones the negative. Doubling drops the sign,
 * and an offset of 2 then puts the zeros above the NaNs, so that a lower bound of +0 leaves -0
 * alone.
 */
INLINE vec op_clip_usual(vec x, vec lo, vec hi) {
    mask negative = lo < 0;
    uvec offset = (uvec)(lo == 0) * 2 + SIGN_BIT;
    vec raised = signed_max(x, blend(negative, splat(SIGN_BIT), lo));
    vec clipped = (vec)unsigned_min((uvec)signed_min(raised, hi), (uvec)(lo | ~negative));
    mask kept = (ivec)((uvec)x + (uvec)x + offset) > (ivec)(offset + (ulane)(2 * INFINITY_BITS));
    return blend(kept, x, clipped);
}
#endif

/* clip when both bounds are scalars. What depends on them alone moves out of the loop. */
INLINE vec op_clip_scalars(vec x, vec lo, vec hi) {
#if LANE_IS_HALF
    /* The bits are op_clip's. A NaN bound gets a key that every number passes. */
    ivec floor_key = blend(is_nan(lo), splat(INT16_MAX), order_key(lo));
    ivec ceiling_key = blend(is_nan(hi), splat(SIGN_BIT), order_key(hi));
    mask low = order_key(x)<floor_key, high = order_key(x)> ceiling_key;
    return blend(clear(low | high, is_nan(x)), blend(low, op_minimum(lo, hi), hi), x);
#elif LANE_IS_FLOAT
    /* NumPy has another rule here: a NaN bound beats a NaN x, and a tie gives x. */
    vec clipped = lesser_of(hi, greater_of(lo, x));
    return blend(is_nan(lo) | is_nan(hi), blend(is_nan(lo), lo, hi), clipped);
#else
    return op_clip(x, lo, hi);
#endif
}

#if LANE_IS_FLOAT
INLINE vec op_nan_to_num(vec x, vec nan, vec posinf, vec neginf) {
    vec result = blend(is_nan(x), nan, x);
    result = blend((mask)((uvec)x == INFINITY_BITS), posinf, result);
    return blend((mask)((uvec)x == (ulane)(SIGN_BIT | INFINITY_BITS)), neginf, result);
}

/* nan_to_num with NumPy's fills: zero and the finite extremes. */
INLINE vec op_nan_to_num_default(vec x) {
#if VEC_MASKS && !LANE_IS_HALF
    return real_make_finite(x);
#else
    /* The bit pattern just below an infinity is the finite extreme of the same sign. */
    uvec infinite = (uvec)(magnitude(x) == (ilane)INFINITY_BITS);
    return (vec)clear((ivec)((uvec)x + infinite), is_nan(x));
#endif
}
#endif
