/* Writes one run, as a chunk tiled across vectors. */
#pragma once

#include "kernels/repeat/job.h"

enum { MAX_TILES = 4 };

/* A `size` is a constant: the chunk's bytes, or one of these, which read up to a whole vector. A
 * copied tile holds just one chunk. */
enum { SHUFFLED = -1, COPIED = -2 };

struct tiler {
    vec indices[MAX_TILES];
    ptrdiff_t chunk, advance; /* the latter is the bytes of whole chunks in a tile */
    ptrdiff_t prefetch_bytes;
};

INLINE void prepare_tiler(struct tiler *tiler, int size, ptrdiff_t chunk) {
    tiler->chunk = chunk;
    tiler->advance = size == COPIED ? chunk : VEC_BYTES;
    if (size == SHUFFLED) {
        struct divisor divisor = divisor_of(chunk);
        tiler->advance -= modulo(VEC_BYTES, divisor);
        UNROLLED
        for (ptrdiff_t k = 0; k < MAX_TILES; k++)
            tiler->indices[k] = sawtooth(k * VEC_BYTES, divisor);
    }
}

INLINE ptrdiff_t advance_of(const struct tiler *tiler, int size) {
    return size > 0 ? VEC_BYTES : tiler->advance;
}

/* The k-th vector of a run. */
INLINE vec tile(const struct tiler *tiler, int size, const char *p, int k) {
    switch (size) {
    case 1:
        return load_splat(p);
    case 2:
        return (vec)((vec_u16){0} + UNALIGNED(uint16_t, p));
    case 4:
        return (vec)((vec_u32){0} + UNALIGNED(uint32_t, p));
    case 8:
        return (vec)((vec_u64){0} + UNALIGNED(uint64_t, p));
    case 16:
        return load_repeated(p, 16);
    case SHUFFLED:
        return shuffle_windows(load_window(p), tiler->indices[k]);
    default:
        return load(p);
    }
}

/* Writes a run of any length, and nothing after it. */
INLINE void write_exactly(char *out, const struct tiler *tiler, int size, const char *p,
                          ptrdiff_t bytes) {
    vec pattern = tile(tiler, size, p, 0);
    ROLLED
    for (; bytes >= VEC_BYTES; bytes -= advance_of(tiler, size), out += advance_of(tiler, size))
        store(out, pattern);
    if (size > 0 && bytes > 0)
        store_short(out, bytes, pattern); /* any order of its lanes will do */
    for (; size < 0 && bytes > 0; bytes -= advance_of(tiler, size), out += advance_of(tiler, size))
        store_between(out, pattern, 0, least(bytes, advance_of(tiler, size)));
}

/* Writes a run that is not empty, and less than a vector after it. */
INLINE void write_generously(char *out, const struct tiler *tiler, int size, const char *p,
                             ptrdiff_t bytes) {
    vec pattern = tile(tiler, size, p, 0);
    ROLLED
    for (const char *end = out + bytes; out < end; out += advance_of(tiler, size))
        store(out, pattern);
}

/* Writes `reach` bytes, whatever the run's length. Narrow stores cross fewer cache lines. */
INLINE void write_blindly(char *out, const struct tiler *tiler, int size, const char *p,
                          int reach) {
    if (reach == 8 && size == 1) {
        UNALIGNED(uint64_t, out) = (uint8_t)*p * (UINT64_MAX / UINT8_MAX);
        return;
    }
    vec tiles[MAX_TILES];
    UNROLLED
    for (int k = 0; k * VEC_BYTES < reach; k++)
        tiles[k] = tile(tiler, size, p, k);
    UNROLLED
    for (ptrdiff_t k = 0; k < reach / VEC_BYTES; k++)
        store(out + k * (size == COPIED ? tiler->advance : VEC_BYTES), tiles[k]);
    if (reach % VEC_BYTES)
        __builtin_memcpy(out + (reach & -VEC_BYTES), &tiles[reach / VEC_BYTES],
                         (size_t)reach % VEC_BYTES);
    if (reach >= VEC_BYTES && tiler->prefetch_bytes)
        __builtin_prefetch(out + tiler->prefetch_bytes);
}
