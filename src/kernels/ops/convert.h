/* Conversions between float formats, by way of f32. Each works on a batch: the fewest elements that
 * fill whole vectors on both sides. */
#pragma once

#include "kernels/vec/halves.h"

#if REAL_BITS == 32
enum { MOST_BATCH_VECTORS = 4 }; /* of f64, beside one of halves */

struct formats {
    int from, to;
};

INLINE ptrdiff_t item_bytes(int format) {
    return format == FORMAT_f64 ? 8 : format == FORMAT_f32 ? 4 : 2;
}

INLINE ptrdiff_t batch_elements(struct formats formats) {
    return VEC_BYTES / item_bytes(formats.from < formats.to ? formats.from : formats.to);
}

INLINE ptrdiff_t batch_vectors(struct formats formats, int format) {
    return batch_elements(formats) * item_bytes(format) / VEC_BYTES;
}

/* Cuts the fraction to two bits more than f16 has, and sets the last if anything was lost. That
 * number rounds to a half as x does. f32 holds it exactly, unless it is too large or too small
 * for any half. */
INLINE vec_f64 round_to_odd(vec_f64 x) {
    const uint64_t lost = ((uint64_t)1 << (FORMAT_f64 - FORMAT_f16 - 2)) - 1;
    vec_u64 bits = (vec_u64)x;
    return (vec_f64)((bits | ((bits & lost) + lost)) & ~lost);
}

INLINE vec quiet_halves(vec v, int format) {
    vec_u16 x = (vec_u16)v;
    return (vec)quiet_where_nan(x & 0x7fff, format, x, x);
}

/* The k-th vector of a batch's elements, as f32. */
INLINE real floats_of(struct formats formats, const vec *in, int k) {
    if (formats.from == FORMAT_f32)
        return (real)in[k];
    if (formats.from == FORMAT_f64) {
        vec_f64 low = (vec_f64)in[2 * k], high = (vec_f64)in[2 * k + 1];
        return formats.to == FORMAT_f32 ? narrow_doubles(low, high)
                                        : narrow_doubles(round_to_odd(low), round_to_odd(high));
    }
    /* Any rounding, and any instruction that converts, quiets a NaN by itself. */
    bool is_quieted = formats.to != FORMAT_f32 ||
                      (formats.from == FORMAT_f16 && (VEC_BYTES > 16 || ISA_IS(neon)));
    return widen_halves(is_quieted ? in[0] : quiet_halves(in[0], formats.from), k, formats.from);
}

/* The k-th vector of a batch's results. */
INLINE vec op_convert(struct formats formats, const vec *in, int k) {
    if (formats.to == FORMAT_f64)
        return (vec)widen_floats(floats_of(formats, in, k / 2), k % 2);
    if (formats.to == FORMAT_f32)
        return (vec)floats_of(formats, in, k);
    return narrow_halves(floats_of(formats, in, 0), floats_of(formats, in, 1), formats.to);
}
#endif
