/* Rounding and f16 conversion in plain vector arithmetic, for CPUs with no such instructions. */
#pragma once

#include "kernels/vec/types.h"

INLINE real_mask real_choose(real_mask where, real_mask yes, real_mask no) {
    return (where & yes) | (~where & no);
}

/* Adding and then subtracting 2^23 (2^52) drops the fraction of anything smaller. */
INLINE real software_round(real x, enum rounding mode) {
    const real zero = {0};
    const real whole = zero + (real_lane)(REAL_BITS == 64 ? 0x1p52 : 0x1p23);
    const real_mask one = (real_mask)(zero + 1);
    real_mask sign = (real_mask)x & (real_mask)-zero;
    real size = (real)((real_mask)x ^ sign);
    real shift = (real)((real_mask)whole & (real_mask)(size < whole));
    real nearest = (size + shift) - shift;
    if (mode == ROUND_TO_ZERO)
        nearest -= (real)(one & (real_mask)(nearest > size));
    real result = (real)((real_mask)nearest | sign);
    if (mode == ROUND_DOWN)
        result -= (real)(one & (real_mask)(result > x));
    if (mode == ROUND_UP)
        result += (real)(one & (real_mask)(result < x));
    return (real)((real_mask)result | sign);
}

#if REAL_BITS == 32
enum { HALF_REBIAS = (127 - 15) << 23, HALF_MIN_NORMAL = (127 - 14) << 23 };

/* Each lane holds an f16 in its upper half. A signalling NaN stays one. */
OUTLINE real software_widen(vec_i32 halves) {
    vec_i32 shifted = (halves & INT32_MAX) >> 3;
    vec_i32 normal = shifted + HALF_REBIAS + ((shifted >= 31 << 23) & HALF_REBIAS);
    vec_i32 subnormal = (vec_i32)((real)(shifted + HALF_MIN_NORMAL) - 0x1p-14F);
    return (real)(real_choose(shifted < 1 << 23, subnormal, normal) | (halves & INT32_MIN));
}

/* Each lane of the result is an f16, sign-extended. */
OUTLINE vec_i32 software_narrow(real x) {
    vec_i32 size = (vec_i32)x & INT32_MAX;
    vec_i32 rebiased = size - HALF_REBIAS + 0xfff; /* apart, or GCC reorders it into an overflow */
    vec_i32 normal = (rebiased + ((size >> 13) & 1)) >> 13;
    /* Beside 0.5, a float's last place is that of a subnormal f16, so the addition rounds. */
    vec_i32 subnormal = (vec_i32)((real)size + 0.5F) - (126 << 23);
    vec_i32 beyond = 0x7c00 | ((size > 0x7f800000) & (0x200 | ((size >> 13) & 0x3ff)));
    vec_i32 finite = real_choose(size < HALF_MIN_NORMAL, subnormal, normal);
    return real_choose(size < (127 + 16) << 23, finite, beyond) | (((vec_i32)x & INT32_MIN) >> 16);
}
#endif
