/* Calls kernels from C, so that Python's cost of a foreign call is never counted. */
#include <stdlib.h>

#include "kbench.h"
#include "kernels/ceiling.h"

void call_many(long calls, kbench_kernel *kernel, char **args, const ptrdiff_t *dims,
               const ptrdiff_t *steps, void *data) {
    for (long i = 0; i < calls; i++)
        kernel(args, dims, steps, data);
}

struct repeat_functions {
    __typeof__(kbench_repeat_size) *size;
    kbench_kernel *kernel;
};

/* Repeat by a count each, as a library has to do it: sum and check the counts, then copy. */
void sum_then_repeat(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    const struct repeat_functions *repeat = data;
    const int64_t *counts = (const int64_t *)args[1];
    ptrdiff_t sized[] = {dims[0], dims[1], dims[2], 0};
    ptrdiff_t bytes;
    if (repeat->size(dims[0], dims[1], dims[2], counts, dims[1], &sized[3], &bytes) != KBENCH_OK)
        abort();
    repeat->kernel(args, sized, steps, NULL);
}

const size_t ceiling_job_bytes = sizeof(struct ceiling_job);

void describe_ceiling(struct ceiling_job *job, bool repeats, bool reduces, int inputs,
                      int item_bytes, int output_item_bytes, int way) {
    *job = (struct ceiling_job){.shape = reduces ? CEILING_REDUCTION : CEILING_ELEMENTWISE,
                                .inputs = inputs,
                                .item_bytes = item_bytes,
                                .way = way,
                                .output_item_bytes = output_item_bytes};
    if (repeats)
        job->shape = CEILING_REPEAT;
}
