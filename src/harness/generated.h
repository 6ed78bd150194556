/* Generated kernels as the harness's own: for expressions, and for tuning. */
#pragma once

#include "codegen/compile.h"
#include "harness/impl.h"

/* Parses the command's one expression, and gives the reference its kernels. */
const struct formula *expression_install(const char *text);

/* Makes the built-in ones compile the expression for each case's layout, on first use. Fails if
 * that would need a compiler and there is none. */
bool generate_expressions(struct impl_list impls);

/* With a fast path for the case's layout, and choices that are good without tuning. */
struct recipe recipe_for(const struct test_case *c, struct contract relaxed);

/* Compiled once in a process. Exits if it cannot be. */
struct kernel generated_kernel(const struct recipe *recipe, const struct variant *variant);

/* A compiled recipe, with the contract that it needs. */
struct kernel kernel_of_recipe(const struct recipe *recipe, kbench_kernel *call);

/* From now on generated_kernel() prints each new recipe's IR to whatever `*stream` then is. */
void show_generated_ir(FILE *const *stream);

/* Prints there too, if anywhere. */
void show_recipe(const struct recipe *recipe);
