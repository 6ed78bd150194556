/* Between the 16-bit float formats and f32, in which their arithmetic is done. f16 has instructions
 * for that. bf16 is the upper half of an f32, and is rounded in integer lanes: the CPUs' own bf16
 * instructions flush subnormals. */
#pragma once

#include "kernels/vec/vec.h"

#if REAL_BITS == 32
/* The upper and the lower 16 bits of two vectors of floats. */
struct float_bits {
    vec_u16 upper, lower;
};

/* The even lanes come from a, and the odd ones from b. */
INLINE struct float_bits interleave_floats(real a, real b) {
#define LOWER_IN_TURN(i) ((i) / 2 * 2 + (i) % 2 * (VEC_BYTES / 2))
#define UPPER_IN_TURN(i) (LOWER_IN_TURN(i) + 1)
#define ODD_FROM_SECOND(i) ((i) + (i) % 2 * (VEC_BYTES / 2))
    vec_u16 x = (vec_u16)a, y = (vec_u16)b;
    if (ISA_IS(avx512) || ISA_IS(neon))
        return (struct float_bits){SHUFFLE(vec_u16, x, y, EACH_16(UPPER_IN_TURN)),
                                   SHUFFLE(vec_u16, x, y, EACH_16(LOWER_IN_TURN))};
    vec_u32 down = (vec_u32)a >> 16, up = (vec_u32)b << 16;
    if (VEC_SHUFFLES) /* these are blends */
        return (struct float_bits){SHUFFLE(vec_u16, (vec_u16)down, y, EACH_16(ODD_FROM_SECOND)),
                                   SHUFFLE(vec_u16, x, (vec_u16)up, EACH_16(ODD_FROM_SECOND))};
    return (struct float_bits){(vec_u16)(down | ((vec_u32)b & 0xffff0000)),
                               (vec_u16)(((vec_u32)a & 0xffff) | up)};
}

/* To nearest, with ties to even. A NaN's lower bits must be zero, as they are after arithmetic on
 * bf16. */
INLINE vec_u16 round_to_bf16(struct float_bits x) {
    vec_u16 dropped = x.lower | (x.upper & 1);
#if VEC_MASKS
    return increment_where_above(x.upper, dropped, 0x8000);
#else
    return x.upper - (vec_u16)((vec_i16)(dropped ^ 0x8000) > 0);
#endif
}

/* `nan`, quieted, in the lanes where the magnitude `size` is a NaN's, and `others` elsewhere. */
INLINE vec_u16 quiet_where_nan(vec_u16 size, int format, vec_u16 nan, vec_u16 others) {
    const int16_t infinity = (int16_t)(0x8000 - (1 << format));
    nan |= (uint16_t)(1 << (format - 1));
#if VEC_MASKS
    return choose_where_above(size, (uint16_t)infinity, nan, others);
#else
    vec_u16 where = (vec_u16)((vec_i16)size > infinity);
    return (where & nan) | (~where & others);
#endif
}

/* For any floats, with low's lanes before high's. A NaN is cut short and quieted. */
INLINE vec narrow_to_bf16(real low, real high) {
#define LOWER_IN_ORDER(i) (2 * (i))
#define UPPER_IN_ORDER(i) (2 * (i) + 1)
#define EVEN_THEN_ODD(i) (2 * (i) % (VEC_BYTES / 2) + 2 * (i) / (VEC_BYTES / 2))
    const bool sorts_first = ISA_IS(avx512) || ISA_IS(neon);
    vec_u16 a = (vec_u16)low, b = (vec_u16)high;
    struct float_bits x = sorts_first
                              ? (struct float_bits){SHUFFLE(vec_u16, a, b, EACH_16(UPPER_IN_ORDER)),
                                                    SHUFFLE(vec_u16, a, b, EACH_16(LOWER_IN_ORDER))}
                              : interleave_floats(low, high);
    vec_u16 any_lower = (vec_u16)ISA(min_epu16)((isa_int)x.lower, (isa_int)((vec_u16){0} + 1));
    vec_u16 v =
        quiet_where_nan((x.upper & 0x7fff) | any_lower, FORMAT_bf16, x.upper, round_to_bf16(x));
    return (vec)(sorts_first ? v : SHUFFLE(vec_u16, v, v, EACH_16(EVEN_THEN_ODD)));
}

INLINE vec narrow_halves(real low, real high, int format) {
    return format == FORMAT_f16 ? narrow_to_f16(low, high) : narrow_to_bf16(low, high);
}
#endif

#if LANE_IS_HALF
INLINE real widen_low(vec v) {
    return widen_halves(v, 0, FRACTION_BITS);
}

INLINE real widen_high(vec v) {
    return widen_halves(v, 1, FRACTION_BITS);
}

/* Half of the lanes as reals, in whichever order is cheapest. Lane 0 is always the first of part 0.
 */
INLINE real split_reals(vec v, int which) {
    if (LANE_IS_F16)
        return widen_halves(v, which, FORMAT_f16);
    return (real)(which ? (vec_u32)v & 0xffff0000 : (vec_u32)v << 16);
}

/* Rounds the results of arithmetic on split_reals, and puts them back in order. */
INLINE vec join_reals(real first, real second) {
    if (LANE_IS_F16)
        return narrow_to_f16(first, second);
    return (vec)round_to_bf16(interleave_floats(first, second));
}
#endif
