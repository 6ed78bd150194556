/* Loads and stores of less than a vector, and of elements that are not adjacent. None of them
 * touches a byte outside the span from its lowest element to its highest. */
#pragma once

#include "kernels/vec/vec.h"

#if VEC_MASKS
INLINE vec load_short(const char *p, ptrdiff_t size) {
    return load_masked(p, size, load_splat(p));
}

INLINE void store_short(char *p, ptrdiff_t size, vec v) {
    store_masked(p, size, v);
}
#else
/* Loads 0 < size < VEC_BYTES bytes. Spare lanes repeat elements, so an op raises no flag in them
 * that it would not raise anyway. Only store_short knows the order of the lanes: here, a piece
 * from each end. */
INLINE vec load_short(const char *p, ptrdiff_t size) {
    const char *end = p + size;
    if (VEC_BYTES > 16 && size >= 16)
        return (vec)load_windows(p, size - 16);
#define BOTH_ENDS(i) ((i) % 2 ? back : front)
    if (LANE_BYTES == 8 || size >= 8) {
        uint64_t front = UNALIGNED(uint64_t, p), back = UNALIGNED(uint64_t, end - 8);
        return (vec)(vec_u64){EACH_64(BOTH_ENDS)};
    }
    if (LANE_BYTES == 4 || size >= 4) {
        uint64_t back = UNALIGNED(uint32_t, end - 4);
        return (vec)((vec_u64){0} + (UNALIGNED(uint32_t, p) | back << 32));
    }
    if (LANE_BYTES == 2 || size >= 2) {
        uint32_t back = UNALIGNED(uint16_t, end - 2);
        return (vec)((vec_u32){0} + (UNALIGNED(uint16_t, p) | back << 16));
    }
    return load_splat(p);
}

INLINE void store_short(char *p, ptrdiff_t size, vec v) {
    typedef uint64_t window __attribute__((vector_size(16)));
    char *end = p + size;
    vec_u64 words = (vec_u64)v;
    if (VEC_BYTES > 16 && size >= 16) {
        UNALIGNED(window, p) = (window){words[0], words[1]};
        UNALIGNED(window, end - 16) = (window){words[VEC_BYTES / 8 - 2], words[VEC_BYTES / 8 - 1]};
    } else if (LANE_BYTES == 8 || size >= 8) {
        UNALIGNED(uint64_t, p) = words[0];
        UNALIGNED(uint64_t, end - 8) = words[1];
    } else if (LANE_BYTES == 4 || size >= 4) {
        UNALIGNED(uint32_t, p) = ((vec_u32)v)[0];
        UNALIGNED(uint32_t, end - 4) = ((vec_u32)v)[1];
    } else if (LANE_BYTES == 2 || size >= 2) {
        UNALIGNED(uint16_t, p) = ((vec_u16)v)[0];
        UNALIGNED(uint16_t, end - 2) = ((vec_u16)v)[1];
    } else {
        UNALIGNED(ulane, p) = first_lane(v);
    }
}
#endif

/* With many lanes, a call costs little beside the work and saves much code. */
#if VEC_BYTES * 8 / LANE_BITS > 8
#define PER_LANE OUTLINE
#else
#define PER_LANE INLINE
#endif

PER_LANE vec gather(const char *p, ptrdiff_t step) {
#define STRIDED_LANE(i) UNALIGNED(lane, p + (i)*step)
    return (vec){EACH_LANE(STRIDED_LANE)};
}

PER_LANE void scatter(char *p, ptrdiff_t step, vec v) {
    UNROLLED for (int i = 0; i < LANES; i++) UNALIGNED(lane, p + i * step) = v[i];
}

/* At small steps it is faster to load every byte, a window at a time, and shuffle. */
#define WINDOW_LANES (WINDOW_BYTES / LANE_BYTES)
enum { MAX_PIECES = WINDOW_LANES * 3 / 4 < 12 ? WINDOW_LANES * 3 / 4 : 12 };

struct picker {
    int pieces;       /* loads for one vector; 0 if the step does not suit */
    ptrdiff_t lowest; /* where the first load starts, from the first element */
    ptrdiff_t last;   /* and the last, which overlaps the one before so as to end with the span */
    ptrdiff_t gap;    /* from one window's elements to the next's */
    vec_u8 indices[MAX_PIECES];
};

INLINE vec_u16 index_in_window(vec_u16 position, ptrdiff_t start) {
    vec_u16 index = position - (uint16_t)start;
    return (index | (vec_u16)(index >= WINDOW_BYTES)) & 0xff;
}

INLINE int pieces_for(ptrdiff_t step) {
    ptrdiff_t distance = step < 0 ? -step : step;
    if (!VEC_SHUFFLES || distance < LANE_BYTES || distance > MAX_PIECES * LANE_BYTES)
        return 0;
    return (int)(((WINDOW_LANES - 1) * distance + LANE_BYTES + WINDOW_BYTES - 1) / WINDOW_BYTES);
}

OUTLINE void prepare_picker(struct picker *picker, ptrdiff_t step) {
    picker->pieces = pieces_for(step);
    if (picker->pieces == 0)
        return;
    ptrdiff_t reach = (WINDOW_LANES - 1) * (step < 0 ? -step : step);
    picker->lowest = step < 0 ? -reach : 0;
    picker->last = picker->lowest + reach + LANE_BYTES - WINDOW_BYTES;
    picker->gap = WINDOW_LANES * step;
    /* Positions can pass 255, so even and odd bytes are worked out apart, in 16 bits. */
    vec_u16 byte = (vec_u16){EACH_16(LANE_INDEX)} * 2 % WINDOW_BYTES;
    vec_u16 even = byte / (uint16_t)LANE_BYTES * (uint16_t)step + byte % (uint16_t)LANE_BYTES;
    vec_u16 odd = even + (uint16_t)(LANE_BYTES == 1 ? step : 1);
    ROLLED for (ptrdiff_t k = 0; k < picker->pieces; k++) {
        ptrdiff_t start = k + 1 < picker->pieces ? picker->lowest + k * WINDOW_BYTES : picker->last;
        picker->indices[k] =
            (vec_u8)(index_in_window(even, start) | index_in_window(odd, start) << 8);
    }
}

/* `pieces` is the picker's own, as a constant where the caller can make it one. */
INLINE vec pick(const struct picker *picker, int pieces, const char *p) {
    vec_u8 v =
        shuffle_windows(load_windows(p + picker->last, picker->gap), picker->indices[pieces - 1]);
    for (ptrdiff_t k = 0; k < pieces - 1; k++)
        v = merge_windows(v, load_windows(p + picker->lowest + k * WINDOW_BYTES, picker->gap),
                          picker->indices[k]);
    return (vec)v;
}
