/* The ceiling's ways, and which of them suit a call. */
#include <string.h>

#include "kernels/ceiling_way.h"
#include "kernels/tables.h"

/* The narrower vectors come last, so that a CPU without wider ones can leave them out. */
static const struct ceiling_way ways[] = {
    {"plain loop", .fronts = 1},
    {"prefetching", .fronts = 1, .prefetch_bytes = 1024},
    {"prefetching far", .fronts = 1, .prefetch_bytes = 12288},
    {"2 fronts", .fronts = 2},
    {"4 fronts", .fronts = 4},
    {"line by line", .fronts = 1, .in_step = true},
    {"streaming stores", .fronts = 1, .streaming = true},
    {"streaming stores, prefetching", .fronts = 1, .prefetch_bytes = 1024, .streaming = true},
    {"streaming stores, prefetching far", .fronts = 1, .prefetch_bytes = 12288, .streaming = true},
    {"streaming stores, 2 fronts", .fronts = 2, .streaming = true},
    {"streaming stores, 4 fronts", .fronts = 4, .streaming = true},
    {"streaming stores, line by line", .fronts = 1, .streaming = true, .in_step = true},
    {"streaming stores, line by line, prefetching far", .fronts = 1, .prefetch_bytes = 12288,
     .streaming = true, .in_step = true},
    {"streaming stores, held back", .fronts = 1, .prefetch_bytes = 12288, .streaming = true,
     .in_step = true, .delay = 2},
    {"streaming stores, held back more", .fronts = 1, .prefetch_bytes = 12288, .streaming = true,
     .in_step = true, .delay = 5},
    {"streaming stores, held back most", .fronts = 1, .prefetch_bytes = 12288, .streaming = true,
     .in_step = true, .delay = 10},
    {"memcpy or memset", .fronts = 1, .by_libc = true},
    {"16-byte vectors", .vector_bytes = 16, .fronts = 1},
    {"16-byte vectors, streaming stores", .vector_bytes = 16, .fronts = 1, .streaming = true},
    {"32-byte vectors", .vector_bytes = 32, .fronts = 1},
    {"32-byte vectors, line by line", .vector_bytes = 32, .fronts = 1, .in_step = true},
    {"32-byte vectors, streaming stores", .vector_bytes = 32, .fronts = 1, .streaming = true},
};
enum { WAYS = sizeof ways / sizeof *ways };

static kbench_kernel *loops[WAYS];
static int usable_ways;

__attribute__((constructor)) static void find_loops(void) {
    const struct variant *widest = variant_best(NULL);
    for (; usable_ways < WAYS && ways[usable_ways].vector_bytes < widest->vector_bytes;
         usable_ways++) {
        const struct variant *variant = widest;
        while (ways[usable_ways].vector_bytes &&
               variant->vector_bytes > ways[usable_ways].vector_bytes)
            variant--;
        loops[usable_ways] = variant_table(variant)[SLOT_ceiling];
    }
}

CEILING_VISIBILITY int ceiling_ways(void) {
    return usable_ways;
}

CEILING_VISIBILITY const char *ceiling_way_name(int way) {
    return ways[way].name;
}

/* The input that memcpy would copy to the output, or -1 unless it is the only array. */
static int copied_input(const struct ceiling_job *job, const ptrdiff_t *steps) {
    int inputs[2];
    bool copies = list_close_inputs(job, steps, inputs) == 1 &&
                  labs(steps[inputs[0]]) == job->item_bytes &&
                  labs(steps[job->inputs]) == job->item_bytes;
    return copies ? inputs[0] : -1;
}

CEILING_VISIBILITY bool ceiling_way_suits(const struct ceiling_job *job, const ptrdiff_t *dims,
                                          const ptrdiff_t *steps) {
    enum { FIRST_CACHE_BYTES = 32 << 10 };
    const struct ceiling_way *way = &ways[job->way];
    struct span out = span_of_operand(job, job->inputs, dims, steps);
    size_t bytes = 0;
    for (int k = 0; k <= job->inputs; k++)
        bytes += (size_t)span_of_operand(job, k, dims, steps).bytes;
    if ((way->streaming || way->by_libc) && (out.bytes == 0 || !out.contiguous))
        return false;
    if (way->in_step && !list_close_inputs(job, steps, (int[2]){0}))
        return false;
    if (way->by_libc)
        return job->shape == CEILING_REPEAT || copied_input(job, steps) >= 0;
    /* Streaming a small output would only evict it from under the kernels that are timed next. */
    if (way->streaming)
        return bytes >= streaming_threshold() / 4;
    return (way->fronts == 1 && way->prefetch_bytes == 0) || bytes > FIRST_CACHE_BYTES;
}

/* A repeat's output is set, and its inputs are then read as a reduction's would be. */
static void move_by_libc(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                         const struct ceiling_job *job) {
    struct span out = span_of_operand(job, job->inputs, dims, steps);
    bool copies_once = job->shape == CEILING_REPEAT && steps[1] == 0 && dims[3] == dims[1];
    int k = job->shape != CEILING_REPEAT ? copied_input(job, steps) : copies_once ? 0 : -1;
    if (!out.contiguous)
        return;
    if (k >= 0 && args[k] == args[job->inputs]) { /* memmove would return at once */
        loops[0](args, dims, steps, &(struct ceiling_call){job, &ways[0]});
    } else if (k >= 0) {
        memmove(args[job->inputs] + out.start, args[k] + span_of_operand(job, k, dims, steps).start,
                (size_t)out.bytes);
    } else if (job->shape == CEILING_REPEAT) {
        memset(args[2], 1, (size_t)out.bytes);
        const struct ceiling_job reading = {
            .shape = CEILING_REDUCTION, .inputs = 1, .item_bytes = 1};
        for (k = 0; k < 2; k++) {
            ptrdiff_t bytes = span_of_operand(job, k, dims, steps).bytes;
            loops[0](args + k, &bytes, (const ptrdiff_t[]){1, 0},
                     &(struct ceiling_call){&reading, &ways[0]});
        }
    }
}

CEILING_VISIBILITY void ceiling_loop(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                                     void *data) {
    const struct ceiling_job *job = data;
    if (job->shape == CEILING_REPEAT && dims[3] == 0) /* no input need be read */
        return;
    if (ways[job->way].by_libc)
        move_by_libc(args, dims, steps, job);
    else
        loops[job->way](args, dims, steps, &(struct ceiling_call){job, &ways[job->way]});
}
