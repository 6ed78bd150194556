/* f16 rounding without a conversion. With AVX-512, one shuffle looks up each lane's exponent in a
 * table, and that says which bits to drop and what to add. It takes half the time. */
#pragma once

#include "kernels/vec/vec.h"

#if LANE_IS_F16 && VEC_MASKS
enum { EXPONENT_OF_ONE = 15, EXPONENT_OF_NAN = 31, ONE_BITS = EXPONENT_OF_ONE << FRACTION_BITS };

/* At exponent e, from that of 1: the bits that are worth less than 1. */
#define BELOW_ONE(e) (0x3ff >> (((e)-EXPONENT_OF_ONE) & 31))

/* A table's entry for numbers under 1, from 1 up, and for NaNs and infinities. A NaN goes the way
 * of a number that is rounded up: its quiet bit is dropped, and then added. */
#define BY_EXPONENT(e, small, large, special)                                                      \
    (ulane)((e) < EXPONENT_OF_ONE ? (small) : (e) < EXPONENT_OF_NAN ? (large) : (special))
#define KEPT_BITS(e) BY_EXPONENT(e, SIGN_BIT, ~BELOW_ONE(e), ~QUIET_BIT)
#define UNIT(e) BY_EXPONENT(e, ONE_BITS, BELOW_ONE(e) + 1, QUIET_BIT)
#define INEXACT_BITS(e) BY_EXPONENT(e, SIGN_BIT - 1, BELOW_ONE(e), 0x3ff)
#define PAYLOAD_BITS(e) BY_EXPONENT(e, 0, 0, 0x3ff)
/* Nearest rounds up if a HALF_BIT is set, and then a bit that makes it more than half, or odd. */
#define HALF_BIT(e)                                                                                \
    BY_EXPONENT(e, (e) == EXPONENT_OF_ONE - 1 ? ONE_BITS : 0, (BELOW_ONE(e) + 1) / 2, ONE_BITS)
#define TIE_BREAKING_BITS(e) BY_EXPONENT(e, 0x3ff, BELOW_ONE(e) / 2 | (BELOW_ONE(e) + 1), 0x3ff)
#define TABLE(entry) ((uvec){EACH_16(entry)})

INLINE vec round_halves(vec v, enum rounding mode) {
    const isa_int x = (isa_int)v;
    /* Nearest needs so many tables that the faster shuffle repays its indices. */
    isa_int (*const entry_of)(uvec, vec) = mode == ROUND_NEAREST ? look_up_bytes : look_up;
    __mmask32 away;
    if (mode == ROUND_NEAREST)
        away = _mm512_mask_test_epi16_mask(_mm512_test_epi16_mask(x, entry_of(TABLE(HALF_BIT), v)),
                                           x, entry_of(TABLE(TIE_BREAKING_BITS), v));
    else if (mode == ROUND_TO_ZERO)
        away = _mm512_cmpgt_epu16_mask((isa_int)magnitude(v), (isa_int)splat(INFINITY_BITS));
    else
        away = _mm512_test_epi16_mask(
            x, (isa_int)(mode == ROUND_UP
                             ? look_up_signed(TABLE(INEXACT_BITS), TABLE(PAYLOAD_BITS), v)
                             : look_up_signed(TABLE(PAYLOAD_BITS), TABLE(INEXACT_BITS), v)));
    isa_int whole = x & entry_of(TABLE(KEPT_BITS), v);
    isa_int unit = mode == ROUND_TO_ZERO ? (isa_int)splat(QUIET_BIT) : entry_of(TABLE(UNIT), v);
    return (vec)_mm512_mask_add_epi16(whole, away, whole, unit);
}
#endif
