/* The elementwise driver for operands that are not all contiguous. It chooses one of the loops in
 * strided_loops.h, and does no more set-up than the length repays. */
#pragma once

#include "kernels/loops/route.h"

struct map_functions {
    kbench_kernel *narrower; /* the strided entry of the variant below */
    map_loop *common, *gathered, *scattered, *any, *singly;
};

/* Which loops this ISA and dtype use; the others are left empty, to save build time. With few
 * lanes, the branches of LAYOUT_ANY would cost as much as gathering does. */
enum {
    HAS_routed_LOOP = FOLLOWS_STRATEGY,
    HAS_singly_LOOP = true,
    HAS_common_LOOP = VEC_SHUFFLES,
    HAS_gathered_LOOP = HAS_SHORT_GATHER,
    HAS_scattered_LOOP = VEC_SHUFFLES && !(VEC_MASKS && LANE_BITS == 64),
    HAS_any_LOOP = true
};

/* Fewer go singly at once, if the op is cheap: they are done before another loop could start. */
enum { FEW_STRIDED_ELEMENTS = LANE_IS_FLOAT || LANE_BITS < 32 ? 8 : 16 };

#if VEC_MASKS
/* Under this length, a strided call is faster in 256 bits, as measured on Zen 5. */
enum { LEAST_WIDE_ELEMENTS = 128 };

/* The length from which a picker or a placer saves more than its set-up costs. With few lanes,
 * gathering is nearly as fast once there are over two pieces. */
INLINE ptrdiff_t elements_to_repay(ptrdiff_t step) {
    if (LANES > 16 || distance_of(step) <= 2 * LANE_BYTES)
        return LEAST_WIDE_ELEMENTS;
    return (distance_of(step) <= 3 * LANE_BYTES ? 3 : 16) * (ptrdiff_t)LEAST_WIDE_ELEMENTS;
}

/* Wider vectors gain nothing where each element is a load or a store of its own, or where a call is
 * too short to repay their set-up, so those calls go to the 256-bit kernel. */
INLINE bool suits_narrower(struct plan plan, ptrdiff_t n, const ptrdiff_t *steps) {
    ptrdiff_t step = steps[plan.inputs];
    if (n < LEAST_WIDE_ELEMENTS)
        return true;
    if (distance_of(step) != LANE_BYTES)
        return !HAS_scattered_LOOP || !suits_placer(step) || !has_dense_inputs(plan, steps) ||
               n < 2 * elements_to_repay(step);
    EACH_INPUT (k, plan) {
        if (!is_scalar(plan, k) && steps[k] != 0 &&
            (!suits_picker(steps[k]) || n < elements_to_repay(steps[k])))
            return true;
    }
    return false;
}

enum { PICKED_ELEMENTS = 0 };
#else
/* Half a vector is better than single elements, unless it converts f16 in software. */
INLINE bool suits_narrower(struct plan plan, ptrdiff_t n, const ptrdiff_t *steps) {
    (void)plan, (void)steps;
    return VEC_BYTES == 32 && !LANE_IS_F16 && MANY_LANES && n >= LANES / 2 && n < LANES;
}

/* In a shorter call, preparing pickers costs more than they save. */
enum { PICKED_ELEMENTS = MANY_LANES ? 4 * LANES : 2 * (ptrdiff_t)ELEMENTS_PER_PIECE };
#endif

/* The same for a reduction of a strided array. */
INLINE bool reduces_narrower(ptrdiff_t n, ptrdiff_t step) {
    const struct plan one_array = {.inputs = 1};
    return VEC_MASKS && suits_narrower(one_array, n / 2, (const ptrdiff_t[]){step, LANE_BYTES});
}

INLINE bool suits_common(struct plan plan, ptrdiff_t n, const ptrdiff_t *steps) {
    ptrdiff_t step = first_array_step(plan, steps);
    bool suits = HAS_common_LOOP && array_count(plan) <= 2;
    EACH_INPUT (k, plan)
        suits &= steps[k] == (is_scalar(plan, k) ? 0 : step);
    return n >= LANES && suits && steps[plan.inputs] == LANE_BYTES &&
           (step == -LANE_BYTES || step == 2 * LANE_BYTES || step == 3 * LANE_BYTES);
}

/* At steps of several lines, the output is too small a part of the traffic to gain by streaming. */
INLINE bool suits_gathered(struct plan plan, ptrdiff_t n, const ptrdiff_t *steps,
                           const struct strategy *strategy) {
    bool suits = HAS_gathered_LOOP && steps[plan.inputs] == LANE_BYTES, skips_lines = false;
    size_t bytes = touched(LANE_BYTES, n);
    EACH_INPUT (k, plan) {
        suits &= is_scalar(plan, k) || LANES <= 4 || distance_of(steps[k]) > 2 * LANE_BYTES;
        skips_lines |= distance_of(steps[k]) > 2 * (ptrdiff_t)LINE_BYTES;
        bytes += touched(steps[k], n);
    }
    return suits && (skips_lines || bytes < strategy->streaming_bytes);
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

/* An output that runs backwards is contiguous from its other end. Returns whether it was one. */
INLINE bool try_backwards(kbench_kernel *kernel, int inputs, char **args, const ptrdiff_t *dims,
                          const ptrdiff_t *steps, void *strategy) {
    ptrdiff_t least = !VEC_MASKS ? 2 * LANES : LANES < 16 ? LANES : 16;
    if (LIKELY(steps[inputs] != -LANE_BYTES) || dims[0] < least)
        return false;
    call_backwards(args, dims, steps, kernel, inputs + 1, strategy);
    return true;
}

INLINE void run_loop(struct plan plan, map_loop *loop, bool picks, char **args, ptrdiff_t n,
                     const ptrdiff_t *steps, void *strategy, ptrdiff_t long_elements) {
    static const struct picker no_pickers[MAX_ARRAY_INPUTS];
    if (n >= long_elements)
        map_long(args, n, steps, strategy, loop, (struct long_call){plan.inputs, picks});
    else
        loop(args, steps, no_pickers, 0, n, (struct memory_hints){0});
}

/* Returns false, and writes nothing, unless the call is one that needs no stack frame here. */
INLINE bool try_common_or_narrower(struct plan plan, struct map_functions functions, char **args,
                                   const ptrdiff_t *dims, const ptrdiff_t *steps, void *strategy) {
    if (VEC_MASKS && dims[0] < 2 * LANES)
        functions.narrower(args, dims, steps, strategy);
    else if (suits_common(plan, dims[0], steps))
        run_loop(plan, functions.common, false, args, dims[0], steps, strategy, ROUTED_ELEMENTS);
    else if (suits_narrower(plan, dims[0], steps))
        functions.narrower(args, dims, steps, strategy);
    else
        return false;
    return true;
}

/* For all other calls. */
INLINE void map_strided(struct plan plan, struct map_functions functions, char **args,
                        const ptrdiff_t *dims, const ptrdiff_t *steps, void *strategy) {
    ptrdiff_t n = dims[0], whole = n & -LANES;
#if VEC_MASKS
    if (n < LEAST_WIDE_ELEMENTS) /* the narrower variant has taken it */
        __builtin_unreachable();
#endif
    /* It has also taken any call whose only array is in place. */
    bool in_place = (!VEC_MASKS || array_count(plan) > 1) && is_in_place(plan, args);
    /* A vector that overlaps is cheaper than so many single elements. */
    if (n >= LANES && (VEC_MASKS || 3 * (n - whole) > LANES) && !in_place)
        whole = n;
    if (whole < n && n > 0)
        functions.singly(args, steps, NULL, whole, n, (struct memory_hints){0});
    if (!VEC_MASKS && whole <= 0)
        return;
    const ptrdiff_t long_elements = 4 * (ptrdiff_t)ROUTED_ELEMENTS;
    if (HAS_scattered_LOOP && has_dense_inputs(plan, steps))
        run_loop(plan, functions.scattered, false, args, whole, steps, strategy, long_elements);
    else if (suits_gathered(plan, n, steps, strategy))
        run_loop(plan, functions.gathered, false, args, whole, steps, strategy, long_elements);
    else
        run_loop(plan, functions.any, true, args, whole, steps, strategy, PICKED_ELEMENTS);
}
