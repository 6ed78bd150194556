/* The elementwise driver's loops, and its path for contiguous operands. There is no tail loop: the
 * first and the last vector overlap the body, whose stores are aligned. */
#pragma once

#include "kernels/loops/source.h"

struct route {
    struct visit_order order;
    bool streaming;
};

INLINE bool fits_caches(const struct strategy *strategy, size_t footprint) {
    return LIKELY(footprint < strategy->fronts_bytes && footprint < strategy->streaming_bytes);
}

/* How to cover elements [from, last) of an output. Unless the call is in place, a contiguous
 * output's vector at `from` must be aligned if any is. */
INLINE struct route plan_route(const struct source *source, int layout, const char *out,
                               ptrdiff_t step, ptrdiff_t from, ptrdiff_t last,
                               const struct strategy *strategy) {
    size_t bytes = footprint(source, layout, last + LANES) + touched(step, last + LANES);
    if (fits_caches(strategy, bytes))
        return (struct route){plan_visits(from, last, 1, 0, 0), false};
    bool streaming = VEC_X86 && bytes >= strategy->streaming_bytes && step == LANE_BYTES &&
                     (uintptr_t)out % LANE_BYTES == 0;
    EACH_INPUT (k, source->plan)
        streaming &= source->start[k] != out; /* in place, lines are cached */
    ptrdiff_t to_line = (ptrdiff_t)(-(uintptr_t)(out + from * LANE_BYTES) % LINE_BYTES);
    ptrdiff_t base = from + to_line / VEC_BYTES * LANES; /* whole vectors, so no segments overlap */
    /* A strided loop pays more for each segment. */
    int fronts = fronts_for(strategy, layout == LAYOUT_DENSE ? bytes : bytes / 2);
    return (struct route){plan_visits(from, last, fronts, base, burst_bytes(source, layout, step)),
                          streaming};
}

INLINE void store_block(char *p, const vec *results, int count, bool streaming, bool narrowed) {
    if (UNLIKELY(streaming)) {
        UNROLLED
        for (ptrdiff_t u = 0; u < count; u++)
            store_streaming(p + u * VEC_BYTES, results[u]);
    } else {
        UNROLLED
        for (ptrdiff_t u = 0; u < count; u++)
            (narrowed ? store_narrowed : store)(p + u * VEC_BYTES, results[u]);
    }
}

/* Stores whole blocks of `unroll` vectors from element i, while their last starts before `to`. */
INLINE ptrdiff_t map_blocks(const struct source *source, int layout, int unroll, char *out,
                            ptrdiff_t i, ptrdiff_t to, bool streaming) {
    struct source last = *source;
    if (unroll > 1 && source->plan.alternate)
        last.plan.op = source->plan.alternate;
    ROLLED
    for (; i < to - (unroll - 1) * LANES; i += unroll * LANES) {
        vec results[MAX_UNROLL];
        UNROLLED
        for (int u = 0; u < unroll - 1; u++)
            results[u] = fetch(source, layout, i + u * LANES);
        results[unroll - 1] = fetch(&last, layout, i + (unroll - 1) * LANES);
        store_block(out + i * LANE_BYTES, results, unroll, streaming, source->plan.narrows);
    }
    return i;
}

/* Stores the vectors that start in [i, to). */
INLINE void map_range(const struct source *source, int layout, int unroll, char *out, ptrdiff_t i,
                      ptrdiff_t to, bool streaming) {
    i = map_blocks(source, layout, unroll, out, i, to, streaming);
    if (unroll > 1)
        map_blocks(source, layout, 1, out, i, to, streaming);
}

INLINE bool is_dense(struct plan plan, const ptrdiff_t *steps) {
    return has_dense_inputs(plan, steps) && steps[plan.inputs] == LANE_BYTES;
}

/* For operands that are is_dense. The ends are computed first, so in place is safe. */
INLINE void map_dense(struct plan plan, char **args, ptrdiff_t n, const ptrdiff_t *steps,
                      const struct strategy *strategy) {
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
    if (last > LANES) {
        struct route route =
            plan_route(&source, LAYOUT_DENSE, out, LANE_BYTES, aligned_start(out), last, strategy);
        EACH_SEGMENT (route.order)
            map_range(&source, LAYOUT_DENSE, unroll_of(plan), out, route.order.from, route.order.to,
                      route.streaming);
        if (UNLIKELY(route.streaming))
            finish_streaming();
    }
    store(out, head);
    store(out + last * LANE_BYTES, tail);
}

INLINE void put(char *p, ptrdiff_t step, vec v, bool streaming) {
    if (UNLIKELY(step != LANE_BYTES))
        scatter(walk(p, 0), step, v);
    else if (UNLIKELY(streaming))
        store_streaming(p, v);
    else
        store(p, v);
}
