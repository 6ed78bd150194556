/* Chooses repeat's path. Compiled once for each ISA. */
#include "kernels/names.h"
#include "kernels/repeat/cycle.h"
#include "kernels/repeat/long_runs.h"
#include "kernels/repeat/short_runs.h"
#include "kernels/repeat/wide_chunks.h"

/* A table of shuffles pays once the output is a few cycles long. */
static bool suits_cycle(const struct repeat_job *job, ptrdiff_t run) {
    if (run > 3 * (ptrdiff_t)VEC_BYTES && cycle_length(run) > 4 && !job->far)
        return false;
    ptrdiff_t cycles = run <= 2 * (ptrdiff_t)VEC_BYTES ? 4 : 32;
    return job->count_step == 0 && job->chunk <= WINDOW_BYTES && run <= MAX_CYCLE_RUN &&
           job->source_bytes >= WINDOW_BYTES &&
           job->out_bytes >= cycles * cycle_length(run) * VEC_BYTES;
}

/* Aligning the stores costs a few instructions a run, and for two windows a few a vector. */
static bool suits_long_runs(const struct repeat_job *job, ptrdiff_t longest) {
    bool cheap = job->count_step == 0 && (job->chunk <= WINDOW_BYTES || job->streaming);
    return longest > (cheap ? 2 : 6) * (ptrdiff_t)VEC_BYTES &&
           (job->chunk < VEC_BYTES || job->streaming);
}

static void choose_path(const struct repeat_job *job, ptrdiff_t total) {
    if (job->chunk > VEC_BYTES) {
        repeat_wide_chunks(job);
        return;
    }
    bool shared = job->count_step == 0;
    /* Counts that vary seldom pass twice their mean. */
    ptrdiff_t longest =
        job->chunk * (shared ? count_at(job, 0) : (2 * total + job->n / 2) / job->n);
    if (VEC_SHUFFLES && suits_cycle(job, longest))
        repeat_by_cycle(job, longest);
    else if (VEC_SHUFFLES && suits_long_runs(job, longest))
        repeat_long_runs(job);
    else
        repeat_short_runs(job, longest);
}

void KERNEL_NAME(VEC_ISA, repeat, bytes)(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                                         __attribute__((unused)) void *data) {
    ptrdiff_t outer = dims[0], n = dims[1], chunk = dims[2], total = dims[3];
    if (outer == 0 || chunk == 0 || total == 0)
        return;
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
    job.far = bytes >= STREAMING_BYTES / 2;
    job.streaming = VEC_X86 && bytes >= STREAMING_BYTES;
    choose_path(&job, total);
    if (job.streaming)
        finish_streaming();
}
