/* Picking at a step that is known only at run time: the shuffles are worked out once for a call.
 * prepare_picker() does that, and load_strided() then loads a vector at any step. */
#pragma once

#include "kernels/vec/strided.h"

#if VEC_MASKS
/* Each byte comes from one piece, so one vector of indices serves them all. A piece costs as much
 * as gathering four elements. */
enum { PICKER_PIECES = LANES / 4 - (LANES > 16) };

struct picker {
    ptrdiff_t pieces, first_offset, last_offset;
    vec_u8 indices;
    uint64_t bytes_from[PICKER_PIECES];
};

INLINE bool suits_picker(ptrdiff_t step) {
    return distance_of(step) >= LANE_BYTES && distance_of(step) <= PICKER_PIECES * LANE_BYTES;
}

OUTLINE void fill_picker(struct picker *picker, ptrdiff_t step) {
    ptrdiff_t span = window_span(step), pieces = (span + VEC_BYTES - 1) / VEC_BYTES;
    picker->pieces = pieces > 2 ? pieces : 2; /* a second that repeats the first saves a branch */
    picker->first_offset = step < 0 ? LANE_BYTES - span : 0;
    picker->last_offset = picker->first_offset + span - VEC_BYTES;
    vec_u16 even = even_positions(step, picker->first_offset), odd = odd_positions(even, step);
    vec_u8 piece = (vec_u8)(even / VEC_BYTES | odd / VEC_BYTES << 8);
    vec_u8 position = (vec_u8)((even & 0xff) | odd << 8),
           in_last = (vec_u8)(piece == (uint8_t)(picker->pieces - 1));
    /* The last piece overlaps the one before. Its indices are those of a second window. */
    picker->indices = position + (in_last & (uint8_t)(2 * (ptrdiff_t)VEC_BYTES - span));
    ROLLED
    for (ptrdiff_t k = 0; k < pieces - 1; k++)
        picker->bytes_from[k] = bytes_equal_to(piece, (uint8_t)k);
}

/* For n elements. A picker with no pieces gathers instead. */
INLINE void prepare_picker(struct picker *picker, ptrdiff_t step, ptrdiff_t n) {
    __asm__("" : "=m"(*picker)); /* GCC cannot see that only filled pieces are read */
    picker->pieces = 0;
    if (step != LANE_BYTES && suits_picker(step) && n >= LANES)
        fill_picker(picker, step);
}

INLINE vec pick(const struct picker *picker, const char *p) {
    vec_u8 last = (vec_u8)load(p + picker->last_offset);
    p += picker->first_offset;
    if (LIKELY(picker->pieces == 2))
        return (vec)shuffle_two_windows((vec_u8)load(p), last, picker->indices);
    vec_u8 v = shuffle_windows(last, picker->indices);
    ROLLED
    for (ptrdiff_t k = 0; k < picker->pieces - 1; k++)
        v = shuffle_into(v, picker->bytes_from[k], (vec_u8)load(p + k * VEC_BYTES),
                         picker->indices);
    return (vec)v;
}

INLINE vec load_strided(const struct picker *picker, const char *p, ptrdiff_t step) {
    if (LIKELY(picker->pieces > 0))
        return pick(picker, p);
    if (LIKELY(step == LANE_BYTES))
        return load(p);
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
    if (LANES > 4 && step == LANE_BYTES)
        return load(p);
    if (RUN_TIME_PICKS && PICKER_PIECES > 2 && picker->pieces > 0)
        return pick_many(picker, p, step);
    return LANES > 4 && step == 0 ? load_splat(p) : gather(p, step);
}
#endif
