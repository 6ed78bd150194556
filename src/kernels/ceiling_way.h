/* What ceiling.c and each vector width's ceiling_loops.c share. */
#pragma once

#include <stdlib.h>

#include "kernels/ceiling.h"

struct ceiling_way {
    const char *name;
    int vector_bytes; /* 0 for the widest */
    int fronts, prefetch_bytes;
    bool streaming, by_libc;
    int delay;    /* in step: dependent operations between the loads and their store */
    bool in_step; /* each line of the output is made from the inputs as it is written */
};

/* The loops' `data`. */
struct ceiling_call {
    const struct ceiling_job *job;
    const struct ceiling_way *way;
};

/* An operand, from its lowest byte to its highest. A scalar has no bytes. */
struct span {
    ptrdiff_t start; /* from the operand's pointer */
    ptrdiff_t bytes, step;
    bool contiguous;
};

/* Operand k is the output if k is job->inputs. */
static inline struct span span_of_operand(const struct ceiling_job *job, int k,
                                          const ptrdiff_t *dims, const ptrdiff_t *steps) {
    if (job->shape == CEILING_REPEAT) {
        ptrdiff_t chunks = dims[0] * dims[1], copies = dims[0] * dims[3];
        /* A chunk whose count is zero need not be read, and each other has a copy. */
        ptrdiff_t moved = k == 0 && chunks < copies ? chunks : copies;
        ptrdiff_t bytes = k == 1 ? dims[1] * steps[1] : moved * dims[2];
        return (struct span){0, bytes, 1, true};
    }
    ptrdiff_t step = labs(steps[k]), reach = (dims[0] - 1) * step;
    if (dims[0] <= 0 || step == 0)
        return (struct span){0, 0, 1, true};
    int item =
        k == job->inputs && job->output_item_bytes ? job->output_item_bytes : job->item_bytes;
    return (struct span){steps[k] < 0 ? -reach : 0, reach + item, step, step == item};
}

/* Lists the inputs that are arrays, and returns their number. That is 0 unless there are at most
 * two, the output is contiguous, and each input's step is one to four times the output's. */
static inline int list_close_inputs(const struct ceiling_job *job, const ptrdiff_t *steps,
                                    int inputs[2]) {
    const ptrdiff_t item = job->output_item_bytes ?: job->item_bytes;
    int count = 0;
    if (job->shape != CEILING_ELEMENTWISE || labs(steps[job->inputs]) != item)
        return 0;
    for (int k = 0; k < job->inputs; k++) {
        ptrdiff_t step = labs(steps[k]);
        if (step == 0)
            continue;
        if (count == 2 ||
            (step != item && step != 2 * item && step != 3 * item && step != 4 * item))
            return 0;
        inputs[count++] = k;
    }
    return count;
}
