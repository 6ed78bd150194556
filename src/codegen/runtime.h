/* What generated loops stand on. Such a loop covers whole vectors of one layout; the functions
 * here check the layout and see to both ends. This file is compiled with generated code only. */
#pragma once

#include "kernels/simd.h"

typedef void vector_loop(char **args, const ptrdiff_t *dims, const struct picker *pickers);

struct fast_path {
    struct plan plan;
    vector_loop *loop;
    ptrdiff_t steps[MAX_INPUTS];
    unsigned never_nan; /* bit k: it counts on scalar k being a number */
};

INLINE bool suits(const struct fast_path *path, char **args, ptrdiff_t n, const ptrdiff_t *steps) {
    bool same = n >= LANES;
    EACH_INPUT(k, path->plan) {
        same = same && steps[k] == path->steps[k];
#if LANE_IS_FLOAT
        same = same && !(path->never_nan >> k & 1 && any(is_nan(load_splat(args[k]))));
#endif
    }
    (void)args;
    return same;
}

/* `step` is a constant, so only one way of loading is left. */
INLINE vec load_stepped(const char *p, ptrdiff_t step, const struct picker *picker) {
    return pieces_for(step) ? pick(picker, pieces_for(step), p) : gather(p, step);
}

/* Gives the layout to fetch with. */
INLINE int open_path(const struct fast_path *path, char **args, struct source *source,
                     struct picker *pickers) {
    open_source(source, path->plan, args, path->steps);
    if (has_dense_inputs(path->plan, path->steps))
        return LAYOUT_DENSE;
    attach_pickers(source, pickers);
    return LAYOUT_ANY;
}

INLINE void run_loop(const struct fast_path *path, char **args, ptrdiff_t first, ptrdiff_t vectors,
                     const struct picker *pickers, void *out) {
    char *moved[MAX_INPUTS];
    EACH_INPUT(k, path->plan) moved[k] = args[k] + first * path->steps[k];
    moved[path->plan.inputs] = out;
    path->loop(moved, &vectors, pickers);
}

/* The first and the last vector overlap the loop's, and are computed before it stores anything. */
INLINE bool fast_map(const struct fast_path *path, char **args, ptrdiff_t n,
                     const ptrdiff_t *steps) {
    char *out = args[path->plan.inputs];
    ptrdiff_t step = path->steps[path->plan.inputs], last = n - LANES;
    bool streaming = path->plan.stores == STORES_STREAMING;
    if (UNLIKELY(!suits(path, args, n, steps) || steps[path->plan.inputs] != step ||
                 (streaming && (uintptr_t)out % LANE_BYTES)))
        return false;
    struct source source;
    struct picker pickers[MAX_INPUTS];
    int layout = open_path(path, args, &source, pickers);
    vec head = fetch(&source, layout, 0), tail = fetch(&source, layout, last);
    ptrdiff_t first = aligned_start(out), vectors = (ptrdiff_t)((size_t)(n - first) / LANES);
    run_loop(path, args, first, vectors, pickers, out + first * step);
    if (streaming)
        finish_streaming();
    put(out, step, head, false);
    put(out + last * step, step, tail, false);
    return true;
}

/* For every other layout. It is here to be right and to compile quickly. */
INLINE void map_singly(struct plan plan, char **args, ptrdiff_t n, const ptrdiff_t *steps) {
    struct source source;
    open_source(&source, plan, args, steps);
    ROLLED for (ptrdiff_t i = 0; i < n; i++) {
        ulane result = first_lane(fetch_one(&source, i));
        UNALIGNED(ulane, args[plan.inputs] + i * steps[plan.inputs]) = result;
    }
}

/* Each reduction has a type for partial results, a way to make one of a vector, and a join. */
typedef struct tally partial_max, partial_min;
#define start_max tally_of
#define start_min tally_of
#define join_max(a, b) combine(a, b, true)
#define join_min(a, b) combine(a, b, false)
#define join_sum(a, b) ((a) + (b))

INLINE bool fast_extreme(const struct fast_path *path, char **args, ptrdiff_t n,
                         const ptrdiff_t *steps, bool largest) {
    if (UNLIKELY(!suits(path, args, n, steps)))
        return false;
    struct source source;
    struct picker pickers[MAX_INPUTS];
    struct tally tally;
    int layout = open_path(path, args, &source, pickers);
    run_loop(path, args, 0, n / LANES, pickers, &tally);
    tally = combine(tally, tally_of(fetch(&source, layout, n - LANES)), largest);
    UNALIGNED(ulane, args[path->plan.inputs]) =
        finish_extreme(tally, &source, layout, 0, n, largest);
    return true;
}
#define fast_max(...) fast_extreme(__VA_ARGS__, true)
#define fast_min(...) fast_extreme(__VA_ARGS__, false)

#if LANE_IS_FLOAT
typedef real partial_sum;

INLINE partial_sum start_sum(vec x) {
#if LANE_IS_HALF
    return widen_low(x) + widen_high(x);
#else
    return x;
#endif
}
#else
typedef vec_u64 partial_sum;

INLINE partial_sum start_sum(vec x) {
    struct running_sum sum = {{0}, {0}};
    add_lanes(&sum, x, ~(mask){0});
    return flush(sum) - 8 / LANE_BYTES * (uint64_t)SUM_BIAS;
}
#endif

#if LANE_IS_FLOAT
INLINE sum_bits finish_lanes(real_lane sum, const struct source *source, int layout, ptrdiff_t n) {
    if (UNLIKELY(__builtin_isnan(sum)))
        return find_nan(source, layout, 0, n) | QUIET_BIT;
#if LANE_IS_HALF
    return first_lane(narrow((real){sum}, (real){sum}));
#else
    return first_lane((vec){sum});
#endif
}
#endif

/* Lane by lane, which is not NumPy's order. */
INLINE bool fast_sum(const struct fast_path *path, char **args, ptrdiff_t n,
                     const ptrdiff_t *steps) {
    if (UNLIKELY(!suits(path, args, n, steps)))
        return false;
    struct source source;
    struct picker pickers[MAX_INPUTS];
    partial_sum sums;
    int layout = open_path(path, args, &source, pickers);
    run_loop(path, args, 0, n / LANES, pickers, &sums);
    mask left_over = (mask)((ivec){EACH_LANE(LANE_INDEX)} >= (ilane)(LANES - n % LANES));
    sums += start_sum((vec)((mask)fetch(&source, layout, n - LANES) & left_over));
    __typeof__(sums[0]) sum = 0;
    UNROLLED for (size_t k = 0; k < sizeof sums / sizeof sum; k++) sum += sums[k];
#if LANE_IS_FLOAT
    UNALIGNED(sum_bits, args[path->plan.inputs]) = finish_lanes(sum, &source, layout, n);
#else
    UNALIGNED(sum_bits, args[path->plan.inputs]) = sum;
#endif
    return true;
}

INLINE bool fast_ordered_sum(const struct fast_path *path, char **args, ptrdiff_t n,
                             const ptrdiff_t *steps) {
    if (UNLIKELY(!suits(path, args, n, steps)))
        return false;
    int layout = has_dense_inputs(path->plan, path->steps) ? LAYOUT_DENSE : LAYOUT_ANY;
    reduce_sum(path->plan, layout, args, n, path->steps);
    return true;
}

/* Vector number `k` of the lanes of `v`, each `count` times over. Both are constants. */
INLINE vec spread(vec v, ptrdiff_t count, ptrdiff_t k) {
#define SPREAD_LANE(i) v[(k * LANES + (i)) / count]
    return (vec){EACH_LANE(SPREAD_LANE)};
}

/* Repeats lane-sized chunks by one count. The last vector overlaps the loop's. */
INLINE bool fast_spread(vector_loop *loop, ptrdiff_t count, char **args, const ptrdiff_t *dims) {
    ptrdiff_t chunks = dims[0] * dims[1];
    if (chunks < LANES)
        return false;
    ROLLED for (ptrdiff_t end = 0; end < 2; end++) {
        ptrdiff_t skipped = end * (chunks - LANES) * LANE_BYTES, vectors = end ? 1 : chunks / LANES;
        loop((char *[]){args[0] + skipped, NULL, args[2] + skipped * count}, &vectors, NULL);
    }
    return true;
}
