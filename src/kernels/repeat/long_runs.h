/* Repeat when runs span several vectors. Every store is aligned and made once: where runs meet
 * inside a vector, they are blended in a register. */
#pragma once

#include "kernels/repeat/job.h"

/* Output byte p is byte p % chunk of its chunk, whichever run it is in. */
struct phases {
    char table[2 * VEC_BYTES]; /* j % chunk */
    ptrdiff_t chunk, step;
};

struct line {
    char *start;      /* aligned, so at first it may lie before the output */
    ptrdiff_t filled; /* bytes of `pending` that are final */
    ptrdiff_t phase;
    vec pending, indices;
};

INLINE void next_line(struct line *line, const struct phases *phases, bool steady) {
    line->start += VEC_BYTES;
    line->filled -= VEC_BYTES;
    if (steady)
        return;
    line->phase += phases->step;
    line->phase -= line->phase >= phases->chunk ? phases->chunk : 0;
    line->indices = load(phases->table + line->phase);
}

/* Stores the bytes of v from `from` to `to`, less than a whole vector. */
OUTLINE void store_between(char *line, vec v, ptrdiff_t from, ptrdiff_t to) {
    if (to > from)
        copy_short(line + from, (const char *)&v + from, to - from);
}

INLINE void append_run(struct line *line, const struct phases *phases, vec window, ptrdiff_t bytes,
                       const char *out, bool steady, bool streaming) {
    vec pattern = shuffle_windows(window, line->indices);
    mask done = (mask)((ivec){EACH_8(LANE_INDEX)} < (int8_t)line->filled);
    line->pending = blend(done, line->pending, pattern);
    line->filled += bytes;
    if (line->filled < VEC_BYTES)
        return;
    if (UNLIKELY(line->start < out))
        store_between(line->start, line->pending, out - line->start, VEC_BYTES);
    else
        store_aligned(line->start, line->pending, streaming);
    for (;;) {
        next_line(line, phases, steady);
        pattern = steady ? pattern : shuffle_windows(window, line->indices);
        if (line->filled < VEC_BYTES)
            break;
        store_aligned(line->start, pattern, streaming);
    }
    line->pending = pattern;
}

INLINE vec load_window(const char *p) {
    return WINDOW_BYTES < VEC_BYTES ? load_repeated(p, WINDOW_BYTES) : load(p);
}

/* `steady` says that the chunk divides a vector, so that the phase never changes. */
INLINE void write_long_runs(struct repeat_job job, const struct phases *phases, bool steady,
                            bool streaming) {
    struct padded_end end;
    pad_end(&end, &job);
    ptrdiff_t skew = (ptrdiff_t)((uintptr_t)job.out % VEC_BYTES);
    struct line line = {.start = job.out - skew, .filled = skew};
    line.phase = phases->table[skew] ? job.chunk - phases->table[skew] : 0;
    line.indices = load(phases->table + line.phase);
    const char *p = job.source;
    for (ptrdiff_t row = 0; row < job.rows; row++)
        for (ptrdiff_t i = 0; i < job.n; i++, p += job.chunk)
            append_run(&line, phases, load_window(readable(&end, p)), count_at(&job, i) * job.chunk,
                       job.out, steady, streaming);
    store_between(line.start, line.pending, line.start < job.out ? skew : 0, line.filled);
}

/* Needs chunk <= WINDOW_BYTES. */
static void repeat_long_runs(const struct repeat_job *job) {
    struct divisor chunk = divisor_of(job->chunk);
    struct phases phases = {.chunk = job->chunk};
    phases.step = VEC_BYTES - quotient(VEC_BYTES, chunk) * job->chunk;
    store(phases.table, sawtooth(0, chunk));
    store(phases.table + VEC_BYTES, sawtooth(VEC_BYTES, chunk));
    if (phases.step == 0 && job->streaming)
        write_long_runs(*job, &phases, true, true);
    else if (phases.step == 0)
        write_long_runs(*job, &phases, true, false);
    else
        write_long_runs(*job, &phases, false, job->streaming);
}
