/* A generated kernel as one C file for someone else's project. */
#pragma once

#include "codegen/recipe.h"
#include "kernels/variants.h"

/* Beside the kernel it has a function with plain arguments, named after `path`. `tuned_for` is a
 * case's name. To be freed; NULL on failure. */
char *emit_standalone(const struct recipe *recipe, const struct variant *variant, const char *path,
                      const char *tuned_for);
