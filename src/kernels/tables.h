/* Each variant's table of kernels, for the dispatchers in this folder. */
#pragma once

#include "kernels/names.h"
#include "kernels/variants.h"

extern kbench_kernel *const portable_kernel_table[SLOT_COUNT];

kbench_kernel *const *variant_table(const struct variant *variant);

/* The best variant that this CPU runs, up to the one named by `cap`, which may be NULL. */
const struct variant *variant_best(const char *cap);
