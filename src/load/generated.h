/* Generated kernels as kernels like any other: for expressions, and for tuning. */
#pragma once

#include "codegen/compile.h"
#include "load/impl.h"

/* Makes the built-in ones compile an expression for each case's layout, on first use. Fails if
 * that would need a compiler and there is none. */
bool generate_expressions(struct impl_list impls);

/* With a fast path for the case's layout, and choices that are good without tuning. */
struct recipe recipe_for(const struct test_case *c, const struct contract *relaxed);

/* Compiled once in a process. Exits if it cannot be. */
struct kernel generated_kernel(const struct recipe *recipe, const struct variant *variant);

/* A compiled recipe, with the contract that it needs. */
struct kernel kernel_of_recipe(const struct recipe *recipe, kbench_kernel *call);

/* From now on generated_kernel() prints each new recipe's IR to whatever `*stream` then is. */
void show_generated_ir(FILE *const *stream);

/* Prints there too, if anywhere. */
void show_recipe(const struct recipe *recipe);
