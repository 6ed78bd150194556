/* What generated loops stand on. Such a loop covers whole vectors of one layout; the functions
 * here see to both of its ends, and to all other layouts. It is compiled with generated code only.
 */
#pragma once

#include "kernels/simd.h"

typedef void vector_loop(char **args, const ptrdiff_t *dims);

/* The results from element i on, in the fast path's layout. */
typedef vec vector_at(char **args, ptrdiff_t i);

/* The result for element i, in every lane. */
typedef vec element_at(char **args, const ptrdiff_t *steps, ptrdiff_t i);

/* Sums a leaf from each quarter of NumPy's tree, and moves each quarter's cursor past it. */
typedef void leaf_sums(char **args, ptrdiff_t *cursor, void *leaves);

struct fast_path {
    int inputs;
    element_at *element; /* of a reduction */
    vector_at *at;
    vector_loop *loop;
    leaf_sums *leaves;           /* in place of the loop, for a sum in NumPy's order */
    vector_loop *streaming_loop; /* optional: the same loop, with stores that bypass the caches */
    int fronts;                  /* optional; see kernels/loops/visit_order.h */
    ptrdiff_t streaming_from, fronts_from; /* the lengths from which each of those is used */
};

#ifndef HAS_ALTERNATE_SQRT
#define op_sqrt_alternate op_sqrt
#endif

#if LANE_IS_HALF
/* clip(a + b, lo, hi) or the like, for scalar bounds that are numbers. Rounding keeps the order,
 * and takes no sum to zero, so clipping can come first, where it is two instructions. */
INLINE vec clip_sum(real (*add)(real, real), vec a, vec b, vec lo, vec hi) {
#if VEC_X86
#define CLIPPED(x) ISA_REAL(min_)(widen_low(hi), ISA_REAL(max_)(widen_low(lo), x))
    return join_reals(CLIPPED(add(split_reals(a, 0), split_reals(b, 0))),
                      CLIPPED(add(split_reals(a, 1), split_reals(b, 1))));
#else
    return op_clip_scalars(in_reals2(add, a, b), lo, hi);
#endif
}
#endif

INLINE int fronts_at(const struct fast_path *path, ptrdiff_t n) {
    return path->fronts > 1 && n >= path->fronts_from ? path->fronts : 1;
}

/* In place, the output is cached anyway. */
INLINE bool streams(const struct fast_path *path, char **args, ptrdiff_t n) {
    bool wanted = path->streaming_loop && n >= path->streaming_from &&
                  (uintptr_t)args[path->inputs] % LANE_BYTES == 0;
    UNROLLED
    for (int k = 0; k < path->inputs; k++)
        wanted &= args[k] != args[path->inputs];
    return wanted;
}

INLINE void run_segment(const struct fast_path *path, bool streaming, char **args,
                        const ptrdiff_t *steps, ptrdiff_t from, ptrdiff_t to, void *out) {
    char *moved[MAX_INPUTS];
    UNROLLED
    for (int k = 0; k < path->inputs; k++)
        moved[k] = args[k] + from * steps[k];
    moved[path->inputs] = out;
    const ptrdiff_t vectors = (to - from + LANES - 1) >> __builtin_ctz(LANES);
    if (streaming)
        path->streaming_loop(moved, &vectors);
    else
        path->loop(moved, &vectors);
}

/* The first and the last vector overlap the loop's, and are computed before it stores anything. */
INLINE void fast_map(const struct fast_path *path, char **args, ptrdiff_t n,
                     const ptrdiff_t *steps) {
    char *out = args[path->inputs];
    ptrdiff_t step = steps[path->inputs], last = n - LANES, first = aligned_start(out);
    vec head = path->at(args, 0), tail = path->at(args, last);
    ptrdiff_t to_line = (ptrdiff_t)(-(uintptr_t)(out + first * LANE_BYTES) % LINE_BYTES);
    ptrdiff_t base =
        first + to_line / VEC_BYTES * LANES; /* whole vectors, so no segments overlap */
    struct visit_order order = plan_visits(first, last, fronts_at(path, n), base, BURST_BYTES);
    bool streaming = streams(path, args, n);
    EACH_SEGMENT (order)
        run_segment(path, streaming, args, steps, order.from, order.to, out + order.from * step);
    if (streaming)
        finish_streaming();
    put(out, step, head, false);
    put(out + last * step, step, tail, false);
}

/* The slow paths are here to be right and to compile quickly. */
INLINE void slow_map(element_at *element, char **args, ptrdiff_t n, const ptrdiff_t *steps,
                     int output) {
    ROLLED
    for (ptrdiff_t i = 0; i < n; i++)
        UNALIGNED(ulane, args[output] + i * steps[output]) = first_lane(element(args, steps, i));
}

/* Repeats lane-sized chunks by one count. The last vector overlaps the loop's. */
INLINE void fast_spread(vector_loop *loop, ptrdiff_t count, char **args, ptrdiff_t chunks) {
    ROLLED
    for (ptrdiff_t end = 0; end < 2; end++) {
        ptrdiff_t skipped = end * (chunks - LANES) * LANE_BYTES, vectors = end ? 1 : chunks / LANES;
        loop((char *[]){args[0] + skipped, NULL, args[2] + skipped * count}, &vectors);
    }
}

/* Vector number `k` of the lanes of `v`, each `count` times over. Both are constants. */
INLINE vec spread(vec v, ptrdiff_t count, ptrdiff_t k) {
#define SPREAD_LANE(i) v[(k * LANES + (i)) / count]
    return (vec){EACH_LANE(SPREAD_LANE)};
}
