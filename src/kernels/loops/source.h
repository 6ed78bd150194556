/* What every driver reads from: an op applied to inputs of any layout. Drivers are always inlined
 * and take their plan as a constant, so each kernel keeps only the code that it needs. */
#pragma once

#include "kernels/loops/visit_order.h"
#include "kernels/vec/picker.h"
#include "kernels/vec/short.h"

enum { MAX_INPUTS = 9, MAX_UNROLL = 16 };

typedef vec vec_op(const vec *in);

INLINE vec identity(const vec *in) {
    return in[0];
}

struct plan {
    vec_op *op;
    int inputs;
    unsigned scalars;  /* bit k promises that input k has step 0 */
    int unroll;        /* vectors in a pass of the dense loop; 0 for the default */
    vec_op *alternate; /* optional, for the last of each block: the same bits from other circuits */
    bool narrows;      /* a hint that f16 is widened at once, and narrowed last */
};

/* A layout is a constant: the step, in elements, of all inputs but the scalars, or one that takes
 * steps at run time. LAYOUT_ANY chooses a way for each input, LAYOUT_PICKED is the same for at
 * least a vector of elements that are not all contiguous and need no gather, and LAYOUT_GATHERED
 * always gathers. */
enum { LAYOUT_ANY = 0, LAYOUT_DENSE = 1, LAYOUT_PICKED = INT8_MAX - 1, LAYOUT_GATHERED = INT8_MAX };

/* The hardware prefetches for each load instruction by its own stride, so the more loads a loop
 * has, the further it looks ahead. A gather of so few lanes gains from being unrolled. */
enum { HAS_SHORT_GATHER = !MANY_LANES && VEC_BYTES == 32 };

struct source {
    struct plan plan;
    const char *start[MAX_INPUTS];
    ptrdiff_t step[MAX_INPUTS];
    vec scalar[MAX_INPUTS];
    const struct picker *pickers; /* one for each input; only where the layout has_pickers */
    bool has_room; /* a constant: another element follows each vector that is fetched */
};

#ifdef __clang__ /* without a literal bound it keeps the plan in memory, and calls the op */
#define EACH_INPUT(k, plan)                                                                        \
    UNROLLED                                                                                       \
    for (int k = 0; k < MAX_INPUTS; k++)                                                           \
        if (k < (plan).inputs)
#else
#define EACH_INPUT(k, plan)                                                                        \
    UNROLLED                                                                                       \
    for (int k = 0; k < (plan).inputs; k++)
#endif

INLINE bool is_scalar(struct plan plan, int k) {
    return plan.scalars >> k & 1;
}

INLINE int array_count(struct plan plan) {
    return plan.inputs - __builtin_popcount(plan.scalars);
}

INLINE bool has_pickers(int layout) {
    return layout == LAYOUT_ANY || layout == LAYOUT_PICKED;
}

INLINE int unroll_of(struct plan plan) {
    if (plan.unroll)
        return plan.unroll;
    return plan.alternate ? 3 : VEC_BYTES > 16 || ISA_IS(neon) ? 4 : 2;
}

/* Whether the inputs are contiguous, but for the plan's scalars. */
INLINE bool has_dense_inputs(struct plan plan, const ptrdiff_t *steps) {
    ptrdiff_t difference = 0;
    EACH_INPUT (k, plan)
        difference |= steps[k] ^ (is_scalar(plan, k) ? 0 : LANE_BYTES);
    return difference == 0;
}

/* There must be at least one element. */
INLINE void open_source(struct source *source, struct plan plan, char **args,
                        const ptrdiff_t *steps) {
    source->plan = plan;
    source->has_room = false;
    EACH_INPUT (k, plan) {
        source->start[k] = args[k];
        source->step[k] = steps[k];
        if (is_scalar(plan, k))
            source->scalar[k] = load_splat(args[k]);
    }
}

/* One array, as it is. */
INLINE void open_array(struct source *source, const char *p, ptrdiff_t step) {
    open_source(source, (struct plan){.op = identity, .inputs = 1, .narrows = LANE_IS_HALF},
                (char **)&p, &step);
}

/* The first element after 0 at which a vector of the array is aligned, if any is. */
INLINE ptrdiff_t aligned_start(const char *array) {
    return LANES - (ptrdiff_t)((uintptr_t)array % VEC_BYTES / LANE_BYTES);
}

/* The bytes of cache that n elements take up. */
INLINE size_t touched(ptrdiff_t step, ptrdiff_t n) {
    return (size_t)n * (size_t)(distance_of(step) < LINE_BYTES ? distance_of(step) : LINE_BYTES);
}

INLINE size_t footprint(const struct source *source, int layout, ptrdiff_t n) {
    size_t bytes = 0;
    EACH_INPUT (k, source->plan) {
        if (!is_scalar(source->plan, k))
            bytes += touched(layout == LAYOUT_DENSE ? LANE_BYTES : source->step[k], n);
    }
    return bytes;
}

/* Of a source with one array. */
INLINE ptrdiff_t step_size(const struct source *source, int layout) {
    return layout == LAYOUT_DENSE ? LANE_BYTES : distance_of(source->step[0]);
}

/* A burst on one front is measured in results, and shrinks as the steps grow. Steps that skip
 * whole lines gain nothing from several fronts, and get 0. */
INLINE ptrdiff_t burst_bytes(ptrdiff_t widest_input, ptrdiff_t out_step) {
    ptrdiff_t widest = distance_of(out_step) > widest_input ? distance_of(out_step) : widest_input;
    if (widest >= 2 * (ptrdiff_t)LINE_BYTES)
        return 0;
    if (widest > 6 * LANE_BYTES)
        return BURST_BYTES / 8;
    if (widest > 4 * LANE_BYTES || distance_of(out_step) > LANE_BYTES)
        return BURST_BYTES / 4;
    return widest > LANE_BYTES ? BURST_BYTES / 2 : BURST_BYTES;
}

/* Readies a source of n elements for a layout that has_pickers. */
INLINE void attach_pickers(struct source *source, struct picker *pickers, ptrdiff_t n) {
    EACH_INPUT (k, source->plan) {
        if (!is_scalar(source->plan, k))
            prepare_picker(&pickers[k], source->step[k], n);
    }
    source->pickers = pickers;
}

INLINE vec load_input(const struct source *source, int k, int layout, ptrdiff_t i) {
    if (layout == LAYOUT_DENSE)
        return (source->plan.narrows ? load_in_halves
                                     : load_once)(source->start[k] + i * LANE_BYTES);
    if (layout == LAYOUT_GATHERED)
        return gather(opaque_offset(source->start[k], i * source->step[k]), source->step[k]);
#if VEC_MASKS
    if (source->has_room)
        return pick_with_room(source->start[k] + i * layout * LANE_BYTES, layout * LANE_BYTES);
    if (layout == LAYOUT_PICKED) {
        const char *at = opaque_offset(source->start[k], i * source->step[k]);
        if (array_count(source->plan) > 1 && source->step[k] == LANE_BYTES)
            return load(at);
        return UNLIKELY(source->step[k] == 0) ? load_splat(at) : pick(&source->pickers[k], at);
    }
#endif
    ptrdiff_t step = layout == LAYOUT_ANY ? source->step[k] : layout * LANE_BYTES;
    const char *p = source->start[k] + i * step;
    /* A lone array that is contiguous has another loop, wherever there are shuffles. */
    if (layout == LAYOUT_ANY && (array_count(source->plan) > 1 || !VEC_SHUFFLES) && LANES > 4 &&
        step == LANE_BYTES)
        return load(p);
    if (layout == LAYOUT_ANY)
        return load_strided(&source->pickers[k], opaque_offset(p, 0), step);
    return (source->plan.narrows ? load_to_widen : load_at_step)(p, step);
}

/* Prefetches `ahead` bytes beyond the n elements from i. Their steps are at most a line. */
INLINE void read_ahead(const struct source *source, int layout, ptrdiff_t i, ptrdiff_t n,
                       ptrdiff_t ahead) {
    if (!FOLLOWS_STRATEGY || LIKELY(ahead == 0))
        return;
    EACH_INPUT (k, source->plan) {
        bool is_constant = layout != LAYOUT_ANY && layout < LAYOUT_PICKED;
        ptrdiff_t step = is_constant ? layout * LANE_BYTES : source->step[k];
        if (is_scalar(source->plan, k))
            continue;
        const char *p = source->start[k] + i * step + (step < 0 ? -ahead : ahead);
        if (layout == LAYOUT_GATHERED) { /* a loop over the lines would cost more than it saves */
            char *at = (char *)p;
            UNROLLED
            for (int lane_number = 0; lane_number < n; lane_number++)
                __builtin_prefetch(lane_address(&at, lane_number, step));
        } else if (layout == -1 && __builtin_constant_p(n)) { /* in the order of reading */
            UNROLLED
            for (ptrdiff_t at = 0; at < n * LANE_BYTES; at += LINE_BYTES)
                __builtin_prefetch(p - at);
        } else {
            for (ptrdiff_t at = 0; at < n * distance_of(step); at += LINE_BYTES)
                __builtin_prefetch(p + at);
        }
    }
}

/* The body of a function that returns the op's result, with `input` as the k-th array's vector. */
#define RETURN_RESULT(source, k, input)                                                            \
    vec in[MAX_INPUTS];                                                                            \
    EACH_INPUT (k, (source)->plan)                                                                 \
        in[k] = is_scalar((source)->plan, k) ? (source)->scalar[k] : (input);                      \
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
