/* The elementwise driver for operands that are not all contiguous. It chooses one of the loops in
 * strided_loops.h, and does no more set-up than the length repays. */
#pragma once

#include "kbench.h"
#include "kernels/loops/strided_loops.h"

struct map_functions {
    kbench_kernel *kernel;
    map_loop *common, *gathered, *scattered, *any;
    void (*map_long)(char **args, const ptrdiff_t *steps, ptrdiff_t n, map_loop *loop,
                     const struct strategy *strategy);
};

/* Which loops this ISA and dtype use; the others are left empty, to save build time. With few
 * lanes, the branches of LAYOUT_ANY would cost as much as gathering does. */
enum {
    HAS_common_LOOP = VEC_SHUFFLES,
    HAS_gathered_LOOP = !MANY_LANES && VEC_BYTES > 16,
    HAS_scattered_LOOP = VEC_SHUFFLES,
    HAS_any_LOOP = true
};

/* From so many elements a call repays pickers, and then aligned stores and a route. */
enum {
    PICKED_ELEMENTS = MANY_LANES ? 4 * LANES : 2 * (ptrdiff_t)ELEMENTS_PER_PIECE,
    ROUTED_ELEMENTS = 16 * LANES
};

INLINE bool is_in_place(struct plan plan, char **args) {
    bool same = false;
    EACH_INPUT (k, plan)
        same |= !is_scalar(plan, k) && args[k] == args[plan.inputs];
    return same;
}

INLINE bool suits_common(struct plan plan, ptrdiff_t n, const ptrdiff_t *steps) {
    ptrdiff_t step = first_array_step(plan, steps);
    bool suits = HAS_common_LOOP && plan.inputs - __builtin_popcount(plan.scalars) <= 2;
    EACH_INPUT (k, plan)
        suits &= steps[k] == (is_scalar(plan, k) ? 0 : step);
    return n >= LANES && suits && steps[plan.inputs] == LANE_BYTES &&
           (step == -LANE_BYTES || step == 2 * LANE_BYTES || step == 3 * LANE_BYTES);
}

INLINE bool suits_gathered(struct plan plan, const ptrdiff_t *steps) {
    bool suits = HAS_gathered_LOOP && steps[plan.inputs] == LANE_BYTES;
    EACH_INPUT (k, plan)
        suits &= is_scalar(plan, k) || LANES <= 4 || distance_of(steps[k]) > 2 * LANE_BYTES;
    return suits;
}

INLINE void map_long(struct plan plan, char **args, const ptrdiff_t *steps, ptrdiff_t n,
                     map_loop *loop, bool picks, const struct strategy *strategy) {
    struct source source;
    struct picker pickers[MAX_INPUTS];
    open_source(&source, plan, args, steps);
    if (picks)
        attach_pickers(&source, pickers, n);
    char *out = args[plan.inputs];
    ptrdiff_t step = steps[plan.inputs], from = 0;
    if (n >= ROUTED_ELEMENTS && step == LANE_BYTES && !is_in_place(plan, args))
        from = aligned_start(out) % LANES;
    if (from > 0)
        loop(args, steps, pickers, 0, LANES, (struct store_hints){0});
    if (n >= ROUTED_ELEMENTS &&
        !fits_caches(strategy, footprint(&source, LAYOUT_ANY, n) + touched(step, n))) {
        ptrdiff_t end = n - (n - from) % LANES;
        struct route route = plan_route(&source, LAYOUT_ANY, out, step, from, end, strategy);
        EACH_SEGMENT (route.order)
            loop(args, steps, pickers, route.order.from, route.order.to,
                 (struct store_hints){.streaming = route.streaming});
        if (route.streaming)
            finish_streaming();
        from = end;
    }
    loop(args, steps, pickers, from, n,
         (struct store_hints){.prefetch_bytes = strategy->prefetch_bytes});
}

/* Calls a kernel on the same elements from the other end. */
OUTLINE void call_backwards(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                            kbench_kernel *kernel, int operands, void *data) {
    char *ends[MAX_INPUTS];
    ptrdiff_t back[MAX_INPUTS];
    for (int k = 0; k < operands; k++) {
        ends[k] = args[k] + (dims[0] - 1) * steps[k];
        back[k] = -steps[k];
    }
    kernel(ends, dims, back, data);
}

INLINE void run_loop(struct map_functions functions, map_loop *loop, char **args,
                     const ptrdiff_t *steps, ptrdiff_t n, ptrdiff_t long_elements,
                     const struct strategy *strategy) {
    static const struct picker no_pickers[MAX_INPUTS];
    if (n >= long_elements)
        functions.map_long(args, steps, n, loop, strategy);
    else
        loop(args, steps, no_pickers, 0, n, (struct store_hints){0});
}

INLINE void map_strided(struct plan plan, struct map_functions functions, char **args,
                        const ptrdiff_t *dims, const ptrdiff_t *steps, void *strategy) {
    ptrdiff_t n = dims[0], whole = n & -LANES;
    if (n >= LANES) {
        if (suits_common(plan, n, steps)) {
            run_loop(functions, functions.common, args, steps, n, ROUTED_ELEMENTS, strategy);
            return;
        }
        if (steps[plan.inputs] == -LANE_BYTES && n >= 2 * LANES) {
            call_backwards(args, dims, steps, functions.kernel, plan.inputs + 1, strategy);
            return;
        }
        if (3 * (n - whole) > LANES && !is_in_place(plan, args))
            whole = n; /* a vector that overlaps is cheaper than so many single elements */
    }
    if (whole < n && n > 0)
        map_singly(plan, args, steps, whole, n);
    if (whole <= 0)
        return;
    if (HAS_scattered_LOOP && has_dense_inputs(plan, steps))
        run_loop(functions, functions.scattered, args, steps, whole, 4 * (ptrdiff_t)ROUTED_ELEMENTS,
                 strategy);
    else if (suits_gathered(plan, steps))
        run_loop(functions, functions.gathered, args, steps, whole, 4 * (ptrdiff_t)ROUTED_ELEMENTS,
                 strategy);
    else
        run_loop(functions, functions.any, args, steps, whole, PICKED_ELEMENTS, strategy);
}
