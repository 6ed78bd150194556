/* Chooses repeat's path. Compiled once for each ISA. */
#include <string.h>

#include "kernels/names.h"
#include "kernels/repeat/cycle.h"
#include "kernels/repeat/equal_runs.h"
#include "kernels/repeat/even_runs.h"
#include "kernels/repeat/few_copies.h"
#include "kernels/repeat/long_runs.h"
#include "kernels/repeat/packed_runs.h"
#include "kernels/repeat/periodic.h"
#include "kernels/repeat/short_runs.h"
#include "kernels/repeat/sparse_runs.h"
#include "kernels/repeat/spread.h"
#include "kernels/repeat/varied_runs.h"
#include "kernels/repeat/wide_chunks.h"

/* A table of shuffles pays once the output is a few cycles long. One that does not fit in registers
 * is slower than tiling a long run, above all if the chunks are so wide as to need two windows. */
static bool suits_cycle(const struct repeat_job *job, ptrdiff_t run) {
    if (VEC_MASKS && !job->streaming) /* periodic.h is faster */
        return false;
    ptrdiff_t long_run = (job->chunk > WINDOW_BYTES / 2 ? 1 : 3) * (ptrdiff_t)VEC_BYTES;
    if (run > long_run && cycle_length(run) > 4 && !waits_for_memory(job))
        return false;
    ptrdiff_t cycles = run <= 2 * (ptrdiff_t)VEC_BYTES ? 4 : 32;
    ptrdiff_t tiles = job->n * ((run + VEC_BYTES - 1) / VEC_BYTES);
    return job->count_step == 0 && job->chunk <= WINDOW_BYTES && run <= MAX_CYCLE_RUN &&
           job->source_bytes >= WINDOW_BYTES && tiles >= 64 + 8 * cycle_length(run) &&
           job->out_bytes >= cycles * cycle_length(run) * VEC_BYTES;
}

/* Aligning the stores costs a few instructions a run, and for two windows a few a vector. Those
 * are free only where the loop waits for memory. */
static bool suits_long_runs(const struct repeat_job *job, ptrdiff_t longest) {
    bool shared = job->count_step == 0;
    if (job->streaming)
        return longest > (shared ? 2 : 6) * (ptrdiff_t)VEC_BYTES;
    bool pays = job->chunk <= WINDOW_BYTES ? job->out_bytes >= 32 * (ptrdiff_t)VEC_BYTES
                                           : waits_for_memory(job);
    return pays && job->chunk < VEC_BYTES &&
           longest > (shared ? MAX_TILES : 6) * (ptrdiff_t)VEC_BYTES;
}

#if VEC_MASKS
/* Plain elements in long runs need no shuffle, and other paths align their stores. */
static bool suits_periods(const struct repeat_job *job, ptrdiff_t total) {
    struct row_shape row = row_shape_of(job, total);
    bool is_plain_and_long = job->count_step == 0 && (job->chunk & (job->chunk - 1)) == 0 &&
                             row.out_bytes > 2 * (ptrdiff_t)VEC_BYTES;
    /* Far beyond the caches, aligned stores win where a path has them. */
    bool can_align =
        waits_for_memory(job) && (job->count_step == 0 || row.out_bytes > 3 * row.n * VEC_BYTES);
    return row.rows >= 8 && !can_align && fits_period(job, row) && !is_plain_and_long;
}

static void repeat_unaligned(const struct repeat_job *job, ptrdiff_t total, ptrdiff_t longest) {
    if (job->chunk == VEC_BYTES)
        repeat_wide_chunks(job);
    else if (job->count_step == 0)
        repeat_equal_runs(job->out, job->source, job->n, job->chunk, longest);
    else if (4 * total <= job->n)
        repeat_sparse_runs(job);
    else if (longest <= MAX_SLOT_BYTES && job->chunk <= MAX_SLOT_BYTES / 2 && job->n >= 32)
        repeat_packed_runs(job, longest);
    else
        repeat_varied_runs(job, longest);
}
#else
static void repeat_unaligned(const struct repeat_job *job, ptrdiff_t total, ptrdiff_t longest) {
    (void)total;
    if (job->chunk > WINDOW_BYTES && job->chunk <= WINDOW_AND_WORD &&
        (job->count_step == 0 || longest > MAX_TILES * job->chunk))
        repeat_wide_chunks(job);
    else
        repeat_short_runs(job, longest);
}
#endif

/* With masks, the end of a row costs less. */
enum { JOINED_COUNTS = 256, LEAST_JOINED_ROWS = VEC_MASKS ? 64 : 8 };

/* Many short rows are taken several at a time, with their counts copied side by side. */
OUTLINE void repeat_joined_rows(struct repeat_job job, ptrdiff_t total, ptrdiff_t longest) {
    const ptrdiff_t n = job.n, rows = job.rows, group = least(rows / 4, JOINED_COUNTS / n);
    int64_t joined[JOINED_COUNTS];
    for (ptrdiff_t row = 0; row < group; row++)
        for (ptrdiff_t i = 0; i < n; i++)
            joined[row * n + i] = count_at(&job, i);
    job.counts = (const char *)joined;
    for (ptrdiff_t left = rows; left > 0;) {
        ptrdiff_t together = least(group, left);
        job.n = together * n;
        job.rows = left / together;
        job.source_bytes = job.rows * job.n * job.chunk;
        job.out_bytes = job.rows * together * total * job.chunk;
        repeat_unaligned(&job, together * total, longest);
        job.source += job.source_bytes, job.out += job.out_bytes, left %= together;
    }
}

static void choose_path(const struct repeat_job *job, ptrdiff_t total) {
    if (job->chunk > VEC_BYTES) {
        repeat_wide_chunks(job);
        return;
    }
#if VEC_MASKS
    if (suits_periods(job, total)) {
        repeat_periodically(job, total);
        return;
    }
#endif
    bool shared = job->count_step == 0;
    /* Counts that vary seldom pass twice their mean. */
    ptrdiff_t longest =
        job->chunk * (shared ? count_at(job, 0) : (2 * total + job->n * 2 / 3) / job->n);
    if (suits_even_runs(job, longest) && !(waits_for_memory(job) && cycle_length(longest) <= 4))
        repeat_even_runs(job, longest);
    else if (VEC_SHUFFLES && suits_cycle(job, longest))
        repeat_by_cycle(job, longest);
    else if (VEC_SHUFFLES && suits_long_runs(job, longest))
        repeat_long_runs(job);
    else if (job->rows >= LEAST_JOINED_ROWS && job->n <= JOINED_COUNTS / 4)
        repeat_joined_rows(*job, total, longest);
    else
        repeat_unaligned(job, total, longest);
}

OUTLINE void repeat_any(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                        const struct strategy *strategy) {
    ptrdiff_t outer = dims[0], n = dims[1], chunk = dims[2], total = dims[3];
    bool shared = steps[1] == 0 || n == 1;
    struct repeat_job job = {
        .source = args[0],
        .counts = args[1],
        .out = args[2],
        .rows = shared ? 1 : outer,
        .n = shared ? outer * n : n,
        .chunk = chunk,
        .count_step = shared ? 0 : steps[1],
        .source_bytes = outer * n * chunk,
        .out_bytes = outer * total * chunk,
    };
    if (shared && total == n) { /* a plain copy */
        job.n = 1;
        job.chunk = job.source_bytes;
    }
    size_t bytes = (size_t)job.source_bytes + (size_t)job.out_bytes;
    job.fronts = repeat_fronts(strategy, bytes);
    job.prefetch_bytes = strategy->output_distance;
    job.streaming = VEC_X86 && bytes >= strategy->streaming_bytes;
    choose_path(&job, total);
    if (job.streaming)
        finish_streaming();
}

OUTLINE void repeat_something(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                              const struct strategy *strategy) {
    size_t source_bytes = (size_t)(dims[0] * dims[1] * dims[2]);
    /* The C library may have a way to copy that does not first read the lines that it writes. */
    if (steps[1] == 0 && dims[3] == dims[1] && source_bytes < strategy->streaming_bytes / 2) {
        memcpy(args[2], args[0], source_bytes);
        return;
    }
    if (VEC_SHUFFLES && steps[1] == 0 &&
        try_spread(dims[2], UNALIGNED(int64_t, args[1]), args[2], args[0],
                   dims[0] * dims[1] * dims[2], strategy))
        return;
#if VEC_MASKS
    if (steps[1] == 0 ? try_few_equal_runs(args, dims) : try_few_runs(args, dims))
        return;
#else
    if (try_few_copies(args, dims, steps[1]))
        return;
#endif
    repeat_any(args, dims, steps, strategy);
}

void KERNEL_NAME(VEC_ISA, repeat, bytes)(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                                         void *strategy) {
    if ((size_t)dims[0] * (size_t)dims[3] * (size_t)dims[2] != 0)
        repeat_something(args, dims, steps, strategy);
}
