/* Repeat by counts that cannot be predicted, for a CPU whose one shuffle can tile any chunk. As in
 * short_runs.h, each run gets a fixed number of stores, and the next overwrites the excess. */
#pragma once

#include "kernels/repeat/exact_runs.h"
#include "kernels/repeat/tiles.h"

#if VEC_MASKS
/* The next run of a row. */
struct run_cursor {
    const char *source, *count;
    char *out;
};

/* How far a loop may go: runs start before `count_end`, and stores end by `out_end`. */
struct run_limits {
    const char *count_end, *out_end;
};

/* Constants that select a loop. */
struct blind_shape {
    int half_vectors; /* stored for every run */
    int group;        /* runs in a pass: 4, or 1 if a vector cannot hold as many chunks */
    int size;         /* the chunk, if a load can tile it, or else SHUFFLED */
};

/* The bytes of a run that those stores cover. */
INLINE ptrdiff_t reach_of(int half_vectors, ptrdiff_t advance) {
    return (half_vectors - 1) / 2 * advance + (half_vectors % 2 ? VEC_BYTES / 2 : VEC_BYTES);
}

/* There must be room for the reach. Fails if a longer run would come near `last_out`. */
INLINE bool write_varied_run(struct run_cursor *at, const struct exact_writer *writer, vec pattern,
                             ptrdiff_t count, int half_vectors, const char *last_out) {
    ptrdiff_t bytes = count * writer->chunk, done = 0;
    UNROLLED
    for (int v = 0; v < half_vectors / 2; v++, done += writer->advance)
        store(at->out + done, pattern);
    if (half_vectors % 2)
        store_low_half(at->out + done, pattern);
    if (UNLIKELY(bytes > reach_of(half_vectors, writer->advance))) {
        if (bytes > last_out - VEC_BYTES - at->out)
            return false;
        ROLLED
        for (; done < bytes; done += writer->advance)
            store(at->out + done, pattern);
    }
    at->source += writer->chunk, at->count += sizeof(int64_t), at->out += bytes;
    return true;
}

/* Stops at the first run that is too near a limit. */
INLINE void write_varied_runs(struct run_cursor *cursor, const struct run_limits *limits,
                              const struct exact_writer *shared, struct blind_shape shape) {
    struct run_cursor at = *cursor;
    struct exact_writer writer = *shared;
    if (shape.size != SHUFFLED)
        writer.chunk = shape.size, writer.advance = VEC_BYTES;
    const char *last_out =
        limits->out_end - shape.group * reach_of(shape.half_vectors, writer.advance);
    const char *last_count = limits->count_end - shape.group * sizeof(int64_t);
    vec indices[4];
    UNROLLED
    for (int k = 0; k < shape.group; k++)
        indices[k] = writer.indices + (uint8_t)(k * writer.chunk);
    while (LIKELY(at.count <= last_count) && LIKELY(at.out <= last_out)) {
        const vec window =
            shape.size == SHUFFLED ? load_window_before(writer.source_end, at.source) : (vec){0};
        ptrdiff_t counts[4];
        UNROLLED
        for (size_t k = 0; k < (size_t)shape.group; k++)
            counts[k] = UNALIGNED(int64_t, at.count + k * sizeof(int64_t));
#define WRITE_RUN(k)                                                                               \
    write_varied_run(&at, &writer,                                                                 \
                     shape.size == SHUFFLED ? shuffle_windows(window, indices[k])                  \
                                            : tile(NULL, shape.size, at.source, 0),                \
                     counts[k], shape.half_vectors, last_out)
        if (!WRITE_RUN(0) || (shape.group > 1 && !(WRITE_RUN(1) && WRITE_RUN(2) && WRITE_RUN(3))))
            break;
    }
    *cursor = at;
}

typedef void varied_loop(struct run_cursor *cursor, const struct run_limits *limits,
                         const struct exact_writer *writer);

/* In half vectors. */
/* clang-format off */
#define EACH_REACH(X, ...) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__) \
                           X(4, __VA_ARGS__) X(6, __VA_ARGS__) X(8, __VA_ARGS__)
/* clang-format on */
#define REACH(halves, ...) halves,
static const int reaches[] = {EACH_REACH(REACH, )};
enum { REACHES = sizeof reaches / sizeof *reaches };

#define VARIED_LOOP(halves, name, group, size)                                                     \
    OUTLINE void name##_##halves(struct run_cursor *cursor, const struct run_limits *limits,       \
                                 const struct exact_writer *writer) {                              \
        write_varied_runs(cursor, limits, writer, (struct blind_shape){halves, group, size});      \
    }
#define VARIED_LOOP_NAME(halves, name) name##_##halves,
#define VARIED_LOOPS(name, group, size)                                                            \
    EACH_REACH(VARIED_LOOP, name, group, size)                                                     \
    static varied_loop *const name[] = {EACH_REACH(VARIED_LOOP_NAME, name)};
VARIED_LOOPS(loops_of_1, 4, 1)
VARIED_LOOPS(loops_of_2, 4, 2)
VARIED_LOOPS(loops_of_4, 4, 4)
VARIED_LOOPS(loops_of_8, 4, 8)
VARIED_LOOPS(loops_of_16, 4, 16)
VARIED_LOOPS(loops_of_narrow, 4, SHUFFLED)
VARIED_LOOPS(loops_of_wide, 1, SHUFFLED)

INLINE varied_loop *varied_loop_for(const struct exact_writer *writer, ptrdiff_t longest) {
    ptrdiff_t chunk = writer->chunk;
    varied_loop *const *loops = chunk == 1               ? loops_of_1
                                : chunk == 2             ? loops_of_2
                                : chunk == 4             ? loops_of_4
                                : chunk == 8             ? loops_of_8
                                : chunk == 16            ? loops_of_16
                                : 4 * chunk <= VEC_BYTES ? loops_of_narrow
                                                         : loops_of_wide;
    if (longest > 8 * writer->advance) /* most runs pass any reach, so a short one wastes least */
        return loops[1];
    int k = 0;
    while (k < REACHES - 1 && longest > reach_of(reaches[k], writer->advance))
        k++;
    return loops[k];
}

/* Streaming stores must be aligned, so the runs go to a buffer first. Returns at the end of the
 * row, or at a run that does not fit the buffer. */
static void stream_varied_runs(struct run_cursor *at, struct run_limits limits,
                               const struct exact_writer *writer, varied_loop *loop) {
    enum { BUFFER_BYTES = 64 * VEC_BYTES };
    vec buffer[BUFFER_BYTES / VEC_BYTES];
    char *const start = (char *)buffer, *const first = at->out;
    ptrdiff_t filled = (ptrdiff_t)((uintptr_t)first % VEC_BYTES);
    char *line = first - filled;
    limits.out_end = start + BUFFER_BYTES;
    buffer[0] = (vec){0};
    for (const char *before = NULL; at->count != before;) {
        before = at->count;
        at->out = start + filled;
        loop(at, &limits, writer);
        const char *from = start;
        for (; at->out - from >= VEC_BYTES; from += VEC_BYTES, line += VEC_BYTES)
            store_line(line, load(from), first, true);
        filled = at->out - from;
        buffer[0] = load(from);
    }
    store_between(line, buffer[0], line < first ? first - line : 0, filled);
    at->out = line + filled;
}

/* Needs chunk < VEC_BYTES, and a count each. */
static void repeat_varied_runs(const struct repeat_job *job, ptrdiff_t longest) {
    const struct exact_writer writer =
        exact_writer_for(job->chunk, job->source + job->source_bytes);
    const struct run_limits limits = {job->counts + job->n * sizeof(int64_t),
                                      job->out + job->out_bytes};
    varied_loop *loop = varied_loop_for(&writer, longest);
    struct run_cursor at = {job->source, NULL, job->out};
    for (ptrdiff_t row = 0; row < job->rows; row++) {
        at.count = job->counts;
        while (job->streaming && limits.count_end - at.count > PAGE_BYTES) {
            stream_varied_runs(&at, limits, &writer, loop);
            if (at.count < limits.count_end) {
                at.out = write_exact_run(&writer, at.out, at.source, UNALIGNED(int64_t, at.count));
                at.source += writer.chunk, at.count += sizeof(int64_t);
            }
        }
        loop(&at, &limits, &writer);
        if (job->rows > 1) /* masked loads at the end of every row would stop the prefetching */
            loops_of_wide[1](&at, &limits, &writer);
        ptrdiff_t left = (limits.count_end - at.count) / (ptrdiff_t)sizeof(int64_t);
        at.out = write_exact_runs(&writer, at.out, at.source, at.count, left);
        at.source += left * writer.chunk;
    }
}
#endif
