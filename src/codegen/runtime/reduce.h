/* What generated reductions stand on. Each has a type for partial results, a way to start one from
 * a vector, and a join. A fast path may give the wrong NaN, so a search then finds the right one.
 */
#pragma once

#include "codegen/runtime/map.h"

#ifndef WALK
#define WALK OUTLINE
#endif

/* Defines `total` as the join of `first` and the loop's results over all whole vectors. */
#define JOIN_SEGMENTS(total, first, join)                                                          \
    __auto_type total = first;                                                                     \
    struct visit_order order = plan_visits(0, n - LANES + 1, fronts_at(path, n), 0, BURST_BYTES);  \
    EACH_SEGMENT (order) {                                                                         \
        __typeof__(total) segment;                                                                 \
        run_segment(path, false, args, steps, order.from, order.to, &segment);                     \
        total = join;                                                                              \
    }

#if LANE_IS_FLOAT
/* The first result in [i, n) that is a NaN, or else the default NaN. */
WALK ulane first_nan(element_at *element, char **args, const ptrdiff_t *steps, ptrdiff_t i,
                     ptrdiff_t n);

/* The same from the start, where `at` gives at least `width` results. */
INLINE ulane search_nan(const struct fast_path *path, ptrdiff_t width, char **args, ptrdiff_t n,
                        const ptrdiff_t *steps) {
    ptrdiff_t i = 0;
    while (i + LANES <= n && !any(is_nan(path->at(args, i))))
        i += width;
    return first_nan(path->element, args, steps, i, n);
}
#endif
