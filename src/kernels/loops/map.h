/* The elementwise driver's loops, and its path for contiguous operands. There is no tail loop: the
 * first and the last vector overlap the body, whose stores are aligned. */
#pragma once

#include "kernels/loops/source.h"

/* A shorter call is over before aligning its stores, or any trick, could save what it costs. */
enum { ROUTED_ELEMENTS = 16 * LANES };

/* What the strategy asks of a loop. It fits in a register. */
struct memory_hints {
    bool streaming;
    int16_t input_distance, output_distance;
};

INLINE void store_block(char *p, const vec *results, int count, bool streaming, bool narrowed) {
    if (FOLLOWS_STRATEGY && UNLIKELY(streaming)) {
        UNROLLED
        for (ptrdiff_t u = 0; u < count; u++)
            store_streaming(p + u * VEC_BYTES, results[u]);
    } else {
        UNROLLED
        for (ptrdiff_t u = 0; u < count; u++) {
            (narrowed ? store_narrowed : store)(p + u * VEC_BYTES, results[u]);
            keep_memory_order();
        }
    }
}

/* Stores whole blocks of `unroll` vectors from element i, while their last starts before `to`. */
INLINE ptrdiff_t map_blocks(const struct source *source, int layout, int unroll, char *out,
                            ptrdiff_t i, ptrdiff_t to, struct memory_hints hints) {
    struct source usual = *source;
    usual.has_room = VEC_MASKS && unroll > 1 && (layout == 2 || layout == 3);
    to -= usual.has_room;
    struct source last = usual;
    if (unroll > 1 && source->plan.alternate)
        last.plan.op = source->plan.alternate;
    ROLLED
    for (; i < to - (unroll - 1) * LANES; i += unroll * LANES) {
        read_ahead(source, layout, i, unroll * LANES, hints.input_distance);
        vec results[MAX_UNROLL];
        UNROLLED
        for (int u = 0; u < unroll - 1; u++) {
            results[u] = fetch(&usual, layout, i + u * LANES);
            keep_memory_order();
        }
        results[unroll - 1] = fetch(&last, layout, i + (unroll - 1) * LANES);
        store_block(out + i * LANE_BYTES, results, unroll, hints.streaming, source->plan.narrows);
    }
    return i;
}

/* Stores the vectors that start in [i, to). */
INLINE void map_range(const struct source *source, int layout, int unroll, char *out, ptrdiff_t i,
                      ptrdiff_t to, struct memory_hints hints) {
    i = map_blocks(source, layout, unroll, out, i, to, hints);
    if (unroll > 1)
        map_blocks(source, layout, 1, out, i, to,
                   (struct memory_hints){.streaming = hints.streaming});
}

INLINE bool is_dense(struct plan plan, const ptrdiff_t *steps) {
    return has_dense_inputs(plan, steps) && steps[plan.inputs] == LANE_BYTES;
}

INLINE bool is_in_place(struct plan plan, char **args) {
    bool same = false;
    EACH_INPUT (k, plan)
        same |= !is_scalar(plan, k) && args[k] == args[plan.inputs];
    return same;
}

/* Whether the strategy has a trick for n dense elements. In place, the output is cached anyway. */
INLINE bool wants_route(struct plan plan, char **args, ptrdiff_t n,
                        const struct strategy *strategy) {
    size_t bytes = (size_t)n * LANE_BYTES * (size_t)(array_count(plan) + 1);
    if (!FOLLOWS_STRATEGY || n < ROUTED_ELEMENTS)
        return false;
    return UNLIKELY(bytes >= strategy->fronts_bytes) ||
           (VEC_X86 && UNLIKELY(bytes >= strategy->streaming_bytes) && !is_in_place(plan, args)) ||
           (prefetches_cached(strategy, bytes - (size_t)n * LANE_BYTES) && is_in_place(plan, args));
}

/* For operands that are is_dense. The ends are computed first, so in place is safe. */
INLINE void map_dense(struct plan plan, char **args, ptrdiff_t n, const ptrdiff_t *steps) {
    if (UNLIKELY(n <= 0))
        return;
    struct source source;
    open_source(&source, plan, args, steps);
    char *out = args[plan.inputs];
    if (n < LANES) {
        store_short(out, n * LANE_BYTES, fetch_short(&source, n));
        return;
    }
    ptrdiff_t last = n - LANES;
    vec head = fetch(&source, LAYOUT_DENSE, 0), tail = fetch(&source, LAYOUT_DENSE, last);
    if (last > LANES)
        map_range(&source, LAYOUT_DENSE, unroll_of(plan), out, aligned_start(out), last,
                  (struct memory_hints){0});
    store(out, head);
    store(out + last * LANE_BYTES, tail);
}

INLINE void put(char *p, ptrdiff_t step, vec v, bool streaming) {
    if (UNLIKELY(step != LANE_BYTES))
        scatter(opaque_offset(p, 0), step, v);
    else if (FOLLOWS_STRATEGY && UNLIKELY(streaming))
        store_streaming(p, v);
    else
        store(p, v);
}
