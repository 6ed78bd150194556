/* One element as the reference sees it: a bit pattern, and a type that is a compile-time
 * constant once a rule is inlined into its loop. */
#pragma once

#include <math.h>

#include "core/dtypes.h"
#include "core/half.h"

#define RULE static inline __attribute__((always_inline))

typedef uint64_t bits;
typedef const struct dtype *type;

/* A copy of the dtype table that the compiler can see through. */
static const struct dtype types[DTYPE_COUNT] = {
#define TYPE_ROW(name, numpy_name, kind, size, fraction_bits, part)                                \
    {DTYPE_##name, NULL, NULL, kind, size, fraction_bits, &types[DTYPE_##part]},
    DTYPES(TYPE_ROW)};

#define TYPE(name) (&types[DTYPE_##name])

RULE bits quieted(type t, bits x) {
    return x | quiet_bit(t);
}

RULE bits default_nan(type t) {
    return sign_bit(t) | infinity_bits(t) | quiet_bit(t);
}

RULE bits wrapped(type t, bits x) {
    return x & all_bits(t);
}

/* An f16, bf16 or f32 as a float. */
RULE float as_float(type t, bits x) {
    float value;
    memcpy(&value, &x, sizeof value);
    return is_half(t) ? half_to_float(t, x) : value;
}

RULE double as_double(bits x) {
    double value;
    memcpy(&value, &x, sizeof value);
    return value;
}

/* The result of arithmetic on numbers, so any NaN is a new one. */
RULE bits from_float(type t, float value) {
    if (isnan(value))
        return default_nan(t);
    return is_half(t) ? half_from_double(t, value) : load_bits(&value, 4);
}

RULE bits from_double(type t, double value) {
    return isnan(value) ? default_nan(t) : load_bits(&value, 8);
}

/* False if either is a NaN. */
RULE bool is_less(type t, bits a, bits b) {
    if (!is_float(t))
        return t->kind == 'i' ? bits_to_signed(t, a) < bits_to_signed(t, b) : a < b;
    return t->size == 8 ? isless(as_double(a), as_double(b))
                        : isless(as_float(t, a), as_float(t, b));
}

/* Float arithmetic: `twice` serves f64, and `single` the rest. */
RULE bits compute_one(type t, bits x, float (*single)(float), double (*twice)(double)) {
    if (bits_are_nan(t, x))
        return quieted(t, x);
    return t->size == 8 ? from_double(t, twice(as_double(x)))
                        : from_float(t, single(as_float(t, x)));
}

#define APPLY(x, sign, y)                                                                          \
    ((sign) == '+' ? (x) + (y) : (sign) == '-' ? (x) - (y) : (sign) == '*' ? (x) * (y) : (x) / (y))

RULE bits compute_two(type t, bits a, char sign, bits b) {
    if (bits_are_nan(t, a))
        return quieted(t, a);
    if (bits_are_nan(t, b))
        return quieted(t, b);
    return t->size == 8 ? from_double(t, APPLY(as_double(a), sign, as_double(b)))
                        : from_float(t, APPLY(as_float(t, a), sign, as_float(t, b)));
}
