/* What generated loops stand on. Such a loop covers whole vectors of one layout; the functions
 * here see to both of its ends, and to all other layouts. It is compiled with generated code only.
 */
#pragma once

#include "kernels/loops/source.h"

/* A driver compiles in half the time if the compiler never sees the strided loads in it. */
#ifdef ONLY_DENSE_DRIVERS
INLINE vec fetch_dense(const struct source *source, int layout, ptrdiff_t i) {
    (void)layout;
    RETURN_RESULT(source, k, load(source->start[k] + i * LANE_BYTES));
}
#define fetch fetch_dense
#endif

#include "kernels/simd.h"

typedef void vector_loop(char **args, const ptrdiff_t *dims);

/* The results from element i on, in the fast path's layout. */
typedef vec vector_at(char **args, ptrdiff_t i);

/* The result for element i, in every lane. */
typedef vec element_at(char **args, const ptrdiff_t *steps, ptrdiff_t i);

struct fast_path {
    struct plan plan;
    vector_at *at;
    vector_loop *loop;
    bool far; /* the arrays are expected to be far beyond the caches */
};

#ifndef HAS_ALTERNATE_SQRT
#define op_sqrt_alternate op_sqrt
#endif

INLINE void run_stop(const struct fast_path *path, char **args, const ptrdiff_t *steps,
                     ptrdiff_t from, ptrdiff_t to, void *out) {
    char *moved[MAX_INPUTS];
    EACH_INPUT (k, path->plan)
        moved[k] = args[k] + from * steps[k];
    moved[path->plan.inputs] = out;
    path->loop(moved, &(ptrdiff_t){(to - from + LANES - 1) >> __builtin_ctz(LANES)});
}

/* The first and the last vector overlap the loop's, and are computed before it stores anything. */
INLINE void fast_map(const struct fast_path *path, char **args, ptrdiff_t n,
                     const ptrdiff_t *steps) {
    char *out = args[path->plan.inputs];
    ptrdiff_t step = steps[path->plan.inputs], last = n - LANES, first = aligned_start(out);
    vec head = path->at(args, 0), tail = path->at(args, last);
    ptrdiff_t to_line = (ptrdiff_t)(-(uintptr_t)(out + first * LANE_BYTES) % LINE_BYTES);
    ptrdiff_t base = first + to_line / VEC_BYTES * LANES; /* whole vectors, so no stops overlap */
    struct tour tour = plan_tour(first, last, path->far, base, BURST_BYTES);
    EACH_STOP (tour)
        run_stop(path, args, steps, tour.from, tour.to, out + tour.from * step);
    if (path->plan.stores == STORES_STREAMING)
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
