#include "kernels/ceiling.h"

#include "kernels/tables.h"

static kbench_kernel *widest;

__attribute__((constructor)) static void choose_widest(void) {
    widest = variant_table(variant_best(NULL))[SLOT_ceiling];
}

CEILING_VISIBILITY void ceiling_loop(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                                     void *data) {
    widest(args, dims, steps, data);
}
