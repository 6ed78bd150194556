/* The layouts for which kernels have code of their own, alone and in the usual pairs. */
#pragma once

#include "verify/variations.h"

/* Those that the sweep's kernels must take, each once, and the plain one first. To be freed. */
struct call *typical_layouts(struct sweep *sweep, size_t *count);
struct call *typical_layouts_of_both_forms(struct sweep *sweep, size_t *count);
