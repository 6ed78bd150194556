/* Every other kernel, so that the planted faults are sought as thinly as in a whole library. The
 * tests never call these. */
#include <stdlib.h>

#include "kbench.h"

static void unused(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)args, (void)dims, (void)steps, (void)data;
    abort();
}

#define KERNEL(op, kind, dtype)                                                                    \
    kbench_kernel kbench_##op##_##dtype __attribute__((weak, alias("unused")));
#define OP(op, kind, dtypes, aliases) KBENCH_##dtypes(KERNEL, op, kind)
KBENCH_OPS(OP)
