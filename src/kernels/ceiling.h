/* The ceiling: the fastest of several ways to move the bytes that a kernel must, with no computing.
 * Which way is fastest depends on the CPU and the call, so the caller times each that suits. */
#pragma once

#include <stdbool.h>

#include "kbench.h"

enum ceiling_shape { CEILING_ELEMENTWISE, CEILING_REDUCTION, CEILING_REPEAT };

enum { CEILING_MAX_INPUTS = 9 };

struct ceiling_job {
    enum ceiling_shape shape;
    int inputs; /* args before the output, scalars included */
    int item_bytes;
    int way;               /* below ceiling_ways(); way 0 suits every call */
    int output_item_bytes; /* 0 for the same as the inputs' */
};

/* The ways that this CPU runs. */
int ceiling_ways(void);

/* Such as "streaming stores, 4 fronts". */
const char *ceiling_way_name(int way);

/* Whether the job's way applies to this call, and could be the fastest. It reads no operand. */
bool ceiling_way_suits(const struct ceiling_job *job, const ptrdiff_t *dims,
                       const ptrdiff_t *steps);

/* Takes a kernel's own args, dims and steps, with a `struct ceiling_job` as `data`. It leaves
 * meaningless bytes in the output's elements. A way that does not suit is safe, but no measure. */
kbench_kernel ceiling_loop;
