/* Repeat when runs span several vectors. Every store is aligned: where runs meet
 * inside a vector, they are blended in a register. */
#pragma once

#include "kernels/repeat/job.h"

/* The aligned vector of the output that is being filled. Output byte p is byte p % chunk of its
 * chunk, whichever run it is in, so the indices do not depend on the counts. */
struct line {
    char *start;      /* at first it may lie before the output */
    ptrdiff_t filled; /* bytes of `pending` that are final */
    vec pending, indices, next_indices;
    vec two_lines, chunk; /* in every byte: 2 * VEC_BYTES % chunk, and chunk */
};

/* Constants that select a loop. */
struct long_run_shape {
    bool steady; /* the chunk divides a vector, so the indices never change */
    bool wide;   /* the chunk takes two windows */
    bool streaming;
};

INLINE void next_line(struct line *line, bool steady) {
    line->start += VEC_BYTES;
    line->filled -= VEC_BYTES;
    if (steady)
        return;
    vec ahead = line->indices + line->two_lines;
    line->indices = line->next_indices;
    line->next_indices = unsigned_min(ahead, ahead - line->chunk);
}

INLINE vec pattern_of(const struct line *line, vec low, vec high, bool wide) {
    vec pattern = shuffle_windows(low, line->indices);
    if (!wide)
        return pattern;
    return blend((ivec)line->indices < WINDOW_BYTES, pattern, shuffle_windows(high, line->indices));
}

enum { BLOCK_BYTES = 4 * VEC_BYTES };

/* Stores the pending vector over all the filled lines, and up to a block beyond them. */
INLINE void fill_blocks(struct line *line) {
    char *p = line->start;
    line->start += line->filled & -VEC_BYTES;
    line->filled &= VEC_BYTES - 1;
    ROLLED
    do {
        UNROLLED
        for (int at = 0; at < BLOCK_BYTES; at += VEC_BYTES)
            store(p + at, line->pending);
        p += BLOCK_BYTES;
    } while (p < line->start);
}

/* A run that ends by `limit` has a block of output after it. */
INLINE void append_run(struct line *line, const char *chunk, ptrdiff_t bytes, const char *out,
                       const char *limit, struct long_run_shape shape) {
    vec low = load_window(chunk), high = shape.wide ? load_window(chunk + WINDOW_BYTES) : low;
    mask done = (mask)((ivec){EACH_8(LANE_INDEX)} < (int8_t)line->filled);
    line->pending = blend(done, line->pending, pattern_of(line, low, high, shape.wide));
    line->filled += bytes;
    if (UNLIKELY(line->filled < VEC_BYTES))
        return;
    store_line(line->start, line->pending, out, shape.streaming);
    next_line(line, shape.steady);
    if (shape.steady && LIKELY(line->start + line->filled <= limit)) {
        line->pending = pattern_of(line, low, high, false);
        fill_blocks(line);
        return;
    }
    ROLLED
    while (line->filled >= VEC_BYTES) {
        store_aligned(line->start, pattern_of(line, low, high, shape.wide), shape.streaming);
        next_line(line, shape.steady);
        if (line->filled < VEC_BYTES)
            break;
        store_aligned(line->start, pattern_of(line, low, high, shape.wide), shape.streaming);
        next_line(line, shape.steady);
    }
    line->pending = pattern_of(line, low, high, shape.wide);
}

INLINE void write_long_runs(struct repeat_job job, struct line line, struct long_run_shape shape) {
    struct padded_end end;
    pad_end(&end, &job);
    const char *p = job.source, *limit = job.out + job.out_bytes - BLOCK_BYTES;
    /* Loading a shared count again after each run's stores slows the loop. */
    const ptrdiff_t first_run = count_at(&job, 0) * job.chunk;
    for (ptrdiff_t row = 0; row < job.rows; row++) {
        for (ptrdiff_t i = 0; i < job.n; i++, p += job.chunk) {
            ptrdiff_t bytes = job.count_step ? count_at(&job, i) * job.chunk : first_run;
            append_run(&line, readable(&end, p), bytes, job.out, limit, shape);
        }
    }
    store_between(line.start, line.pending, line.start < job.out ? job.out - line.start : 0,
                  line.filled);
}

/* Needs chunk <= VEC_BYTES. */
static void repeat_long_runs(const struct repeat_job *job) {
    struct divisor chunk = divisor_of(job->chunk);
    ptrdiff_t skew = (ptrdiff_t)((uintptr_t)job->out % VEC_BYTES);
    ptrdiff_t phase = job->chunk - modulo(skew, chunk);
    struct line line = {.start = job->out - skew,
                        .filled = skew,
                        .indices = sawtooth(phase, chunk),
                        .next_indices = sawtooth(phase + VEC_BYTES, chunk),
                        .two_lines = splat((uint8_t)modulo(2 * (ptrdiff_t)VEC_BYTES, chunk)),
                        .chunk = splat((uint8_t)job->chunk)};
    if (WINDOW_BYTES < VEC_BYTES && job->chunk > WINDOW_BYTES)
        write_long_runs(*job, line,
                        (struct long_run_shape){.wide = true, .streaming = job->streaming});
    else if (job->streaming)
        write_long_runs(*job, line, (struct long_run_shape){.streaming = true});
    else if (modulo(VEC_BYTES, chunk) == 0)
        write_long_runs(*job, line, (struct long_run_shape){.steady = true});
    else
        write_long_runs(*job, line, (struct long_run_shape){0});
}
