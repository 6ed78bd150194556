/* Generated max and min. */
#pragma once

#include "codegen/runtime/reduce.h"

typedef struct extremes partial_max;
typedef struct extremes partial_min;
#define start_max tally_of
#define start_min tally_of
#define join_max(a, b) combine(a, b, true)
#define join_min(a, b) combine(a, b, false)

#if LANE_IS_HALF
/* Of +0 and -0, halves keep the first. There must be one. */
INLINE ulane first_zero(const struct fast_path *path, char **args, ptrdiff_t n,
                        const ptrdiff_t *steps) {
    ptrdiff_t i = 0;
    while (i + LANES <= n && !any(magnitude(path->at(args, i)) == 0))
        i += LANES;
    ulane bits;
    while ((bits = first_lane(path->element(args, steps, i++))) & (SIGN_BIT - 1))
        continue;
    return bits;
}
#endif

INLINE void fast_extreme(const struct fast_path *path, char **args, ptrdiff_t n,
                         const ptrdiff_t *steps, bool largest) {
    JOIN_SEGMENTS(tally, tally_of(path->at(args, n - LANES)), combine(tally, segment, largest))
    ulane bits = winner(combine_lanes(tally, largest), largest);
#if LANE_IS_FLOAT
    if (UNLIKELY(saw_nan(tally)))
        bits = search_nan(path, LANES, args, n, steps);
#endif
#if LANE_IS_HALF
    if (UNLIKELY((bits & (SIGN_BIT - 1)) == 0))
        bits = first_zero(path, args, n, steps);
#endif
    UNALIGNED(ulane, args[path->inputs]) = bits;
}
#define fast_max(...) fast_extreme(__VA_ARGS__, true)
#define fast_min(...) fast_extreme(__VA_ARGS__, false)

/* Unlike maximum and minimum, these put the -0 of f32 and f64 below +0. */
INLINE vec better_of(vec a, vec b, bool largest) {
    vec better = largest ? op_maximum(a, b) : op_minimum(a, b);
#if LANE_IS_FLOAT && !LANE_IS_HALF
    better = blend((mask)(a == b), (vec)(largest ? (uvec)a & (uvec)b : (uvec)a | (uvec)b), better);
#endif
    return better;
}

INLINE void slow_extreme(element_at *element, char **args, ptrdiff_t n, const ptrdiff_t *steps,
                         int output, bool largest) {
    if (n <= 0)
        return;
    vec best = element(args, steps, 0);
    for (ptrdiff_t i = 1; i < n; i++)
        best = better_of(best, element(args, steps, i), largest);
    UNALIGNED(ulane, args[output]) = first_lane(best);
}
#define slow_max(...) slow_extreme(__VA_ARGS__, true)
#define slow_min(...) slow_extreme(__VA_ARGS__, false)
