/* What each elementwise op returns for one element: rule_<op> for every row of the op table. */
#pragma once

#include "reference/element.h"

RULE bits one(type t) {
    return !is_float(t) ? 1 : t->size == 8 ? from_double(t, 1) : from_float(t, 1);
}

RULE bits rule_negative(type t, bits x) {
    return is_float(t) ? x ^ sign_bit(t) : wrapped(t, -x);
}

RULE bits rule_abs(type t, bits x) {
    return t->kind != 'u' && (x & sign_bit(t)) ? rule_negative(t, x) : x;
}

RULE bits rule_sign(type t, bits x) {
    if (bits_are_nan(t, x))
        return x;
    return is_less(t, 0, x) ? one(t) : is_less(t, x, 0) ? rule_negative(t, one(t)) : 0;
}

RULE bits rule_add(type t, bits a, bits b) {
    return is_float(t) ? compute_two(t, a, '+', b) : wrapped(t, a + b);
}

RULE bits rule_subtract(type t, bits a, bits b) {
    return is_float(t) ? compute_two(t, a, '-', b) : wrapped(t, a - b);
}

RULE bits rule_multiply(type t, bits a, bits b) {
    return is_float(t) ? compute_two(t, a, '*', b) : wrapped(t, a * b);
}

RULE bits rule_divide(type t, bits a, bits b) {
    return compute_two(t, a, '/', b);
}

RULE bits rule_square(type t, bits x) {
    return rule_multiply(t, x, x);
}

RULE bits rule_reciprocal(type t, bits x) {
    return rule_divide(t, one(t), x);
}

RULE bits rule_sqrt(type t, bits x) {
    return compute_one(t, x, sqrtf, sqrt);
}

RULE bits rule_floor(type t, bits x) {
    return compute_one(t, x, floorf, floor);
}

RULE bits rule_ceil(type t, bits x) {
    return compute_one(t, x, ceilf, ceil);
}

RULE bits rule_rint(type t, bits x) {
    return compute_one(t, x, rintf, rint);
}

RULE bits rule_trunc(type t, bits x) {
    return compute_one(t, x, truncf, trunc);
}

/* A half is scaled by the f32 constant, before its one rounding. */
RULE bits scaled(type t, bits x, float single, double twice) {
    if (bits_are_nan(t, x))
        return quieted(t, x);
    return t->size == 8 ? from_double(t, as_double(x) * twice)
                        : from_float(t, as_float(t, x) * single);
}

RULE bits rule_deg2rad(type t, bits x) {
    return scaled(t, x, 0x1.1df46ap-6F, 0x1.1df46a2529d39p-6);
}

/* NumPy's f32 constant is one ulp below the correctly rounded 180/pi. */
RULE bits rule_rad2deg(type t, bits x) {
    return scaled(t, x, 0x1.ca5dcp+5F, 0x1.ca5dc1a63c1f8p+5);
}

/* Between numbers that compare equal, such as -0 and +0, halves keep a and the others take b. */
RULE bits larger(type t, bits a, bits b) {
    if (is_half(t))
        return is_less(t, a, b) ? b : a;
    return is_less(t, b, a) ? a : b;
}

RULE bits smaller(type t, bits a, bits b) {
    if (is_half(t))
        return is_less(t, b, a) ? b : a;
    return is_less(t, a, b) ? a : b;
}

RULE bits rule_maximum(type t, bits a, bits b) {
    return bits_are_nan(t, a) ? a : bits_are_nan(t, b) ? b : larger(t, a, b);
}

RULE bits rule_minimum(type t, bits a, bits b) {
    return bits_are_nan(t, a) ? a : bits_are_nan(t, b) ? b : smaller(t, a, b);
}

RULE bits rule_fmax(type t, bits a, bits b) {
    return bits_are_nan(t, b) ? a : bits_are_nan(t, a) ? b : larger(t, a, b);
}

RULE bits rule_fmin(type t, bits a, bits b) {
    return bits_are_nan(t, b) ? a : bits_are_nan(t, a) ? b : smaller(t, a, b);
}

RULE bits rule_clip(type t, bits x, bits lo, bits hi, bool scalar_bounds) {
    if (!scalar_bounds || is_half(t))
        return rule_minimum(t, rule_maximum(t, x, lo), hi);
    if (bits_are_nan(t, lo))
        return lo;
    if (bits_are_nan(t, hi))
        return hi;
    bits raised = is_less(t, x, lo) ? lo : x;
    return is_less(t, hi, raised) ? hi : raised;
}

RULE bits rule_nan_to_num(type t, bits x, bits nan, bits posinf, bits neginf) {
    if (bits_are_finite(t, x))
        return x;
    return bits_are_nan(t, x) ? nan : x & sign_bit(t) ? neginf : posinf;
}

/* One rounding. A NaN keeps its sign and the leading bits of its payload, and is quieted. */
RULE bits converted(type t, bits x, type to) {
    if (bits_are_nan(t, x)) {
        bits payload =
            (x & fraction_mask(t)) << (64 - t->fraction_bits) >> (64 - to->fraction_bits);
        return quieted(to, (x & sign_bit(t) ? sign_bit(to) : 0) | infinity_bits(to) | payload);
    }
    double value = t->size == 8 ? as_double(x) : as_float(t, x);
    return is_half(to)     ? half_from_double(to, value)
           : to->size == 4 ? from_float(to, (float)value)
                           : from_double(to, value);
}

/* The conversions differ only in the type that they give. */
#define rule_to_f16 TYPE(f16)
#define rule_to_bf16 TYPE(bf16)
#define rule_to_f32 TYPE(f32)
#define rule_to_f64 TYPE(f64)
