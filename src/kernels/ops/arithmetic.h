/* Signs, rounding and arithmetic. */
#pragma once

#include "kernels/ops/real.h"
#include "kernels/vec/round_half.h"

#if LANE_IS_FLOAT
INLINE vec op_negative(vec x) {
    return (vec)((uvec)x ^ (uvec)constant(SIGN_BIT));
}

INLINE vec op_abs(vec x) {
    return (vec)((uvec)x & (uvec)constant(SIGN_BIT - 1));
}

INLINE vec op_sign(vec x) {
    const ulane one = INFINITY_BITS >> 1 & INFINITY_BITS;
    ivec unit = (ivec)(((uvec)x & SIGN_BIT) | one);
    return blend(is_nan(x), x, (vec)clear(unit, magnitude(x) == 0));
}

/* Each defines op_<name> by an expression in reals. op_<name>_one_nan is a cheaper form for
 * operands that cannot be two different NaNs, as in x * x or x * 2. bf16 makes sure of that before
 * it widens, which is half the work. */
#define REAL_UNARY(name, expression)                                                               \
    INLINE real name##_of_real(real x) {                                                           \
        return expression;                                                                         \
    }                                                                                              \
    INLINE vec op_##name(vec x) {                                                                  \
        return in_reals(name##_of_real, x);                                                        \
    }
#define REAL_BINARY(name, operator)                                                                \
    INLINE real name##_of_reals(real a, real b) {                                                  \
        return settle_nan(a operator second(a, b), a, b);                                          \
    }                                                                                              \
    INLINE real name##_of_one_nan(real a, real b) {                                                \
        return settle_nan(a operator b, a, b);                                                     \
    }                                                                                              \
    INLINE vec op_##name##_one_nan(vec a, vec b) {                                                 \
        return in_reals2(name##_of_one_nan, a, b);                                                 \
    }                                                                                              \
    INLINE vec op_##name(vec a, vec b) {                                                           \
        return LANE_IS_BF16 ? op_##name##_one_nan(a, (vec)clear((ivec)b, is_nan(a)))               \
                            : in_reals2(name##_of_reals, a, b);                                    \
    }

#if LANE_IS_F16 && VEC_MASKS
#define ROUNDING(name, mode)                                                                       \
    INLINE vec op_##name(vec x) {                                                                  \
        return round_halves(x, mode);                                                              \
    }
#else
#define ROUNDING(name, mode) REAL_UNARY(name, real_round(x, mode))
#endif

/* NumPy's constants. It divides in the working precision, so f32's 180/pi is one place low. */
#define RADIANS_PER_DEGREE ((real_lane)(REAL_BITS == 64 ? 0x1.1df46a2529d39p-6 : 0x1.1df46ap-6))
#define DEGREES_PER_RADIAN ((real_lane)(REAL_BITS == 64 ? 0x1.ca5dc1a63c1f8p+5 : 0x1.ca5dcp+5))

/* clang-format off */
REAL_UNARY(square, x * x)
ROUNDING(floor, ROUND_DOWN)
ROUNDING(ceil, ROUND_UP)
ROUNDING(rint, ROUND_NEAREST)
ROUNDING(trunc, ROUND_TO_ZERO)
REAL_UNARY(deg2rad, x * RADIANS_PER_DEGREE)
REAL_UNARY(rad2deg, x * DEGREES_PER_RADIAN)
REAL_BINARY(add, +)
REAL_BINARY(subtract, -)
REAL_BINARY(multiply, *)
REAL_BINARY(divide, /)
/* clang-format on */
#else
/* Integers wrap, so they are computed unsigned. */
INLINE vec op_negative(vec x) {
    return (vec)(-(uvec)x);
}

INLINE vec op_abs(vec x) {
    return LANE_IS_UNSIGNED ? x : greater_of(x, op_negative(x));
}

INLINE vec op_sign(vec x) {
    return lesser_of(LANE_IS_UNSIGNED ? x : greater_of(x, splat((ulane)-1)), splat(1));
}

INLINE vec op_add(vec a, vec b) {
    return (vec)((uvec)a + (uvec)b);
}

INLINE vec op_subtract(vec a, vec b) {
    return (vec)((uvec)a - (uvec)b);
}

INLINE vec op_multiply(vec a, vec b) {
#if LANE_BITS == 8 && VEC_X86
    /* x86 has no byte multiply, and GCC's stand-in unpacks and packs. */
    vec_u16 x = (vec_u16)a, y = (vec_u16)b;
    return (vec)((x * y & 0xff) | (x >> 8) * (y & 0xff00));
#else
    return (vec)((uvec)a * (uvec)b);
#endif
}

INLINE vec op_square(vec x) {
    return op_multiply(x, x);
}
#endif
