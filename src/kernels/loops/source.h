/* What every driver reads from: an op applied to inputs of any layout. Drivers are always inlined
 * and take their plan as a constant, so each kernel keeps only the code that it needs. */
#pragma once

#include "kernels/vec/access.h"

enum { MAX_INPUTS = 9, MAX_UNROLL = 16 };

typedef vec vec_op(const vec *in);

enum stores { STORES_BY_SIZE, STORES_CACHED, STORES_STREAMING };

struct plan {
    vec_op *op;
    int inputs;
    unsigned scalars; /* bit k promises that input k has step 0 */
    int unroll;       /* vectors in a pass of the dense loop; 0 for the default */
    enum stores stores;
};

/* How a loop loads the inputs that are not scalars. Between these two values, a layout is the
 * number of pieces that input 0's picker takes. */
enum { LAYOUT_DENSE = 0, LAYOUT_ANY = MAX_PIECES + 1 };

struct source {
    struct plan plan;
    const char *start[MAX_INPUTS];
    ptrdiff_t step[MAX_INPUTS];
    vec scalar[MAX_INPUTS];
    const struct picker *pickers; /* one for each input; unused by LAYOUT_DENSE */
};

#define EACH_INPUT(k, plan) _Pragma("GCC unroll 9") for (int k = 0; k < (plan).inputs; k++)

INLINE bool is_scalar(struct plan plan, int k) {
    return plan.scalars >> k & 1;
}

INLINE int unroll_of(struct plan plan) {
    return plan.unroll ? plan.unroll : VEC_BYTES > 16 || ISA_IS(neon) ? 4 : 2;
}

/* Whether the inputs are contiguous, but for the plan's scalars. */
INLINE bool has_dense_inputs(struct plan plan, const ptrdiff_t *steps) {
    ptrdiff_t difference = 0;
    EACH_INPUT(k, plan) difference |= steps[k] ^ (is_scalar(plan, k) ? 0 : LANE_BYTES);
    return difference == 0;
}

/* There must be at least one element. */
INLINE void open_source(struct source *source, struct plan plan, char **args,
                        const ptrdiff_t *steps) {
    source->plan = plan;
    EACH_INPUT(k, plan) {
        source->start[k] = args[k];
        source->step[k] = steps[k];
        if (is_scalar(plan, k))
            source->scalar[k] = load_splat(args[k]);
    }
}

/* Readies a source for the layouts other than LAYOUT_DENSE. */
INLINE void attach_pickers(struct source *source, struct picker *pickers) {
    EACH_INPUT(k, source->plan) {
        pickers[k].pieces = 0;
        if (VEC_SHUFFLES && !is_scalar(source->plan, k) && source->step[k] != LANE_BYTES)
            prepare_picker(&pickers[k], source->step[k]);
    }
    source->pickers = pickers;
}

INLINE vec load_input(const struct source *source, int k, int layout, ptrdiff_t i) {
    ptrdiff_t step = layout == LAYOUT_DENSE ? LANE_BYTES : source->step[k];
    const char *p = source->start[k] + i * step;
    if (layout == LAYOUT_DENSE)
        return load(p);
    const struct picker *picker = &source->pickers[k];
    if (layout != LAYOUT_ANY)
        return pick(picker, layout, p);
    if (VEC_SHUFFLES && picker->pieces)
        return pick(picker, MAX_PIECES == 1 ? 1 : picker->pieces, p);
    if (step == LANE_BYTES)
        return load(p);
    return step == 0 ? load_splat(p) : gather(p, step);
}

/* The body of a function that returns the op's result, with `input` as the k-th array's vector. */
#define RETURN_RESULT(source, k, input)                                                            \
    vec in[MAX_INPUTS];                                                                            \
    EACH_INPUT(k, (source)->plan)                                                                  \
    in[k] = is_scalar((source)->plan, k) ? (source)->scalar[k] : (input);                          \
    return (source)->plan.op(in)

/* The results for elements i to i + LANES - 1. */
INLINE vec fetch(const struct source *source, int layout, ptrdiff_t i) {
    RETURN_RESULT(source, k, load_input(source, k, layout, i));
}

/* The result for element i, in every lane. */
INLINE vec fetch_one(const struct source *source, ptrdiff_t i) {
    RETURN_RESULT(source, k, load_splat(source->start[k] + i * source->step[k]));
}

/* The results for all 0 < n < LANES elements of a dense source, in load_short's order. */
INLINE vec fetch_short(const struct source *source, ptrdiff_t n) {
    RETURN_RESULT(source, k, load_short(source->start[k], n * LANE_BYTES));
}
