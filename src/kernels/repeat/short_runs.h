/* Repeat when runs are short and their lengths cannot be predicted. Each chunk is tiled across a
 * fixed number of bytes, the reach, with no branch on its count. The output then advances by the
 * true length, and the next run overwrites the excess. */
#pragma once

#include "kernels/repeat/job.h"

enum { MAX_TILES = 4, PREFETCH_BYTES = 1024 };

/* A `size` is a constant: the chunk's bytes, or one of these, which read up to a whole vector. A
 * copied tile holds just one chunk. */
enum { SHUFFLED = -1, COPIED = -2 };

struct tiler {
    vec indices[MAX_TILES];
    ptrdiff_t advance; /* the bytes of whole chunks in a tile */
};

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

/* Writes a run of any length, and nothing at or past `end`. */
INLINE void write_run(char *out, ptrdiff_t bytes, vec pattern, ptrdiff_t advance, const char *end) {
    for (; bytes > 0 && end - out >= VEC_BYTES; bytes -= advance, out += advance)
        store(out, pattern);
    for (; bytes > 0; bytes -= advance, out += advance)
        store_between(out, pattern, 0, bytes < advance ? bytes : advance);
}

/* Narrow stores cross fewer cache lines. */
INLINE void write_blindly(char *out, const struct tiler *tiler, int size, const char *p,
                          int reach) {
    if (reach == 8 && size == 1) {
        UNALIGNED(uint64_t, out) = (uint8_t)*p * (UINT64_MAX / UINT8_MAX);
    } else if (reach < VEC_BYTES) {
        vec pattern = tile(tiler, size, p, 0);
        __builtin_memcpy(out, &pattern, (size_t)reach);
    }
    vec tiles[MAX_TILES];
    UNROLLED
    for (int k = 0; k < reach / VEC_BYTES; k++)
        tiles[k] = tile(tiler, size, p, k);
    UNROLLED
    for (int k = 0; k < reach / VEC_BYTES; k++)
        store(out + k * (size == COPIED ? tiler->advance : VEC_BYTES), tiles[k]);
    if (reach >= VEC_BYTES)
        __builtin_prefetch(out + PREFETCH_BYTES);
}

INLINE ptrdiff_t least(ptrdiff_t a, ptrdiff_t b) {
    return a < b ? a : b;
}

INLINE void write_short_runs(struct repeat_job job, struct tiler tiler, int size, int reach) {
    const ptrdiff_t chunk = size > 0 ? size : job.chunk;
    const ptrdiff_t longest = size == COPIED ? reach / VEC_BYTES * chunk : reach;
    struct padded_end padded;
    if (size < 0)
        pad_end(&padded, &job);
    const char *p = job.source, *end = job.out + job.out_bytes;
    char *out = job.out;
    for (ptrdiff_t row = 0; row < job.rows; row++) {
        for (ptrdiff_t i = 0; i < job.n; i++, p += chunk) {
            /* So many runs are safe from both ends. One that is too long stops them early. */
            ptrdiff_t safe = least(job.n - i, (ptrdiff_t)((size_t)(end - out) / (size_t)reach));
            ptrdiff_t stop = i + (size > 0 ? safe : least(safe, (padded.start - p) / VEC_BYTES));
            UNROLLED_BY(4)
            for (; i < stop; i++, p += chunk) {
                ptrdiff_t bytes = count_at(&job, i) * chunk;
                if (UNLIKELY(bytes > longest))
                    break;
                write_blindly(out, &tiler, size, p, reach);
                out += bytes;
            }
            if (i == job.n)
                break;
            ptrdiff_t bytes = count_at(&job, i) * chunk;
            write_run(out, bytes, tile(&tiler, size, size > 0 ? p : readable(&padded, p), 0),
                      tiler.advance, end);
            out += bytes;
        }
    }
}

INLINE void write_sized_runs(const struct repeat_job *job, int size, ptrdiff_t usual_longest) {
    struct tiler tiler = {.advance = size == COPIED ? job->chunk : VEC_BYTES};
    if (size == SHUFFLED) {
        struct divisor chunk = divisor_of(job->chunk);
        tiler.advance -= modulo(VEC_BYTES, chunk);
        UNROLLED
        for (ptrdiff_t k = 0; k < MAX_TILES; k++)
            tiler.indices[k] = sawtooth(k * VEC_BYTES, chunk);
    }
    ptrdiff_t per_tile = size == COPIED ? job->chunk : VEC_BYTES;
    if (size > 0 && size <= 4 && usual_longest <= 8)
        write_short_runs(*job, tiler, size, 8);
    else if (VEC_BYTES > 16 && size != COPIED && usual_longest <= 16)
        write_short_runs(*job, tiler, size, 16);
    else if (usual_longest <= per_tile)
        write_short_runs(*job, tiler, size, VEC_BYTES);
    else if (usual_longest <= 2 * per_tile)
        write_short_runs(*job, tiler, size, 2 * VEC_BYTES);
    else if (size == SHUFFLED && usual_longest <= 3 * per_tile)
        write_short_runs(*job, tiler, size, 3 * VEC_BYTES);
    else
        write_short_runs(*job, tiler, size, MAX_TILES * VEC_BYTES);
}

/* Needs chunk <= VEC_BYTES. */
static void repeat_short_runs(const struct repeat_job *job, ptrdiff_t usual_longest) {
    if (job->chunk == 1)
        write_sized_runs(job, 1, usual_longest);
    else if (job->chunk == 2)
        write_sized_runs(job, 2, usual_longest);
    else if (job->chunk == 4)
        write_sized_runs(job, 4, usual_longest);
    else if (job->chunk == 8)
        write_sized_runs(job, 8, usual_longest);
    else if (job->chunk == 16)
        write_sized_runs(job, 16, usual_longest);
    else if (VEC_SHUFFLES && job->chunk <= WINDOW_BYTES)
        write_sized_runs(job, SHUFFLED, usual_longest);
    else
        write_sized_runs(job, COPIED, usual_longest);
}
