/* Loads and stores of elements that are not adjacent. A load touches no byte outside the span from
 * its lowest element to its highest, and a store none but its elements'. */
#pragma once

#include "kernels/vec/vec.h"

/* With many lanes, a call costs little beside the work and saves much code. */
#define MANY_LANES (VEC_BYTES * 8 / LANE_BITS > 8)
#if MANY_LANES
#define PER_LANE OUTLINE
#else
#define PER_LANE INLINE
#endif

INLINE ptrdiff_t distance_of(ptrdiff_t step) {
    return step < 0 ? -step : step;
}

/* p + bytes, hidden from GCC, which would keep each lane's offset in a register and spill them. */
INLINE char *opaque_offset(const char *p, ptrdiff_t bytes) {
    char *next = (char *)p + bytes;
    __asm__("" : "+r"(next));
    return next;
}

/* The address of lane i, when *p is that of the last even lane. Lanes go in order. */
INLINE char *lane_address(char **p, int i, ptrdiff_t step) {
    if (i % 2 == 0 && i > 0)
        *p = __builtin_constant_p(step) ? *p + 2 * step : opaque_offset(*p, 2 * step);
    return *p + i % 2 * step;
}

INLINE void read_lanes(lane *lanes, int count, const char *first, ptrdiff_t step) {
    char *p = (char *)first;
    UNROLLED
    for (int i = 0; i < count; i++)
        lanes[i] = UNALIGNED(lane, lane_address(&p, i, step));
}
#define READ_LANE(i) lanes[i]

PER_LANE vec gather(const char *p, ptrdiff_t step) {
#if VEC_X86 && VEC_SHUFFLES
    /* GCC's own sequence takes up to twice the instructions that chains of inserts do, and loads
     * out of order, which misleads the hardware's prefetcher. */
    typedef lane chain __attribute__((vector_size(16)));
    enum { CHAIN_LANES = 16 / LANE_BYTES };
    __m128i chains[VEC_BYTES / 16];
    char *at = (char *)p;
    UNROLLED
    for (int c = 0; c < VEC_BYTES / 16; c++) {
        chain v = {0};
        UNROLLED
        for (int i = 0; i < CHAIN_LANES; i++) {
            v[i] = UNALIGNED(lane, lane_address(&at, c * CHAIN_LANES + i, step));
            __asm__ volatile("" : "+x"(v));
        }
        chains[c] = (__m128i)v;
    }
    return join_cells(chains);
#else
    lane lanes[LANES];
    read_lanes(lanes, LANES, p, step);
    return (vec){EACH_LANE(READ_LANE)};
#endif
}

PER_LANE void scatter(char *p, ptrdiff_t step, vec v) {
    UNROLLED
    for (int i = 0; i < LANES; i++)
        UNALIGNED(lane, lane_address(&p, i, step)) = v[i];
}

/* At small steps it is faster to pick: to load every byte, in pieces of a window, and shuffle. */
#define WINDOW_LANES (WINDOW_BYTES / LANE_BYTES)
enum { MAX_PIECES = WINDOW_LANES * 3 / 4 < 12 ? WINDOW_LANES * 3 / 4 : 12 };

/* The bytes from the start of a window's lowest element to the end of its highest. */
INLINE ptrdiff_t window_span(ptrdiff_t step) {
    return (WINDOW_LANES - 1) * distance_of(step) + LANE_BYTES;
}

/* 0 if the step does not suit picking. */
INLINE int pieces_for(ptrdiff_t step) {
    ptrdiff_t distance = distance_of(step);
    if (!VEC_SHUFFLES || distance < LANE_BYTES || distance > MAX_PIECES * LANE_BYTES)
        return 0;
    return (int)((size_t)(window_span(step) + WINDOW_BYTES - 1) / WINDOW_BYTES);
}

/* From the first element. The last piece overlaps the one before, so as to end with the span. */
INLINE ptrdiff_t piece_offset(ptrdiff_t step, ptrdiff_t piece) {
    ptrdiff_t span = window_span(step), offset = piece * WINDOW_BYTES;
    return (step < 0 ? LANE_BYTES - span : 0) +
           (offset < span - WINDOW_BYTES ? offset : span - WINDOW_BYTES);
}

INLINE vec_u16 index_in_window(vec_u16 position) {
    return (position | (vec_u16)(position >= WINDOW_BYTES)) & 0xff;
}

/* Where each byte of a window's elements lies, from `offset`. That can pass 255, so even and odd
 * bytes are worked out apart, in 16 bits. */
INLINE vec_u16 even_positions(ptrdiff_t step, ptrdiff_t offset) {
    vec_u16 byte = (vec_u16){EACH_16(LANE_INDEX)} * 2 % WINDOW_BYTES;
    return byte / (uint16_t)LANE_BYTES * (uint16_t)step + byte % (uint16_t)LANE_BYTES -
           (uint16_t)offset;
}

INLINE vec_u16 odd_positions(vec_u16 even, ptrdiff_t step) {
    return even + (uint16_t)(LANE_BYTES == 1 ? step : 1);
}

INLINE vec_u8 piece_indices(ptrdiff_t step, ptrdiff_t offset) {
    vec_u16 even = even_positions(step, offset);
    return (vec_u8)(index_in_window(even) | index_in_window(odd_positions(even, step)) << 8);
}

#if VEC_MASKS
/* For a constant step of two or three elements, if another element follows the vector's. The pieces
 * can then lie end to end, so that none crosses a line unless the first does. */
INLINE vec pick_with_room(const char *p, ptrdiff_t step) {
    vec_u8 first = (vec_u8)load_once(p);
    keep_memory_order();
    vec_u16 even = even_positions(step, 0);
    vec_u8 v = shuffle_two_windows(first, (vec_u8)load(p + VEC_BYTES),
                                   (vec_u8)(even | odd_positions(even, step) << 8));
    if (step > 2 * LANE_BYTES)
        v = merge_windows(v, (vec_u8)load(p + 2 * (ptrdiff_t)VEC_BYTES),
                          piece_indices(step, 2 * (ptrdiff_t)VEC_BYTES));
    return (vec)v;
}
#endif

/* For a constant step that suits picking. With `one_window`, only the first window's elements. */
INLINE vec pick_at_step(const char *p, ptrdiff_t step, bool one_window) {
    int pieces = pieces_for(step);
    vec_u8 v = {0};
    int k = 0;
#if VEC_MASKS
    if (pieces >= 2) { /* one shuffle takes two pieces */
        vec_u8 low = piece_indices(step, piece_offset(step, 0)),
               high = piece_indices(step, piece_offset(step, 1));
        vec_u8 first = (vec_u8)load_once(p + piece_offset(step, 0));
        keep_memory_order();
        v = shuffle_two_windows(first, (vec_u8)load(p + piece_offset(step, 1)),
                                low & ((high + WINDOW_BYTES) | (vec_u8)(low < WINDOW_BYTES)));
        k = 2;
    }
#endif
    UNROLLED
    for (; k < pieces; k++) {
        ptrdiff_t offset = piece_offset(step, k);
        vec_u8 windows = one_window ? load_repeated(p + offset, WINDOW_BYTES)
                                    : load_windows(p + offset, WINDOW_LANES * step);
        vec_u8 indices = piece_indices(step, offset);
        v = k == 0 ? shuffle_windows(windows, indices) : merge_windows(v, windows, indices);
    }
    return (vec)v;
}

/* For a step that is a constant. */
INLINE vec load_at_step(const char *p, ptrdiff_t step) {
    if (step == LANE_BYTES)
        return load(p);
#if ISA_IS(avx2) && LANE_BITS == 32
    if (step == 2 * LANE_BYTES) { /* half the instructions of picking */
        real pairs = ISA(shuffle_ps)((real)load(p), (real)load(p + VEC_BYTES - LANE_BYTES), 0xd8);
        return (vec)ISA(permute4x64_epi64)((isa_int)pairs, 0xd8);
    }
#endif
    return pieces_for(step) ? pick_at_step(p, step, false) : gather(p, step);
}

/* The same, for halves that are about to be widened. On AVX2, picking each window apart is cheaper
 * than splitting the vector later. */
INLINE vec load_to_widen(const char *p, ptrdiff_t step) {
#if LANE_IS_HALF && ISA_IS(avx2)
    if (pieces_for(step))
        return join_cells(
            (__m128i[]){half_of(pick_at_step(p, step, true), 0),
                        half_of(pick_at_step(p + WINDOW_LANES * step, step, true), 0)});
#endif
    return load_at_step(p, step);
}
