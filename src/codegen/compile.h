/* From recipes, or C source, to kernels in this process. They stay loaded until it ends. */
#pragma once

#include "codegen/recipe.h"
#include "kernels/variants.h"

struct compiled {
    kbench_kernel *call;
    size_t code_bytes; /* of the fast path */
};

/* One run of the compiler, or none if the cache has the result. The recipes share a dtype, and if
 * they are repeats a chunk. */
bool compile_recipes(const struct recipe *recipes, size_t count, const struct variant *variant,
                     struct compiled *kernels);

/* The same for a whole file that was emitted from the recipe. */
bool compile_file(const char *source, const struct recipe *recipe, const struct variant *variant,
                  struct compiled *kernel);
