/* The loops of the elementwise driver for operands that are not all contiguous. Each becomes a
 * small function of its own: in a large one, GCC spills the pointers. map_strided.h chooses among
 * them. */
#pragma once

#include "kernels/loops/map.h"

/* A loop stores elements [from, end). If those are not whole vectors, its last reaches back over
 * the one before; then the call must be neither in place nor streaming. */
#define LOOP_PARAMETERS                                                                            \
    char **args, const ptrdiff_t *steps, const struct picker *pickers, ptrdiff_t from,             \
        ptrdiff_t end, struct memory_hints hints
typedef void map_loop(LOOP_PARAMETERS);

/* Runs its body on the whole vectors that start in [from, to), then on one that ends at `end`. */
#define EACH_RANGE(from, to, end)                                                                  \
    for (ptrdiff_t to = (end)-LANES + 1, left = ((end) - (from)) & (LANES - 1) ? 2 : 1; left > 0;  \
         left--, (from) = to - 1)

INLINE struct source source_of(struct plan plan, char **args, const ptrdiff_t *steps,
                               const struct picker *pickers) {
    struct source source;
    open_source(&source, plan, args, steps);
    source.pickers = pickers;
    return source;
}

INLINE ptrdiff_t first_array_step(struct plan plan, const ptrdiff_t *steps) {
    return steps[__builtin_ctz(~plan.scalars)];
}

INLINE int unroll_at_step(struct plan plan, int layout) {
    /* Shuffles compete with an alternate op, so the more there are, the less it gets to do. */
    int pieces = pieces_for(layout * LANE_BYTES);
    if (plan.alternate && (pieces < 3 || VEC_BYTES > 32))
        return pieces == 2 ? 5 : 4;
    if (plan.alternate || VEC_BYTES == 16)
        return 1;
    if (VEC_BYTES == LINE_BYTES)
        return layout == -1 && !plan.narrows ? 1 : 2;
    return plan.inputs == 1 && (plan.narrows || layout == -1) ? 4 : 2;
}

INLINE void loop_in_layout(struct plan plan, int layout, int unroll, LOOP_PARAMETERS) {
    const struct source source = source_of(plan, args, steps, pickers);
    char *out = args[plan.inputs];
    EACH_RANGE (from, to, end)
        map_range(&source, layout, unroll, out, from, to, hints);
}

/* Contiguous operands, when they are so large as to want a route. Memory then sets the pace. */
INLINE void loop_routed(struct plan plan, LOOP_PARAMETERS) {
    int unroll = plan.alternate ? unroll_of(plan) : VEC_BYTES < LINE_BYTES ? 2 : 1;
    loop_in_layout(plan, LAYOUT_DENSE, unroll, args, steps, pickers, from, end, hints);
}

/* The arrays share a step of -1, 2 or 3, whose shuffles are constants. The output is contiguous. */
INLINE void loop_common(struct plan plan, LOOP_PARAMETERS) {
#define LOOP_AT_STEP(layout)                                                                       \
    loop_in_layout(plan, layout, unroll_at_step(plan, layout), args, steps, pickers, from, end,    \
                   hints)
    /* From memory, the hardware prefetches better alone at 2 and 3, unless the op is slow or its
     * loads cross lines. */
    const int first = __builtin_ctz(~plan.scalars);
    if (hints.streaming && steps[first] > 0 && !plan.narrows && !LANE_IS_BF16 &&
        (uintptr_t)(args[first] + from * steps[first]) % VEC_BYTES == 0)
        hints.input_distance = 0;
    if (first_array_step(plan, steps) < 0)
        LOOP_AT_STEP(-1);
    else if (first_array_step(plan, steps) == 2 * LANE_BYTES)
        LOOP_AT_STEP(2);
    else
        LOOP_AT_STEP(3);
}

/* A load for each lane of each array. The output is contiguous. The loop is so short that a branch
 * for each hint would slow it by a quarter, so it has a copy that prefetches, and a call that
 * streams takes loop_any. */
INLINE void loop_gathered(struct plan plan, LOOP_PARAMETERS) {
    int unroll = HAS_SHORT_GATHER && array_count(plan) == 1 ? 16 / LANES : 1;
    if (UNLIKELY(hints.input_distance))
        loop_in_layout(plan, LAYOUT_GATHERED, 1, args, steps, pickers, from, end,
                       (struct memory_hints){.input_distance = hints.input_distance});
    else
        loop_in_layout(plan, LAYOUT_GATHERED, unroll, args, steps, pickers, from, end,
                       (struct memory_hints){0});
}

#if VEC_MASKS
/* Only the output is strided, by a step that suits a placer. The hardware does not foresee masked
 * stores, so the output is fetched ahead as an input is. */
INLINE void loop_scattered(struct plan plan, LOOP_PARAMETERS) {
    const struct source source = source_of(plan, args, steps, pickers);
    char *out = args[plan.inputs];
    ptrdiff_t step = steps[plan.inputs];
    struct source output;
    open_array(&output, out, step);
    struct placer placer;
    fill_placer(&placer, step);
    EACH_RANGE (from, to, end) {
        ROLLED
        for (ptrdiff_t i = from; i < to; i += LANES) {
            read_ahead(&output, LAYOUT_ANY, i, LANES, hints.input_distance);
            place(&placer, out + i * step, fetch(&source, LAYOUT_DENSE, i));
        }
    }
}

/* Each input is contiguous or a scalar, or suits a picker. The output is contiguous. */
INLINE void loop_any(struct plan plan, LOOP_PARAMETERS) {
    loop_in_layout(plan, LAYOUT_PICKED, 1, args, steps, pickers, from, end, hints);
}
#else
/* Only the output is strided. If its elements are close and cached, they are fetched ahead. */
INLINE void loop_scattered(struct plan plan, LOOP_PARAMETERS) {
    const struct source source = source_of(plan, args, steps, pickers);
    char *out = args[plan.inputs];
    ptrdiff_t step = steps[plan.inputs];
    ptrdiff_t ahead = step > 0 && step <= LINE_BYTES / 2 ? hints.output_distance : 0;
    EACH_RANGE (from, to, end) {
        ROLLED
        for (ptrdiff_t i = from; i < to; i += LANES) {
            if (ahead)
                __builtin_prefetch(out + i * step + ahead);
            if (ahead && LANES > 4)
                __builtin_prefetch(out + (i + LANES / 2) * step + ahead);
            scatter(opaque_offset(out, i * step), step, fetch(&source, LAYOUT_DENSE, i));
        }
    }
}

INLINE void loop_any(struct plan plan, LOOP_PARAMETERS) {
    const struct source source = source_of(plan, args, steps, pickers);
    char *out = args[plan.inputs];
    ptrdiff_t step = steps[plan.inputs];
    EACH_RANGE (from, to, end) {
        ROLLED
        for (ptrdiff_t i = from; i < to; i += LANES) {
            read_ahead(&source, LAYOUT_ANY, i, LANES, hints.input_distance);
            put(out + i * step, step, fetch(&source, LAYOUT_ANY, i), hints.streaming);
        }
    }
}
#endif

/* An element at a time, for any range. */
INLINE void loop_singly(struct plan plan, LOOP_PARAMETERS) {
    (void)hints;
    const struct source source = source_of(plan, args, steps, pickers);
    char *out = args[plan.inputs];
    ptrdiff_t step = steps[plan.inputs];
    ROLLED
    for (ptrdiff_t i = from; i < end; i++)
        UNALIGNED(ulane, out + i * step) = first_lane(fetch_one(&source, i));
}
