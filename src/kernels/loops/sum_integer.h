/* The sum of integers, widened to 64 bits. */
#pragma once

#include "kernels/loops/source.h"

#if !LANE_IS_FLOAT
typedef uint64_t sum_bits;

#if LANE_BITS == 8
typedef vec_u16 lane_pairs;
#elif LANE_BITS == 16
typedef vec_u32 lane_pairs;
#else
typedef vec_u64 lane_pairs;
#endif

/* Neighbouring lanes are added as one number of twice the width, and the upper ones again on their
 * own. The difference gives the sum of the lower ones, with no unpacking in the loop. */
struct running_sum {
    lane_pairs both, upper;
};

/* Signed lanes are made unsigned by adding this, which comes off at the end. */
#define SUM_BIAS ((ulane)(LANE_IS_UNSIGNED || LANE_BITS == 64 ? 0 : SIGN_BIT))
/* Few enough vectors that no pair overflows. */
enum { VECTORS_PER_FLUSH = LANE_BITS == 8 ? 248 : 32768 };

INLINE void add_lanes(struct running_sum *sum, vec x, mask wanted) {
    lane_pairs pairs = (lane_pairs)(((uvec)x ^ SUM_BIAS) & (uvec)wanted);
    sum->both += pairs;
    sum->upper += pairs >> LANE_BITS % 64;
}

INLINE vec_u64 widen_pairs(lane_pairs pairs) {
    vec_u64 words = (vec_u64)pairs;
    if (LANE_BITS == 8)
        words = (vec_u64)(((vec_u32)words & 0xffff) + ((vec_u32)words >> 16));
    return LANE_BITS <= 16 ? (words & UINT32_MAX) + (words >> 32) : words;
}

INLINE vec_u64 flush(struct running_sum sum) {
    if (LANE_BITS == 64)
        return (vec_u64)sum.both;
    return widen_pairs(sum.both - (sum.upper << LANE_BITS % 64)) + widen_pairs(sum.upper);
}

/* Adds the whole vectors in [i, to) to `totals`. */
INLINE vec_u64 sum_range(vec_u64 totals, const struct source *source, int layout, ptrdiff_t i,
                         ptrdiff_t to, ptrdiff_t ahead) {
    const mask every = ~(mask){0};
    int unroll = layout == LAYOUT_DENSE ? unroll_of(source->plan) : 1;
    while (i < to) {
        struct running_sum sum = {{0}, {0}};
        ptrdiff_t end = to - i > VECTORS_PER_FLUSH * LANES ? i + VECTORS_PER_FLUSH * LANES : to;
        ROLLED
        for (; i + unroll * LANES <= end; i += unroll * LANES) {
            read_ahead(source, layout, i, unroll * LANES, ahead);
            UNROLLED
            for (int u = 0; u < unroll; u++)
                add_lanes(&sum, fetch(source, layout, i + u * LANES), every);
        }
        if (unroll > 1) {
            ROLLED
            for (; i < end; i += LANES)
                add_lanes(&sum, fetch(source, layout, i), every);
        }
        totals += flush(sum);
    }
    return totals;
}

INLINE sum_bits sum_of(const struct source *source, int layout, ptrdiff_t n,
                       const struct strategy *strategy) {
    uint64_t total = 0;
    if (layout != LAYOUT_PICKED && n < LANES) {
        ROLLED
        for (ptrdiff_t i = 0; i < n; i++)
            total += (uint64_t)fetch_one(source, i)[0];
        return total;
    }
    struct running_sum tail = {{0}, {0}};
    mask left_over = (mask)((ivec){EACH_LANE(LANE_INDEX)} >= (ilane)(LANES - n % LANES));
    add_lanes(&tail, fetch(source, layout, n - LANES), left_over);
    vec_u64 totals = flush(tail);
    int fronts = fronts_for(strategy, footprint(source, layout, n));
    struct visit_order order =
        plan_visits(0, n - n % LANES, fronts, 0, burst_bytes(step_size(source, layout), 0));
    EACH_SEGMENT (order)
        totals = sum_range(totals, source, layout, order.from, order.to,
                           reading_distance_for(strategy, footprint(source, layout, n),
                                                step_size(source, layout)));
    UNROLLED
    for (int k = 0; k < VEC_BYTES / 8; k++)
        total += totals[k];
    return total - (uint64_t)n * SUM_BIAS;
}

/* The steps must fit `layout`. */
INLINE void reduce_sum(struct plan plan, int layout, char **args, ptrdiff_t n,
                       const ptrdiff_t *steps, const struct strategy *strategy) {
    sum_bits sum = 0;
    if (n > 0) {
        struct source source;
        struct picker pickers[MAX_INPUTS];
        open_source(&source, plan, args, steps);
        if (has_pickers(layout))
            attach_pickers(&source, pickers, n);
        sum = sum_of(&source, layout, n, strategy);
    }
    UNALIGNED(sum_bits, args[plan.inputs]) = sum;
}
#endif
