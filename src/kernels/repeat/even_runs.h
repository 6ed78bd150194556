/* Repeat of plain elements by one count, when a run is a few vectors. Each run takes a fixed
 * number of aligned stores, and the first is blended with the run before. */
#pragma once

#include "kernels/repeat/tiles.h"

enum { MIN_EVEN_STORES = 3, MAX_EVEN_STORES = 8 };

/* The most aligned vectors that end inside one run. */
INLINE ptrdiff_t even_stores(const char *out, ptrdiff_t run) {
    size_t places = (uintptr_t)out | (size_t)run | VEC_BYTES;
    return (run + VEC_BYTES - (ptrdiff_t)(places & -places)) / VEC_BYTES;
}

/* Needs four runs. The first and the last two are written exactly, and make room for any excess. */
INLINE void write_even_runs(const struct repeat_job *job, ptrdiff_t run, int size, int stores) {
    static const int8_t ramp[2 * VEC_BYTES] = {[0 ... VEC_BYTES - 1] = -1};
    const char *p = job->source, *last = p + job->source_bytes - 2 * (ptrdiff_t)size;
    char *out = job->out;
    write_exactly(out, NULL, size, p, run);
    vec before = tile(NULL, size, p, 0);
    for (p += size, out += run; p < last; p += size, out += run) {
        ptrdiff_t skew = (ptrdiff_t)((uintptr_t)out % VEC_BYTES);
        vec now = tile(NULL, size, p, 0);
        store(out - skew, blend((mask)load((const char *)ramp + VEC_BYTES - skew), before, now));
        UNROLLED
        for (ptrdiff_t k = 1; k < stores; k++)
            store(out - skew + k * VEC_BYTES, now);
        before = now;
    }
    store(out - VEC_BYTES, before);
    write_exactly(out, NULL, size, p, run);
    write_exactly(out + run, NULL, size, p + size, run);
}

INLINE void write_sized_even_runs(const struct repeat_job *job, ptrdiff_t run, int size) {
    ptrdiff_t stores = even_stores(job->out, run);
    UNROLLED
    for (int k = MIN_EVEN_STORES; k <= MAX_EVEN_STORES; k++)
        if (stores == k)
            write_even_runs(job, run, size, k);
}

INLINE bool suits_even_runs(const struct repeat_job *job, ptrdiff_t run) {
    bool plain = job->chunk <= 16 && (job->chunk & (job->chunk - 1)) == 0;
    return job->count_step == 0 && plain && ((uintptr_t)job->out & (size_t)(job->chunk - 1)) == 0 &&
           job->n >= 4 && run > (MIN_EVEN_STORES - 1) * (ptrdiff_t)VEC_BYTES &&
           even_stores(job->out, run) <= MAX_EVEN_STORES && !job->streaming;
}

static void repeat_even_runs(const struct repeat_job *job, ptrdiff_t run) {
    UNROLLED
    for (int shift = 0; shift <= 4; shift++)
        if (job->chunk == 1 << shift)
            write_sized_even_runs(job, run, 1 << shift);
}
