/* Loads and stores of less than a vector, which touch no byte outside it. */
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
