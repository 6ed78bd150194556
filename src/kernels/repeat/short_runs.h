/* Repeat when runs are short and their lengths cannot be predicted. Each chunk is tiled across a
 * vector and stored a fixed number of times, with no branch on its count. The output then advances
 * by the true length, and the next run overwrites the excess. */
#pragma once

#include "kernels/repeat/job.h"

typedef uint64_t small_store __attribute__((vector_size(16)));

struct tiler {
    vec indices;
    ptrdiff_t gap;
    ptrdiff_t advance; /* the bytes of whole chunks in a tile */
};

INLINE struct tiler tiler_for(ptrdiff_t chunk) {
    if (!VEC_SHUFFLES)
        return (struct tiler){.advance = chunk};
    struct divisor divisor = divisor_of(chunk);
    return (struct tiler){sawtooth(0, divisor) % WINDOW_BYTES,
                          chunk > WINDOW_BYTES ? WINDOW_BYTES : 0,
                          quotient(VEC_BYTES, divisor) * chunk};
}

/* `size` is the chunk's as a constant, or 0 for any, which reads up to a whole vector. */
INLINE vec tile(const struct tiler *tiler, int size, const char *p) {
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
    default:
        return VEC_SHUFFLES ? shuffle_windows(load_windows(p, tiler->gap), tiler->indices)
                            : load(p);
    }
}

/* Writes a run of any length, and nothing at or past `end`. */
INLINE void write_run(char *out, ptrdiff_t bytes, vec pattern, ptrdiff_t advance, const char *end) {
    for (; bytes > 0 && end - out >= VEC_BYTES; bytes -= advance, out += advance)
        store(out, pattern);
    for (; bytes > 0; bytes -= advance, out += advance) {
        vec spilled = pattern;
        copy_short(out, (const char *)&spilled, bytes < advance ? bytes : advance);
    }
}

/* `stores` whole vectors, or for 0 a small store, which crosses fewer cache lines. */
INLINE void write_blindly(char *out, vec pattern, ptrdiff_t advance, int stores) {
    if (stores == 0)
        UNALIGNED(small_store, out) = (small_store){((vec_u64)pattern)[0], ((vec_u64)pattern)[1]};
    UNROLLED
    for (int k = 0; k < stores; k++)
        store(out + k * advance, pattern);
}

enum { RUNS_PER_CHECK = 4 };

INLINE void write_short_runs(struct repeat_job job, struct tiler tiler, int size, int stores) {
    const ptrdiff_t chunk = size ? size : job.chunk, advance = size ? VEC_BYTES : tiler.advance;
    const ptrdiff_t reach = stores ? stores * advance : 16,
                    margin = RUNS_PER_CHECK * reach + VEC_BYTES;
    struct padded_end padded;
    if (size == 0)
        pad_end(&padded, &job);
    const char *p = job.source, *end = job.out + job.out_bytes;
    char *out = job.out;
    for (ptrdiff_t row = 0; row < job.rows; row++) {
        ptrdiff_t i = 0;
        while (i < job.n) {
            /* Blind writes are safe for a few runs, but for the rare one that is too long. */
            if (LIKELY(end - out >= margin &&
                       (size || padded.start - p >= RUNS_PER_CHECK * chunk))) {
                UNROLLED
                for (int k = 0; k < RUNS_PER_CHECK; k++) {
                    ptrdiff_t bytes = count_at(&job, i) * chunk;
                    if (UNLIKELY(bytes > reach))
                        goto carefully;
                    write_blindly(out, tile(&tiler, size, p), advance, stores);
                    out += bytes, p += chunk;
                    if (++i == job.n)
                        break;
                }
                continue;
            }
        carefully:;
            ptrdiff_t bytes = count_at(&job, i) * chunk;
            write_run(out, bytes, tile(&tiler, size, size ? p : readable(&padded, p)), advance,
                      end);
            out += bytes, p += chunk, i++;
        }
    }
}

INLINE void write_sized_runs(const struct repeat_job *job, int size, ptrdiff_t usual_longest) {
    struct tiler tiler = size ? (struct tiler){.advance = VEC_BYTES} : tiler_for(job->chunk);
    if (VEC_BYTES > 16 && usual_longest <= 16 && job->chunk <= 16)
        write_short_runs(*job, tiler, size, 0);
    else if (usual_longest <= tiler.advance)
        write_short_runs(*job, tiler, size, 1);
    else if (usual_longest <= 2 * tiler.advance)
        write_short_runs(*job, tiler, size, 2);
    else
        write_short_runs(*job, tiler, size, 4);
}

/* Needs chunk <= VEC_BYTES. */
static void repeat_short_runs(const struct repeat_job *job, ptrdiff_t usual_longest) {
    switch (job->chunk) {
    case 1:
        write_sized_runs(job, 1, usual_longest);
        break;
    case 2:
        write_sized_runs(job, 2, usual_longest);
        break;
    case 4:
        write_sized_runs(job, 4, usual_longest);
        break;
    case 8:
        write_sized_runs(job, 8, usual_longest);
        break;
    case 16:
        write_sized_runs(job, 16, usual_longest);
        break;
    default:
        write_sized_runs(job, 0, usual_longest);
    }
}
