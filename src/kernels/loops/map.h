/* The elementwise driver. It has no tail loop: the first and the last vector overlap the body,
 * whose stores are aligned. Both are computed before anything is stored, so in place is safe. */
#pragma once

#include "kernels/loops/source.h"
#include "kernels/loops/streaming.h"

/* The first element after 0 at which a vector of the output is aligned, if any is. */
INLINE ptrdiff_t aligned_start(const char *out) {
    return LANES - (ptrdiff_t)((uintptr_t)out % VEC_BYTES / LANE_BYTES);
}

INLINE bool should_stream(const struct source *source, const char *out, ptrdiff_t n) {
    if (!VEC_X86 || source->plan.stores == STORES_CACHED)
        return false;
    size_t arrays = 1 + (size_t)(source->plan.inputs - __builtin_popcount(source->plan.scalars));
    if (source->plan.stores == STORES_BY_SIZE) {
        if (LIKELY((size_t)n * LANE_BYTES * arrays < STREAMING_BYTES))
            return false;
        /* In place, the lines are in the cache already. */
        EACH_INPUT(k, source->plan) if (source->start[k] == out) return false;
    }
    return (uintptr_t)out % LANE_BYTES == 0;
}

/* Stores whole blocks of `unroll` vectors from element i while they start before `last`. */
INLINE ptrdiff_t map_blocks(const struct source *source, int layout, int unroll, char *out,
                            ptrdiff_t i, ptrdiff_t last, bool streaming) {
    ROLLED for (; i < last - (unroll - 1) * LANES; i += unroll * LANES) {
        vec results[MAX_UNROLL];
        UNROLLED for (int u = 0; u < unroll; u++) results[u] = fetch(source, layout, i + u * LANES);
        char *p = out + i * LANE_BYTES;
        if (UNLIKELY(streaming)) {
            UNROLLED for (ptrdiff_t u = 0; u < unroll; u++)
                store_streaming(p + u * VEC_BYTES, results[u]);
        } else {
            UNROLLED for (ptrdiff_t u = 0; u < unroll; u++) store(p + u * VEC_BYTES, results[u]);
        }
    }
    return i;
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
        bool streaming = should_stream(&source, out, n);
        ptrdiff_t i = aligned_start(out);
        i = map_blocks(&source, LAYOUT_DENSE, unroll_of(plan), out, i, last, streaming);
        if (unroll_of(plan) > 1)
            map_blocks(&source, LAYOUT_DENSE, 1, out, i, last, false);
        if (UNLIKELY(streaming))
            finish_streaming();
    }
    store(out, head);
    store(out + last * LANE_BYTES, tail);
}

/* A loop of its own for one array at a small step, with the picker in registers. */
INLINE bool map_picked(const struct source *source, int pieces, char *out, ptrdiff_t last,
                       bool streaming) {
    const struct picker *shared = source->pickers;
    if (pieces > MAX_PIECES || shared->pieces != pieces)
        return false;
    struct picker picker;
    picker.lowest = shared->lowest, picker.last = shared->last, picker.gap = shared->gap;
    UNROLLED for (int k = 0; k < pieces; k++) picker.indices[k] = shared->indices[k];
    struct source local = *source;
    local.pickers = &picker;
    map_blocks(&local, pieces, 1, out, aligned_start(out), last, streaming);
    return true;
}

INLINE void put(char *p, ptrdiff_t step, vec v, bool streaming) {
    if (step != LANE_BYTES)
        scatter(p, step, v);
    else if (streaming)
        store_streaming(p, v);
    else
        store(p, v);
}

INLINE void map_vectors(const struct source *source, char *out, ptrdiff_t step, ptrdiff_t n) {
    ptrdiff_t last = n - LANES;
    vec ends[2];
    ROLLED for (ptrdiff_t e = 0; e < 2; e++) ends[e] = fetch(source, LAYOUT_ANY, e * last);
    bool contiguous = step == LANE_BYTES;
    bool streaming = contiguous && should_stream(source, out, n);
    bool one_array = (source->plan.scalars | 1) == (1U << source->plan.inputs) - 1;
    if (!(VEC_SHUFFLES && one_array && contiguous &&
          (map_picked(source, 1, out, last, streaming) ||
           map_picked(source, 2, out, last, streaming) ||
           map_picked(source, 3, out, last, streaming)))) {
        ROLLED for (ptrdiff_t i = contiguous ? aligned_start(out) : LANES; i < last; i += LANES)
            put(out + i * step, step, fetch(source, LAYOUT_ANY, i), streaming);
    }
    if (streaming)
        finish_streaming();
    ROLLED for (ptrdiff_t e = 0; e < 2; e++) put(out + e * last * step, step, ends[e], false);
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
        ROLLED for (ptrdiff_t i = 0; i < n; i++) UNALIGNED(ulane, out + i * step) =
            first_lane(fetch_one(&source, i));
        return;
    }
    if (step == -LANE_BYTES) { /* walk everything backwards, and the stores are contiguous */
        EACH_INPUT(k, plan) {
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
