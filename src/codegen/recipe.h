/* All that decides one generated kernel, and the way from there to the IR. */
#pragma once

#include "codegen/passes.h"

struct recipe {
    const struct formula *op; /* an expression, or an op of the table */
    const struct dtype *dtype;

    /* The layout that gets a fast path. The kernel is right on every other one too. */
    ptrdiff_t steps[MAX_OPERANDS];
    int64_t chunk, count; /* of a repeat; the count may be NOT_FIXED */

    int unroll;
    enum accumulation accumulation;
    bool streaming;
    bool far; /* walk the arrays in the order that suits main memory */
    bool any_order;
};

/* A float sum in NumPy's order, whose loop belongs to the kernels' pairwise driver. */
static inline bool recipe_sums_in_order(const struct recipe *recipe) {
    return recipe->op->reduction == FORMULA(sum) && is_float(recipe->dtype) && !recipe->any_order;
}

static inline bool recipe_can_stream(const struct recipe *recipe) {
    return recipe->steps[recipe->op->inputs] == recipe->dtype->size;
}

/* The dtype of its vectors: for a repeat, that of the pieces which it copies. */
const struct dtype *recipe_lanes(const struct recipe *recipe);

/* The IR for the recipe's layout, or else for any layout, before the passes. */
struct program recipe_lower(const struct recipe *recipe, bool fast);

/* The fast path's IR after the passes. The caller frees it even on failure. */
bool recipe_program(const struct recipe *recipe, struct program *program);

/* Prints the fast path's IR before and after the passes. */
void recipe_print(FILE *stream, const struct recipe *recipe);
