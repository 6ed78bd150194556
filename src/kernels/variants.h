/* The built-in kernels, one set for each instruction set, as the rest of kbench sees them. */
#pragma once

#include <stdbool.h>

#include "kbench.h"
#include "kernels/strategy.h"

struct variant {
    const char *name;  /* portable, sse4, avx2, avx512 or neon */
    const char *flags; /* the compiler flags that select it, separated by spaces */
    int vector_bytes;
};

/* The variants compiled for this architecture, slowest first. */
int variant_count(void);
const struct variant *variant_at(int index);

/* The first feature that the variant was compiled with and this CPU lacks, or NULL. */
const char *variant_missing_feature(const struct variant *variant);

/* The variant that libkbench dispatches to: the best that runs here, capped by KBENCH_ISA. */
const struct variant *variant_dispatched(void);

/* `name` is an export without its prefix: "sqrt_f32" or "repeat". NULL if there is none. The
 * kernel takes a `const struct strategy *` as its `data`. */
kbench_kernel *variant_kernel(const struct variant *variant, const char *name);

/* An operand footprint, in bytes, from which a call no longer fits in the last cache. */
size_t streaming_threshold(void);
