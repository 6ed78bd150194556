/* The ceiling: loops that move the same bytes as a kernel and compute nothing. */
#pragma once

#include <stdbool.h>

#include "kbench.h"

enum ceiling_shape { CEILING_ELEMENTWISE, CEILING_REDUCTION, CEILING_REPEAT };

struct ceiling_job {
    enum ceiling_shape shape;
    int inputs; /* args before the output, scalars included */
    int item_bytes;
    bool streaming; /* callers time both kinds of store and keep the faster */
};

/* Takes a kernel's own args, dims and steps, with a `struct ceiling_job` as `data`. It uses the
 * widest vectors that this CPU has, and leaves meaningless bytes in the output. */
kbench_kernel ceiling_loop;
