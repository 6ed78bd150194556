/* Repeat of short rows; with a shared count, each chunk is a row. They all have the same counts, so
 * the shuffles that write a few rows, a period, are worked out once and then serve every other.
 * A period's source stays in registers, since loads between wide stores slow them. */
#pragma once

#include "kernels/repeat/exact_runs.h"

#if VEC_MASKS
enum { MAX_PERIOD_SOURCE = 2 * VEC_BYTES, MAX_PERIOD_BYTES = 64 * VEC_BYTES };

struct row_shape {
    ptrdiff_t rows;
    ptrdiff_t n, source_bytes, out_bytes; /* of each */
};

INLINE struct row_shape row_shape_of(const struct repeat_job *job, ptrdiff_t total) {
    if (job->count_step == 0)
        return (struct row_shape){job->n, 1, job->chunk, count_at(job, 0) * job->chunk};
    return (struct row_shape){job->rows, job->n, job->n * job->chunk, total * job->chunk};
}

INLINE bool fits_period(const struct repeat_job *job, struct row_shape row) {
    return job->chunk < VEC_BYTES && row.source_bytes <= MAX_PERIOD_SOURCE &&
           row.out_bytes <= MAX_PERIOD_BYTES;
}

/* Planning a run costs about as much as starting a period, so the best number is near the root. */
INLINE ptrdiff_t rows_in_period(struct row_shape row) {
    ptrdiff_t rows = 1;
    while (2 * rows * row.source_bytes <= VEC_BYTES &&
           2 * rows * row.out_bytes <= MAX_PERIOD_BYTES && 2 * rows * rows * row.n <= row.rows)
        rows *= 2;
    /* If most counts are zero, it takes more rows than that to fill a store. */
    while ((rows + 1) * row.source_bytes <= MAX_PERIOD_SOURCE &&
           (rows + 1) * row.out_bytes <= VEC_BYTES && 2 * rows * rows * row.n <= row.rows)
        rows++;
    return rows;
}

struct period {
    ptrdiff_t source_bytes, out_bytes;
    ptrdiff_t first_source_bytes, first_out_bytes; /* fewer, if that aligns all later periods */
    vec indices[MAX_PERIOD_BYTES / VEC_BYTES + 1];
};

/* The indices are the repeat of a source whose every byte is its own offset. */
INLINE void plan_period(struct period *period, const struct repeat_job *job, struct row_shape row) {
    const struct exact_writer writer =
        exact_writer_for(job->chunk, job->source + job->source_bytes);
    const ptrdiff_t rows = rows_in_period(row), chunk = job->chunk;
    char *out = (char *)period->indices;
    vec pattern = writer.indices;
    period->source_bytes = rows * row.source_bytes;
    period->out_bytes = rows * row.out_bytes;
    ptrdiff_t first = period->out_bytes % VEC_BYTES ? 0 : runs_to_align(job->out, row.out_bytes);
    period->first_source_bytes = (first ?: rows) * row.source_bytes;
    period->first_out_bytes = (first ?: rows) * row.out_bytes;
    for (ptrdiff_t r = 0; r < rows; r++) {
        for (ptrdiff_t i = 0; i < row.n; i++, pattern += (uint8_t)chunk) {
            char *end = out + count_at(job, i) * chunk;
            ROLLED
            do
                store(out, pattern);
            while ((out += writer.advance) < end);
            out = end;
        }
    }
}

INLINE vec shuffle_period(vec low, vec high, vec indices, bool two_windows) {
    return two_windows ? shuffle_two_windows(low, high, indices) : shuffle_windows(low, indices);
}

/* A period's last store overlaps the next period, which overwrites the excess. */
INLINE void write_periods(const struct period *period, const struct repeat_job *job,
                          bool two_windows) {
    const ptrdiff_t source_step = period->source_bytes, out_step = period->out_bytes;
    const char *p = job->source, *source_end = p + job->source_bytes;
    const char *last_source = source_end - (two_windows ? MAX_PERIOD_SOURCE : VEC_BYTES);
    char *out = job->out, *out_end = out + job->out_bytes;
    const char *last_out = out_end - out_step - VEC_BYTES, *indices = (const char *)period->indices;
    const char *next_source = p + period->first_source_bytes;
    char *next_out = out + period->first_out_bytes;
    for (const vec first = load(indices); p <= last_source && out <= last_out;
         p = next_source, out = next_out, next_source += source_step, next_out += out_step) {
        vec low = load_once(p), high = two_windows ? load_once(p + VEC_BYTES) : low;
        store(out, shuffle_period(low, high, first, two_windows));
        ROLLED
        for (ptrdiff_t at = VEC_BYTES; at < out_step; at += VEC_BYTES)
            store(out + at, shuffle_period(low, high, load(indices + at), two_windows));
    }
    for (; out < out_end; p += source_step, out += out_step) {
        vec low = load_before(source_end, p);
        vec high = two_windows ? load_before(source_end, p + VEC_BYTES) : low;
        ROLLED
        for (ptrdiff_t at = 0; at < least(out_step, out_end - out); at += VEC_BYTES)
            store_before(out_end, out + at,
                         shuffle_period(low, high, load(indices + at), two_windows));
    }
}

/* The job must fit a period. */
static void repeat_periodically(const struct repeat_job *job, ptrdiff_t total) {
    struct period period;
    plan_period(&period, job, row_shape_of(job, total));
    if (period.source_bytes > VEC_BYTES)
        write_periods(&period, job, true);
    else
        write_periods(&period, job, false);
}
#endif
