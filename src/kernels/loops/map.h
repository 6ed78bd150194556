/* The elementwise driver. It has no tail loop: the first and the last vector overlap the body,
 * whose stores are aligned. Both are computed before anything is stored, so in place is safe. */
#pragma once

#include "kernels/loops/source.h"

struct route {
    struct tour tour;
    bool streaming;
};

/* How to cover elements [from, last) of an output. If it is contiguous, `from` is aligned_start. */
INLINE struct route plan_route(const struct source *source, int layout, const char *out,
                               ptrdiff_t step, ptrdiff_t from, ptrdiff_t last) {
    size_t bytes = footprint(source, layout, last + LANES) + touched(step, last + LANES);
    enum stores stores = source->plan.stores;
    if (stores != STORES_STREAMING && !is_far(bytes))
        return (struct route){plan_tour(from, last, false, 0, 0), false};
    bool wanted = bytes >= STREAMING_BYTES;
    EACH_INPUT (k, source->plan)
        wanted &= source->start[k] != out; /* in place, lines are cached */
    bool aligned = step == LANE_BYTES && (uintptr_t)out % LANE_BYTES == 0;
    ptrdiff_t to_line = (ptrdiff_t)(-(uintptr_t)(out + from * LANE_BYTES) % LINE_BYTES);
    ptrdiff_t base = from + (aligned ? to_line / LANE_BYTES : 0);
    bool far = is_far(layout == LAYOUT_DENSE ? bytes : bytes / 2); /* each stop costs it more */
    return (struct route){plan_tour(from, last, far, base, burst_bytes(layout)),
                          VEC_X86 && aligned &&
                              (stores == STORES_BY_SIZE ? wanted : stores == STORES_STREAMING)};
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

INLINE void map_route(const struct source *source, int layout, int unroll, char *out,
                      struct route route) {
    EACH_STOP (route.tour) {
        ptrdiff_t i = route.tour.from, to = route.tour.to;
        i = map_blocks(source, layout, unroll, out, i, to, route.streaming);
        if (unroll > 1)
            map_blocks(source, layout, 1, out, i, to, route.streaming);
    }
}

INLINE bool is_dense(struct plan plan, const ptrdiff_t *steps) {
    return has_dense_inputs(plan, steps) && steps[plan.inputs] == LANE_BYTES;
}

/* For operands that are is_dense. */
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
    if (last > LANES) {
        struct route route =
            plan_route(&source, LAYOUT_DENSE, out, LANE_BYTES, aligned_start(out), last);
        map_route(&source, LAYOUT_DENSE, unroll_of(plan), out, route);
        if (UNLIKELY(route.streaming))
            finish_streaming();
    }
    store(out, head);
    store(out + last * LANE_BYTES, tail);
}

/* The commonest steps of a lone array get loops of their own. */
INLINE bool map_at_step(const struct source *source, int layout, char *out, struct route route) {
    if (source->step[0] != layout * LANE_BYTES)
        return false;
    /* Shuffles compete with an alternate op, so the more there are, the less it gets to do. */
    int pieces = pieces_for(layout * LANE_BYTES);
    bool alternates = source->plan.alternate && (pieces < 3 || VEC_BYTES > 32);
    map_route(source, layout, alternates ? (pieces == 2 ? 5 : 4) : 1, out, route);
    return true;
}

/* With few lanes, the branches of LAYOUT_ANY would cost as much as the loads. */
INLINE bool map_gathered(const struct source *source, char *out, struct route route) {
    bool gathers = !MANY_LANES && VEC_BYTES > 16;
    EACH_INPUT (k, source->plan)
        gathers &= is_scalar(source->plan, k) ||
                   (source->pickers[k].pieces == 0 && source->step[k] != LANE_BYTES);
    if (gathers)
        map_route(source, LAYOUT_GATHERED, 1, out, route);
    return gathers;
}

INLINE bool map_specially(const struct source *source, char *out, struct route route) {
    bool one_array = (source->plan.scalars | 1) == (1U << source->plan.inputs) - 1;
    if (one_array && (map_at_step(source, -1, out, route) || map_at_step(source, 2, out, route) ||
                      map_at_step(source, 3, out, route)))
        return true;
    return map_gathered(source, out, route);
}

INLINE void put(char *p, ptrdiff_t step, vec v, bool streaming) {
    if (UNLIKELY(step != LANE_BYTES))
        scatter(walk(p, 0), step, v);
    else if (UNLIKELY(streaming))
        store_streaming(p, v);
    else
        store(p, v);
}

INLINE void map_vectors(const struct source *source, char *out, ptrdiff_t step, ptrdiff_t n) {
    ptrdiff_t last = n - LANES;
    vec ends[2];
    ROLLED
    for (ptrdiff_t e = 0; e < 2; e++)
        ends[e] = fetch(source, LAYOUT_ANY, e * last);
    bool contiguous = step == LANE_BYTES;
    struct route route =
        plan_route(source, LAYOUT_ANY, out, step, contiguous ? aligned_start(out) : LANES, last);
    if (!(VEC_SHUFFLES && contiguous && map_specially(source, out, route))) {
        EACH_STOP (route.tour) {
            ROLLED
            for (ptrdiff_t i = route.tour.from; i < route.tour.to; i += LANES)
                put(out + i * step, step, fetch(source, LAYOUT_ANY, i), route.streaming);
        }
    }
    if (route.streaming)
        finish_streaming();
    ROLLED
    for (ptrdiff_t e = 0; e < 2; e++)
        put(out + e * last * step, step, ends[e], false);
}

/* For any steps. */
INLINE void map_strided(struct plan plan, char **args, ptrdiff_t n, const ptrdiff_t *steps) {
    if (n <= 0)
        return;
    struct source source;
    open_source(&source, plan, args, steps);
    char *out = args[plan.inputs];
    ptrdiff_t step = steps[plan.inputs];
    if (n < LANES) {
        ROLLED
        for (ptrdiff_t i = 0; i < n; i++)
            UNALIGNED(ulane, out + i * step) = first_lane(fetch_one(&source, i));
        return;
    }
    if (step == -LANE_BYTES) { /* walk everything backwards, and the stores are contiguous */
        EACH_INPUT (k, plan) {
            source.start[k] += (n - 1) * source.step[k];
            source.step[k] = -source.step[k];
        }
        out += (n - 1) * step;
        step = LANE_BYTES;
    }
    struct picker pickers[MAX_INPUTS];
    attach_pickers(&source, pickers);
    map_vectors(&source, out, step, n);
}

/* A whole elementwise kernel: args and steps are those of the inputs, then the output's. */
INLINE void map(struct plan plan, char **args, ptrdiff_t n, const ptrdiff_t *steps) {
    if (is_dense(plan, steps))
        map_dense(plan, args, n, steps);
    else
        map_strided(plan, args, n, steps);
}
