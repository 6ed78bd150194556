/* Repeat of elements, or of triples such as RGB, two to four times. These are the commonest calls.
 * Their shuffles are constants, so there is nothing to set up. */
#pragma once

#include "kernels/repeat/job.h"

/* All three are constants. A block is the least source that is whole chunks and whole vectors. */
struct spreading {
    ptrdiff_t chunk, count, block;
};

/* The source byte that output byte j copies. */
INLINE ptrdiff_t origin(struct spreading s, ptrdiff_t j) {
    return j / (s.chunk * s.count) * s.chunk + j % s.chunk;
}

/* Where a window must start to serve output byte j and those after it. */
INLINE ptrdiff_t window_for(struct spreading s, ptrdiff_t j) {
    bool last_copy = j / s.chunk % s.count == s.count - 1;
    return least(origin(s, last_copy ? j : j - j % s.chunk), s.block - WINDOW_BYTES);
}

/* The vector at byte j of what a block gives. It takes a second window only if it must. */
INLINE vec spread_at(struct spreading s, const char *p, ptrdiff_t j) {
    ptrdiff_t last = j + VEC_BYTES - 1, low = window_for(s, j), high = low;
    bool first_copy = last / s.chunk % s.count == 0;
    ptrdiff_t reached = origin(s, first_copy ? last : last - last % s.chunk + s.chunk - 1);
    if (WINDOW_BYTES < VEC_BYTES && reached >= low + WINDOW_BYTES)
        high = window_for(s, j + WINDOW_BYTES);
#define SPREAD_INDEX(i) (uint8_t)(origin(s, j + (i)) - ((i) < WINDOW_BYTES ? low : high))
    return shuffle_windows(high == low ? load_window(p + low) : load_windows(p + low, high - low),
                           (vec){EACH_8(SPREAD_INDEX)});
}

/* Up to this much output, unaligned stores cost less than working out shuffles for aligned ones. */
enum { UNALIGNED_SPREAD_BYTES = 64 * VEC_BYTES };

/* The first source offset after 0 whose run is aligned, or 0 if none is. */
INLINE ptrdiff_t aligned_origin(struct spreading s, const char *out) {
    return (uintptr_t)out % VEC_BYTES ? runs_to_align(out, s.chunk * s.count) * s.chunk : s.block;
}

/* The first and the last block overlap the others, whose results are aligned. */
INLINE bool spread_by(ptrdiff_t chunk, ptrdiff_t count, char *out, const char *source,
                      ptrdiff_t bytes) {
    const struct spreading s = {chunk, count, chunk % 3 ? VEC_BYTES : 3 * VEC_BYTES};
    ptrdiff_t next = aligned_origin(s, out), last = bytes - s.block;
    if (last < 0 || (next == 0 && bytes * count > UNALIGNED_SPREAD_BYTES))
        return false;
    next = next ? next : s.block;
    for (ptrdiff_t at = 0;; at = least(next, last), next += s.block) {
        UNROLLED
        for (ptrdiff_t j = 0; j < s.block * count; j += VEC_BYTES)
            store(out + at * count + j, spread_at(s, source + at, j));
        if (at == last)
            return true;
    }
}

INLINE bool spread_chunks(ptrdiff_t chunk, ptrdiff_t count, char *out, const char *source,
                          ptrdiff_t bytes) {
    return count == 2   ? spread_by(chunk, 2, out, source, bytes)
           : count == 3 ? spread_by(chunk, 3, out, source, bytes)
                        : spread_by(chunk, 4, out, source, bytes);
}

/* Returns false, and writes nothing, if this path does not suit. */
INLINE bool try_spread(ptrdiff_t chunk, ptrdiff_t count, char *out, const char *source,
                       ptrdiff_t bytes, const struct strategy *strategy) {
    if (count < 2 || count > 4)
        return false;
    size_t footprint = (size_t)bytes + (size_t)(bytes * count);
    if (repeat_fronts(strategy, footprint) > 1 || footprint >= strategy->streaming_bytes)
        return false;
#define SPREAD_CASE(size)                                                                          \
    case size:                                                                                     \
        return spread_chunks(size, count, out, source, bytes)
    switch (chunk) {
        SPREAD_CASE(1);
        SPREAD_CASE(2);
        SPREAD_CASE(3);
        SPREAD_CASE(4);
        SPREAD_CASE(8);
        SPREAD_CASE(12);
        SPREAD_CASE(16);
    default:
        return false;
    }
}
