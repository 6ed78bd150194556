/* Picking at a step that is known only at run time: the shuffles are worked out once for a call.
 * prepare_picker() does that, and load_strided() then loads a vector at any step. */
#pragma once

#include "kernels/vec/strided.h"

#if VEC_MASKS
/* A piece is two vectors, and costs as much as gathering six elements. Each byte comes from one
 * piece, so one vector of indices serves them all. */
enum { PIECE_BYTES = 2 * VEC_BYTES, PICKER_PIECES = LANES / 6 };

struct picker {
    ptrdiff_t pieces, first_offset, last_low, last_high; /* the last piece ends with the span */
    vec_u8 indices;
    uint64_t bytes_from[PICKER_PIECES]; /* the last piece's come first */
};

INLINE bool suits_picker(ptrdiff_t step) {
    return distance_of(step) >= LANE_BYTES &&
           distance_of(step) <= PICKER_PIECES * (ptrdiff_t)PIECE_BYTES / LANES;
}

OUTLINE void fill_picker(struct picker *picker, ptrdiff_t step) {
    ptrdiff_t span = window_span(step), first = step < 0 ? LANE_BYTES - span : 0;
    ptrdiff_t whole_pieces = (ptrdiff_t)((size_t)(span - 1) / PIECE_BYTES);
    picker->pieces = whole_pieces + 1;
    picker->first_offset = first;
    picker->last_low = first + (whole_pieces ? span - PIECE_BYTES : 0);
    picker->last_high = first + span - VEC_BYTES;
    vec_u16 even = even_positions(step, first), odd = odd_positions(even, step);
    vec_u8 vector = (vec_u8)(even / VEC_BYTES | odd / VEC_BYTES << 8);
    vec_u8 position = (vec_u8)((even & 0xff) | odd << 8);
    vec_u8 is_moved = (vec_u8)(vector >= (uint8_t)(whole_pieces ? 2 * whole_pieces : 1));
    picker->indices = position - (is_moved & (uint8_t)span);
    ROLLED
    for (ptrdiff_t k = 0; k <= whole_pieces && whole_pieces; k++)
        picker->bytes_from[k] = bytes_equal_to(vector >> 1, (uint8_t)(k ? k - 1 : whole_pieces));
}

/* For n elements. A picker with no pieces gathers instead. */
INLINE void prepare_picker(struct picker *picker, ptrdiff_t step, ptrdiff_t n) {
    __asm__("" : "=m"(*picker)); /* GCC cannot see that only filled pieces are read */
    picker->pieces = 0;
    if (step != LANE_BYTES && suits_picker(step) && n >= LANES)
        fill_picker(picker, step);
}

INLINE vec pick(const struct picker *picker, const char *p) {
    vec_u8 low = (vec_u8)load(p + picker->last_low), high = (vec_u8)load(p + picker->last_high);
    if (PICKER_PIECES == 1 || LIKELY(picker->pieces == 1))
        return (vec)shuffle_two_windows(low, high, picker->indices);
    vec_u8 v = replace_indices(picker->indices, picker->bytes_from[0], low, high);
    p += picker->first_offset;
    ptrdiff_t k = 1;
    ROLLED
    do
        v = replace_indices(v, picker->bytes_from[k], (vec_u8)load(p), (vec_u8)load(p + VEC_BYTES));
    while (p += PIECE_BYTES, PICKER_PIECES > 2 && ++k < picker->pieces);
    return (vec)v;
}

INLINE vec load_strided(const struct picker *picker, const char *p, ptrdiff_t step) {
    if (LIKELY(picker->pieces > 0))
        return pick(picker, p);
    return step == 0 ? load_splat(p) : gather(p, step);
}

/* The reverse of picking: a masked store for each vector that the elements span. With fewer than
 * six elements to a vector, storing each is as fast. */
enum {
    MAX_PLACED_STEP = VEC_BYTES / 6,
    PLACER_PIECES = (MAX_PLACED_STEP + LANE_BYTES - 1) / LANE_BYTES
};

struct placer {
    ptrdiff_t pieces, first_offset;
    vec_u8 indices[PLACER_PIECES];
    uint64_t bytes_to[PLACER_PIECES];
};

INLINE bool suits_placer(ptrdiff_t step) {
    return distance_of(step) <= MAX_PLACED_STEP;
}

/* The indices are a scatter of the bytes' own numbers. */
OUTLINE void fill_placer(struct placer *placer, ptrdiff_t step) {
    enum { GAP = 0xff };
    ptrdiff_t span = window_span(step);
    placer->pieces = (span + VEC_BYTES - 1) / VEC_BYTES;
    placer->first_offset = step < 0 ? LANE_BYTES - span : 0;
    UNROLLED
    for (int k = 0; k < PLACER_PIECES; k++)
        placer->indices[k] = (vec_u8){0} + GAP;
    scatter((char *)placer->indices - placer->first_offset, step,
            (vec)(vec_u8){EACH_8(LANE_INDEX)});
    ROLLED
    for (ptrdiff_t k = 0; k < placer->pieces; k++)
        placer->bytes_to[k] = ~bytes_equal_to(placer->indices[k], GAP);
}

INLINE void place(const struct placer *placer, char *p, vec v) {
    p += placer->first_offset;
    ROLLED
    for (ptrdiff_t k = 0; k < placer->pieces; k++)
        store_chosen(p + k * VEC_BYTES, placer->bytes_to[k],
                     shuffle_windows((vec_u8)v, placer->indices[k]));
}
#else
/* With four lanes, gathering is as fast. */
#define RUN_TIME_PICKS (VEC_SHUFFLES && MAX_PIECES >= 2)
enum { PICKER_PIECES = LANES / 5 > 2 ? LANES / 5 : 2 };

struct picker {
    ptrdiff_t pieces, offsets[PICKER_PIECES];
    vec_u8 indices[PICKER_PIECES];
};

OUTLINE void fill_picker(struct picker *picker, ptrdiff_t step) {
    ROLLED
    for (ptrdiff_t k = 0; k < picker->pieces; k++) {
        picker->offsets[k] = piece_offset(step, k);
        picker->indices[k] = piece_indices(step, picker->offsets[k]);
    }
}

/* Preparing a piece takes as long as picking saves, beside gathering, on this many elements. */
enum { ELEMENTS_PER_PIECE = MANY_LANES ? 32 : 80 };

/* For n elements. A picker with no pieces gathers instead. */
INLINE void prepare_picker(struct picker *picker, ptrdiff_t step, ptrdiff_t n) {
    int pieces = RUN_TIME_PICKS && step != LANE_BYTES ? pieces_for(step) : 0;
    bool pays = pieces <= PICKER_PIECES && n >= pieces * (ptrdiff_t)ELEMENTS_PER_PIECE;
    __asm__("" : "=m"(*picker)); /* GCC cannot see that only filled pieces are read */
    /* A second piece that repeats the first saves a branch. */
    picker->pieces = !pays ? 0 : pieces == 1 ? 2 : pieces;
    if (picker->pieces > 0)
        fill_picker(picker, step);
}

INLINE vec_u8 pick_piece(vec_u8 v, const struct picker *picker, ptrdiff_t k, const char *p,
                         ptrdiff_t step) {
    return merge_windows(v, load_windows(p + picker->offsets[k], WINDOW_LANES * step),
                         picker->indices[k]);
}

OUTLINE vec pick_many(const struct picker *picker, const char *p, ptrdiff_t step) {
    vec_u8 v = {0};
    UNROLLED
    for (ptrdiff_t k = 0; k < PICKER_PIECES; k++) {
        v = pick_piece(v, picker, k, p, step);
        if (k >= 2 && UNLIKELY(k + 1 == picker->pieces))
            break;
    }
    return (vec)v;
}

INLINE vec load_strided(const struct picker *picker, const char *p, ptrdiff_t step) {
    if (RUN_TIME_PICKS && LIKELY(picker->pieces == 2))
        return (vec)pick_piece(pick_piece((vec_u8){0}, picker, 0, p, step), picker, 1, p, step);
    if (RUN_TIME_PICKS && PICKER_PIECES > 2 && picker->pieces > 0)
        return pick_many(picker, p, step);
    return LANES > 4 && step == 0 ? load_splat(p) : gather(p, step);
}
#endif
