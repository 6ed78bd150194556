/* Repeat when runs are short and their lengths cannot be predicted. Each chunk is tiled across a
 * fixed number of bytes, the reach, with no branch on its count. The output then advances by the
 * true length, and the next run overwrites the excess. */
#pragma once

#include "kernels/repeat/run_loops.h"

#if !VEC_MASKS
typedef void run_loop(struct cursor *at, const struct runs *runs);

enum { MIDDLING_REACH = 48 }; /* a vector and a half on AVX2 */

/* The loops for one size of chunk. */
struct run_loops {
    run_loop *sparse, *reach_8, *reach_16, *reach_middling, *tiles[MAX_TILES];
};

INLINE run_loop *choose_loop(struct run_loops loops, int size, ptrdiff_t chunk, ptrdiff_t longest) {
    ptrdiff_t per_tile = size == COPIED ? chunk : VEC_BYTES;
    if (longest == 0)
        return loops.sparse;
    if (size > 0 && size <= 4 && longest <= 8)
        return loops.reach_8;
    if (VEC_BYTES > 16 && size != COPIED && longest <= 16)
        return loops.reach_16;
    if (VEC_BYTES > 16 && size != COPIED && longest <= MIDDLING_REACH &&
        longest > MIDDLING_REACH - 16)
        return loops.reach_middling;
    /* If most runs are too long for any reach, the shortest wastes least. */
    if (longest <= per_tile || longest > 2 * (ptrdiff_t)MAX_TILES * per_tile)
        return loops.tiles[0];
    if (longest <= 2 * per_tile)
        return loops.tiles[1];
    return longest <= 3 * per_tile ? loops.tiles[2] : loops.tiles[3];
}

INLINE void write_sized_runs(const struct repeat_job *job, int size, struct run_loops loops,
                             ptrdiff_t usual_longest) {
    struct runs runs;
    prepare_tiler(&runs.tiler, size, job->chunk);
    runs.tiler.prefetch_bytes = job->prefetch_bytes;
    runs.counts = job->counts;
    runs.count_step = job->count_step;
    runs.row_bytes = job->n * job->chunk;
    runs.end = job->out + job->out_bytes;
    int64_t shared[4];
    if (job->count_step == 0) {
        shared[0] = shared[1] = shared[2] = shared[3] = count_at(job, 0);
        runs.counts = (const char *)shared;
    }
    struct padded_end padded;
    if (size < 0)
        pad_end(&padded, job);
    runs.unsafe = size < 0 ? padded.start : job->source + job->source_bytes;

    struct cursor next = {job->source, runs.counts, job->source + runs.row_bytes, job->out};
    choose_loop(loops, size, job->chunk, usual_longest)(&next, &runs);
    for (struct cursor at = next; at.out < runs.end;) {
        start_row_if_due(&at, &runs);
        ptrdiff_t bytes = run_bytes(&at, &runs, size);
        if (bytes > 0)
            write_exactly(at.out, &runs.tiler, size,
                          size > 0 ? at.source : readable(&padded, at.source), bytes);
        pass_runs(&at, &runs, size, 1, bytes);
    }
}

/* Each loop is a small function of its own: in a large one, GCC spills the cursor. */
#define RUN_LOOP(name, loop, size, reach)                                                          \
    OUTLINE void name(struct cursor *cursor, const struct runs *shared) {                          \
        struct cursor at = *cursor;                                                                \
        const struct runs runs = *shared;                                                          \
        loop(&at, &runs, size, reach);                                                             \
        *cursor = at;                                                                              \
    }
#define SIZED_RUNS(name, size)                                                                     \
    RUN_LOOP(name##_sparse, write_sparse_runs, size, size == COPIED ? VEC_BYTES : 16)              \
    RUN_LOOP(name##_8, write_blind_runs, size, 8)                                                  \
    RUN_LOOP(name##_16, write_blind_runs, size, 16)                                                \
    RUN_LOOP(name##_middling, write_blind_runs, size, MIDDLING_REACH)                              \
    RUN_LOOP(name##_x1, write_blind_runs, size, VEC_BYTES)                                         \
    RUN_LOOP(name##_x2, write_blind_runs, size, 2 * VEC_BYTES)                                     \
    RUN_LOOP(name##_x3, write_blind_runs, size, 3 * VEC_BYTES)                                     \
    RUN_LOOP(name##_x4, write_blind_runs, size, 4 * VEC_BYTES)                                     \
    OUTLINE void name(const struct repeat_job *job, ptrdiff_t usual_longest) {                     \
        const struct run_loops loops = {name##_sparse,                                             \
                                        name##_8,                                                  \
                                        name##_16,                                                 \
                                        name##_middling,                                           \
                                        {name##_x1, name##_x2, name##_x3, name##_x4}};             \
        write_sized_runs(job, size, loops, usual_longest);                                         \
    }
SIZED_RUNS(runs_of_1, 1)
SIZED_RUNS(runs_of_2, 2)
SIZED_RUNS(runs_of_4, 4)
SIZED_RUNS(runs_of_8, 8)
SIZED_RUNS(runs_of_16, 16)
SIZED_RUNS(shuffled_runs, SHUFFLED)
SIZED_RUNS(copied_runs, COPIED)

/* Needs chunk <= VEC_BYTES. A `usual_longest` of 0 says that the counts are sparse. */
static void repeat_short_runs(const struct repeat_job *job, ptrdiff_t usual_longest) {
    if (job->chunk == 1)
        runs_of_1(job, usual_longest);
    else if (job->chunk == 2)
        runs_of_2(job, usual_longest);
    else if (job->chunk == 4)
        runs_of_4(job, usual_longest);
    else if (job->chunk == 8)
        runs_of_8(job, usual_longest);
    else if (job->chunk == 16)
        runs_of_16(job, usual_longest);
    else if (VEC_SHUFFLES && job->chunk <= WINDOW_BYTES)
        shuffled_runs(job, usual_longest);
    else
        copied_runs(job, usual_longest);
}
#endif
