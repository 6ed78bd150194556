/* The max and min drivers. A tally sums up the elements seen, lane by lane, in any order and with
 * any repeats. It only notes that there was a NaN; a search then finds the first. */
#pragma once

#include "kernels/loops/search.h"

struct extremes {
    vec best;
    ivec signs, nans; /* floats only */
};

#if LANE_IS_HALF
/* Integer extremes of the bit patterns say everything: `best` is the unsigned minimum, `signs` the
 * signed maximum, and `nans` the unsigned maximum. */
INLINE struct extremes tally_of(vec x) {
    return (struct extremes){x, x, x};
}

INLINE struct extremes combine(struct extremes a, struct extremes b, bool largest) {
    (void)largest;
    return (struct extremes){(vec)unsigned_min((uvec)a.best, (uvec)b.best),
                             signed_max(a.signs, b.signs),
                             (ivec)unsigned_max((uvec)a.nans, (uvec)b.nans)};
}

INLINE bool saw_nan(struct extremes tally) {
    return any(is_nan(tally.signs) | is_nan(tally.nans));
}

/* If no element has the winning sign, the one nearest to zero wins. */
INLINE ulane winner(struct extremes tally, bool largest) {
    ulane farthest = first_lane(largest ? tally.signs : tally.nans);
    return (farthest < SIGN_BIT) == largest ? farthest : first_lane(tally.best);
}
#else
INLINE struct extremes tally_of(vec x) {
#if LANE_IS_FLOAT
    return (struct extremes){x, (ivec)x, is_nan(x)};
#else
    return (struct extremes){.best = x};
#endif
}

INLINE struct extremes combine(struct extremes a, struct extremes b, bool largest) {
    if (largest)
        return (struct extremes){greater_of(a.best, b.best), a.signs & b.signs, a.nans | b.nans};
    return (struct extremes){lesser_of(a.best, b.best), a.signs | b.signs, a.nans | b.nans};
}

INLINE bool saw_nan(struct extremes tally) {
    return any(tally.nans);
}

/* A maximum is negative only if all elements are, which also puts -0 below +0. */
INLINE ulane winner(struct extremes tally, bool largest) {
    (void)largest;
    ulane best = first_lane(tally.best), sign = first_lane((vec)tally.signs) & SIGN_BIT;
    return LANE_IS_FLOAT ? (best & (SIGN_BIT - 1)) | sign : best;
}
#endif

INLINE struct extremes combine_lanes(struct extremes tally, bool largest) {
    enum { LEVELS = __builtin_ctz(LANES) };
    UNROLLED
    for (int level = 0; level < LEVELS; level++) {
        int distance = VEC_BYTES / 2 >> level;
        struct extremes other = {swap_neighbours(tally.best, distance),
                                 (ivec)swap_neighbours((vec)tally.signs, distance), tally.nans};
        if (LANE_IS_HALF)
            other.nans = (ivec)swap_neighbours((vec)tally.nans, distance);
        tally = combine(tally, other, largest);
    }
    return tally;
}

/* Adds elements [i, end) to the tally. The last vector overlaps backwards, so end >= LANES. */
INLINE struct extremes tally_range(struct extremes tally, const struct source *source, int layout,
                                   ptrdiff_t i, ptrdiff_t end, bool largest, ptrdiff_t ahead) {
    int unroll = !has_pickers(layout) ? unroll_of(source->plan) : HAS_SHORT_GATHER ? 2 : 1;
    ROLLED
    for (; i + unroll * LANES <= end; i += unroll * LANES) {
        read_ahead(source, layout, i, unroll * LANES, ahead);
        struct extremes block = tally_of(fetch(source, layout, i));
        UNROLLED
        for (int u = 1; u < unroll; u++)
            block = combine(block, tally_of(fetch(source, layout, i + u * LANES)), largest);
        tally = combine(tally, block, largest);
    }
    ROLLED
    for (; i < end; i += LANES) {
        ptrdiff_t at = i < end - LANES ? i : end - LANES;
        tally = combine(tally, tally_of(fetch(source, layout, at)), largest);
    }
    return tally;
}

/* The answer, from a tally of all n elements or of a stretch at `from` that holds the first NaN. */
INLINE ulane finish_extreme(struct extremes tally, const struct source *source, int layout,
                            ptrdiff_t from, ptrdiff_t n, bool largest) {
#if LANE_IS_FLOAT
    if (UNLIKELY(saw_nan(tally)))
        return find_nan(source, layout, from, n);
#endif
    ulane result = winner(combine_lanes(tally, largest), largest);
#if LANE_IS_HALF
    if (UNLIKELY((result & (SIGN_BIT - 1)) == 0))
        return find_first(source, layout, 0, n, 0, 0, result); /* halves keep the first zero */
#else
    (void)source, (void)layout, (void)from, (void)n;
#endif
    return result;
}

/* Floats look for a NaN after the first vector and each stretch, while it is still cached. The
 * stretches start short, since an early NaN ends the work. */
enum {
    LONGEST_STRETCH = PAGE_BYTES * 65 / LANE_BYTES
}; /* 16 pages on each of four fronts, and 1 over */

INLINE ulane extreme_of(const struct source *source, int layout, ptrdiff_t n, bool largest,
                        const struct strategy *strategy) {
    struct extremes tally = tally_of(fetch_one(source, 0));
    ptrdiff_t from = 0;
    if (layout == LAYOUT_PICKED || n >= LANES) {
        int fronts = fronts_for(strategy, footprint(source, layout, n));
        ptrdiff_t ahead =
            reading_distance_for(strategy, footprint(source, layout, n), step_size(source, layout));
        ptrdiff_t next = layout == LAYOUT_DENSE ? aligned_start(source->start[0]) : LANES;
        ptrdiff_t first_stretch = has_pickers(layout) ? 4 * LANES : 256;
        tally = tally_of(fetch(source, layout, 0));
        for (ptrdiff_t end = next + first_stretch; LIKELY(!saw_nan(tally));) {
            end = !LANE_IS_FLOAT || n - end < first_stretch ? n : end;
            struct visit_order order =
                plan_visits(next, end, fronts, next, burst_bytes(step_size(source, layout), 0));
            EACH_SEGMENT (order)
                tally = tally_range(tally, source, layout, order.from, order.to, largest, ahead);
            if (end == n || saw_nan(tally))
                break;
            from = next = end;
            end += 3 * from < LONGEST_STRETCH ? 3 * from & -LANES : LONGEST_STRETCH;
        }
    } else if (layout == LAYOUT_DENSE) {
        tally = tally_of(fetch_short(source, n));
    } else {
        ROLLED
        for (ptrdiff_t i = 1; i < n; i++)
            tally = combine(tally, tally_of(fetch_one(source, i)), largest);
    }
    return finish_extreme(tally, source, layout, from, n, largest);
}

/* The steps must fit `layout`. An empty input stores nothing. */
INLINE void reduce_extreme(struct plan plan, int layout, char **args, ptrdiff_t n,
                           const ptrdiff_t *steps, bool largest, const struct strategy *strategy) {
    if (layout != LAYOUT_PICKED && n <= 0)
        return;
    struct source source;
    struct picker pickers[MAX_INPUTS];
    open_source(&source, plan, args, steps);
    if (has_pickers(layout))
        attach_pickers(&source, pickers, n);
    UNALIGNED(ulane, args[plan.inputs]) = extreme_of(&source, layout, n, largest, strategy);
}

INLINE void reduce_max(struct plan plan, int layout, char **args, ptrdiff_t n,
                       const ptrdiff_t *steps, const struct strategy *strategy) {
    reduce_extreme(plan, layout, args, n, steps, true, strategy);
}

INLINE void reduce_min(struct plan plan, int layout, char **args, ptrdiff_t n,
                       const ptrdiff_t *steps, const struct strategy *strategy) {
    reduce_extreme(plan, layout, args, n, steps, false, strategy);
}
