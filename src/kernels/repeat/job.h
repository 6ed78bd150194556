/* What the paths of repeat share. They work on bytes: VEC_DTYPE is u8. */
#pragma once

#include "kernels/loops/visit_order.h"
#include "kernels/vec/short.h"
#include "kernels/vec/strided.h"

/* A chunk is one source element, and its run is all its copies. With a shared count the rows are
 * alike, so they count as one long row. The output is not empty. */
struct repeat_job {
    const char *source, *counts;
    char *out;
    ptrdiff_t rows, n, chunk, count_step, source_bytes, out_bytes;
    int fronts, prefetch_bytes;
    bool streaming;
};

/* Repeat reads little, so it takes twice the footprint to gain from several fronts. */
INLINE int repeat_fronts(const struct strategy *strategy, size_t footprint) {
    return fronts_for(strategy, footprint / 2);
}

INLINE bool waits_for_memory(const struct repeat_job *job) {
    return job->fronts > 1 || job->streaming;
}

INLINE ptrdiff_t count_at(const struct repeat_job *job, ptrdiff_t i) {
    return UNALIGNED(int64_t, job->counts + i * job->count_step);
}

INLINE ptrdiff_t least(ptrdiff_t a, ptrdiff_t b) {
    return a < b ? a : b;
}

INLINE void store_aligned(char *p, vec v, bool streaming) {
    if (streaming)
        store_streaming(p, v);
    else
        store(p, v);
}

/* The fewest runs of this size after which the output is aligned, or 0 if it never is. */
INLINE ptrdiff_t runs_to_align(const char *out, ptrdiff_t run) {
    int shift = __builtin_ctzl((size_t)run | VEC_BYTES);
    size_t odd = (size_t)run >> shift, gap = -(uintptr_t)out % VEC_BYTES;
    size_t inverse = odd * (2 - odd * odd); /* modulo 64 */
    return gap >> shift << shift == gap ? (ptrdiff_t)(gap * inverse % VEC_BYTES >> shift) : 0;
}

/* The same window in every part of a vector. */
INLINE vec load_window(const char *p) {
    return WINDOW_BYTES < VEC_BYTES ? load_repeated(p, WINDOW_BYTES) : load(p);
}

/* Copies 0 < size < VEC_BYTES bytes. */
INLINE void copy_short(char *to, const char *from, ptrdiff_t size) {
    store_short(to, size, load_short(from, size));
}

/* Stores the bytes of v from `from` to `to`, less than a whole vector. */
OUTLINE void store_between(char *line, vec v, ptrdiff_t from, ptrdiff_t to) {
    if (to > from)
        copy_short(line + from, (const char *)&v + from, to - from);
}

/* Stores an aligned vector, or what of it is not before the output. */
INLINE void store_line(char *line, vec v, const char *out, bool streaming) {
    if (UNLIKELY(line < out))
        store_between(line, v, out - line, VEC_BYTES);
    else
        store_aligned(line, v, streaming);
}

/* A copy of the source's last bytes, where a whole vector can be read from any of them. */
struct padded_end {
    const char *start;
    char bytes[2 * VEC_BYTES];
};

INLINE void pad_end(struct padded_end *end, const struct repeat_job *job) {
    ptrdiff_t size = job->source_bytes < VEC_BYTES ? job->source_bytes : VEC_BYTES - 1;
    end->start = job->source + job->source_bytes - size;
    store(end->bytes, (vec){0});
    store(end->bytes + VEC_BYTES, (vec){0});
    copy_short(end->bytes, end->start, size);
}

INLINE const char *readable(const struct padded_end *end, const char *p) {
    return LIKELY(p < end->start) ? p : end->bytes + (p - end->start);
}

/* Division by multiplication: exact while dividend * divisor <= 32768. */
struct divisor {
    uint16_t value, reciprocal;
};

/* For 0 < value <= 128. */
INLINE struct divisor divisor_of(ptrdiff_t value) {
#define RECIPROCAL(i) (32767 / ((i) + 1) + 1)
    static const uint16_t reciprocals[] = {LIST_64(RECIPROCAL, 0), LIST_64(RECIPROCAL, 64)};
    return (struct divisor){(uint16_t)value, reciprocals[value - 1]};
}

INLINE ptrdiff_t quotient(ptrdiff_t dividend, struct divisor divisor) {
    return dividend * divisor.reciprocal >> 15;
}

INLINE ptrdiff_t modulo(ptrdiff_t dividend, struct divisor divisor) {
    return dividend - quotient(dividend, divisor) * divisor.value;
}

INLINE vec_u16 quotients(vec_u16 dividends, struct divisor divisor) {
    return multiply_high(dividends + dividends, (vec_u16){0} + divisor.reciprocal);
}

/* Byte j is (first + j) / divisor * weight, modulo 256. */
INLINE vec staircase(ptrdiff_t first, struct divisor divisor, ptrdiff_t weight) {
    vec_u16 even = (vec_u16){EACH_16(LANE_INDEX)} * 2 + (uint16_t)first;
    vec_u16 low = quotients(even, divisor) * (uint16_t)weight;
    vec_u16 high = quotients(even + 1, divisor) * (uint16_t)weight;
    return (vec)((low & 0xff) | high << 8);
}

/* Byte j is (first + j) % chunk. */
INLINE vec sawtooth(ptrdiff_t first, struct divisor chunk) {
    if ((chunk.value & (chunk.value - 1)) == 0)
        return ((vec){EACH_8(LANE_INDEX)} + (uint8_t)first) & (uint8_t)(chunk.value - 1);
    return (vec){EACH_8(LANE_INDEX)} + (uint8_t)first - staircase(first, chunk, chunk.value);
}
