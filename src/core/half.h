/* Conversions of narrow floats, in integer arithmetic. The SIMD kernels do not use them. */
#pragma once

#include <math.h>

#include "core/dtypes.h"

/* They are several times faster where the format is a constant. */
#define HALF_INLINE static inline __attribute__((always_inline))

/* For either 16-bit format. Exact: a NaN keeps its sign and payload, and stays signalling if it
 * was. */
HALF_INLINE float half_to_float(const struct dtype *format, uint64_t half) {
    uint32_t magnitude = half & 0x7fffU, rebias = (uint32_t)(127 - exponent_bias(format)) << 23;
    uint32_t bits = (magnitude << (23 - format->fraction_bits)) + rebias;
    float value;
    if (magnitude >= infinity_bits(format)) {
        bits += rebias;
    } else if (rebias && magnitude <= fraction_mask(format)) { /* it is normal as a float */
        value = ldexpf(1, 1 - exponent_bias(format) - format->fraction_bits) * (float)magnitude;
        memcpy(&bits, &value, sizeof bits);
    }
    bits |= (uint32_t)(half & 0x8000U) << 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Drops the low `shift` bits, rounding to nearest with ties to even. */
static inline uint64_t shift_right_to_even(uint64_t value, int shift) {
    return (value + ((uint64_t)1 << (shift - 1)) - 1 + ((value >> shift) & 1)) >> shift;
}

/* For either 16-bit format. One rounding, so it serves floats too. A NaN comes back quiet. */
HALF_INLINE uint16_t half_from_double(const struct dtype *format, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t sign = (bits >> 48) & 0x8000;
    uint64_t fraction = bits & 0xfffffffffffff;
    int exponent = (int)((bits >> 52) & 0x7ff) - 1023;
    int bias = exponent_bias(format), kept = format->fraction_bits, dropped = 52 - kept;
    uint64_t magnitude = 0;
    if (exponent == 1024 && fraction)
        magnitude = infinity_bits(format) | quiet_bit(format) | fraction >> dropped;
    else if (exponent > bias)
        magnitude = infinity_bits(format);
    else if (exponent > -bias) /* a carry out of the fraction lands in the exponent */
        magnitude = ((uint64_t)(exponent + bias) << kept) + shift_right_to_even(fraction, dropped);
    else if (exponent >= -bias - kept)
        magnitude =
            shift_right_to_even(fraction | (uint64_t)1 << 52, dropped + 1 - bias - exponent);
    return (uint16_t)(sign | magnitude);
}
