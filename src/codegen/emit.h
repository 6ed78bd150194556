/* Generated kernels as C source. */
#pragma once

#include "codegen/recipe.h"
#include "kernels/variants.h"

/* The vector layer, the ops and the drivers for recipes of one dtype, as one text that includes
 * only system headers. If `lean`, it has the reductions only if the first recipe is one. To be
 * freed. */
char *emit_prelude(const struct recipe *recipes, size_t count, bool lean);

/* Defines the kernel kbench_<name>, after that prelude. */
bool emit_kernel(FILE *stream, const struct recipe *recipe, const char *name);

/* What the code is compiled with. To be freed. */
char *emit_flags(const struct recipe *recipe, const struct variant *variant);
