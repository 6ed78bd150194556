/* What each reduction returns for a whole run of elements. */
#pragma once

#include <stddef.h>

#include "reference/rules.h"

struct run {
    const char *at;
    ptrdiff_t step;
    ptrdiff_t n;
};

RULE bits element_at(type t, struct run x, ptrdiff_t i) {
    return load_bits(x.at + i * x.step, t->size);
}

/* NumPy's pairwise order, in `real` arithmetic over the elements that `value` reads. */
#define PAIRWISE_SUM(name, real, value)                                                            \
    static real name(const char *at, ptrdiff_t step, ptrdiff_t n) {                                \
        if (n > 128) {                                                                             \
            ptrdiff_t half = n / 2 - n / 2 % 8;                                                    \
            return name(at, step, half) + name(at + half * step, step, n - half);                  \
        }                                                                                          \
        real sum = -0.0F;                                                                          \
        ptrdiff_t i = 0;                                                                           \
        if (n >= 8) {                                                                              \
            real r[8];                                                                             \
            for (; i < 8; i++)                                                                     \
                r[i] = value(at + i * step);                                                       \
            for (; i + 8 <= n; i += 8)                                                             \
                for (int j = 0; j < 8; j++)                                                        \
                    r[j] += value(at + (i + j) * step);                                            \
            sum = ((r[0] + r[1]) + (r[2] + r[3])) + ((r[4] + r[5]) + (r[6] + r[7]));               \
        }                                                                                          \
        for (; i < n; i++)                                                                         \
            sum += value(at + i * step);                                                           \
        return sum;                                                                                \
    }

RULE float f16_at(const char *at) {
    return half_to_float(TYPE(f16), load_bits(at, 2));
}

RULE float bf16_at(const char *at) {
    return half_to_float(TYPE(bf16), load_bits(at, 2));
}

RULE float f32_at(const char *at) {
    float value;
    memcpy(&value, at, sizeof value);
    return value;
}

RULE double f64_at(const char *at) {
    return as_double(load_bits(at, 8));
}

PAIRWISE_SUM(pairwise_f16, float, f16_at)
PAIRWISE_SUM(pairwise_bf16, float, bf16_at)
PAIRWISE_SUM(pairwise_f32, float, f32_at)
PAIRWISE_SUM(pairwise_f64, double, f64_at)

/* `start` plus the run's pairwise sum. */
RULE bits float_sum(type t, bits start, struct run x) {
    if (bits_are_nan(t, start))
        return quieted(t, start);
    static float (*const in_f32[DTYPE_COUNT])(const char *, ptrdiff_t, ptrdiff_t) = {
        [DTYPE_f16] = pairwise_f16, [DTYPE_bf16] = pairwise_bf16, [DTYPE_f32] = pairwise_f32};
    bits sum = t->size == 8 ? from_double(t, as_double(start) + pairwise_f64(x.at, x.step, x.n))
                            : from_float(t, as_float(t, start) + in_f32[t->id](x.at, x.step, x.n));
    if (bits_are_nan(t, sum))
        for (ptrdiff_t i = 0; i < x.n; i++)
            if (bits_are_nan(t, element_at(t, x, i)))
                return quieted(t, element_at(t, x, i));
    return sum;
}

/* `start` and each half of the run in turn, with the total kept in f32 until the end. */
static inline bits reduce_halves(type t, bits start, char sign, struct run x) {
    if (bits_are_nan(t, start))
        return quieted(t, start);
    float total = as_float(t, start);
    for (ptrdiff_t i = 0; i < x.n && !isnan(total); i++) {
        bits next = element_at(t, x, i);
        if (bits_are_nan(t, next))
            return quieted(t, next);
        total = APPLY(total, sign, as_float(t, next));
    }
    return from_float(t, total);
}

RULE void rule_sum(type t, struct run x, char *out) {
    if (is_float(t)) {
        store_bits(out, t->size, float_sum(t, 0, x));
        return;
    }
    bits sum = 0;
    for (ptrdiff_t i = 0; i < x.n; i++)
        sum += t->kind == 'i' ? (bits)bits_to_signed(t, element_at(t, x, i)) : element_at(t, x, i);
    store_bits(out, 8, sum);
}

/* f32 and f64 order -0 below +0; halves do not, and so keep their first zero. */
RULE bool is_ordered_below(type t, bits a, bits b) {
    return is_less(t, a, b) || (is_float(t) && !is_half(t) && a == sign_bit(t) && b == 0);
}

RULE bits extreme(type t, struct run x, bool largest) {
    bits best = element_at(t, x, 0);
    for (ptrdiff_t i = 0; i < x.n; i++) {
        bits next = element_at(t, x, i);
        if (bits_are_nan(t, next))
            return next;
        if (largest ? is_ordered_below(t, best, next) : is_ordered_below(t, next, best))
            best = next;
    }
    return best;
}

RULE void rule_max(type t, struct run x, char *out) {
    if (x.n > 0)
        store_bits(out, t->size, extreme(t, x, true));
}

RULE void rule_min(type t, struct run x, char *out) {
    if (x.n > 0)
        store_bits(out, t->size, extreme(t, x, false));
}
