/* float16 conversion in integer arithmetic. The SIMD kernels do not use it. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Exact. A NaN keeps its sign and payload, and stays signalling if it was. */
static inline float half_to_float(uint16_t half) {
    uint32_t magnitude = half & 0x7fffU;
    uint32_t bits;
    float value;
    if (magnitude < 0x0400) {
        value = (float)magnitude * 0x1p-24F;
        memcpy(&bits, &value, sizeof bits);
    } else {
        bits = (magnitude << 13) + (magnitude >= 0x7c00 ? 0x70000000 : 0x38000000);
    }
    bits |= (uint32_t)(half & 0x8000U) << 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Drops the low `shift` bits, rounding to nearest with ties to even. */
static inline uint64_t shift_right_to_even(uint64_t value, int shift) {
    return (value + ((uint64_t)1 << (shift - 1)) - 1 + ((value >> shift) & 1)) >> shift;
}

/* One rounding, so it serves floats too. A NaN comes back quiet. */
static inline uint16_t half_from_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t sign = (bits >> 48) & 0x8000;
    uint64_t fraction = bits & 0xfffffffffffff;
    int exponent = (int)((bits >> 52) & 0x7ff) - 1023;
    uint64_t magnitude = 0;
    if (exponent == 1024 && fraction)
        magnitude = 0x7e00 | fraction >> 42;
    else if (exponent > 15)
        magnitude = 0x7c00;
    else if (exponent >= -14) /* a carry out of the fraction lands in the exponent */
        magnitude = ((uint64_t)(exponent + 15) << 10) + shift_right_to_even(fraction, 42);
    else if (exponent >= -25)
        magnitude = shift_right_to_even(fraction | (uint64_t)1 << 52, 28 - exponent);
    return (uint16_t)(sign | magnitude);
}
