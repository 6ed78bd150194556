/* Repeat of chunks that fill a vector or more. */
#pragma once

#include "kernels/repeat/job.h"

/* The first and the last vector overlap the aligned ones between them. */
INLINE void copy_wide(char *to, const char *from, ptrdiff_t size) {
    ptrdiff_t last = size - VEC_BYTES;
    store(to, load(from));
    if (last > VEC_BYTES) {
        UNROLLED_TWICE
        for (ptrdiff_t at = VEC_BYTES - (ptrdiff_t)((uintptr_t)to % VEC_BYTES); at < last;
             at += VEC_BYTES)
            store(to + at, load(from + at));
    }
    store(to + last, load(from + last));
}

static void repeat_wide_chunks(const struct repeat_job *shared) {
    const struct repeat_job job = *shared;
    const char *p = job.source;
    char *out = job.out;
    for (ptrdiff_t row = 0; row < job.rows; row++)
        for (ptrdiff_t i = 0; i < job.n; i++, p += job.chunk)
            for (ptrdiff_t left = count_at(&job, i); left > 0; left--, out += job.chunk)
                copy_wide(out, p, job.chunk);
}
