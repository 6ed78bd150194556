/* The order in which a loop visits its range. Far beyond the caches, some CPUs read faster if the
 * loop advances on several distant fronts, a burst from each in turn: the hardware then prefetches
 * as many streams at once. With one front, the whole range is one segment. */
#pragma once

#include "kernels/strategy.h"
#include "kernels/vec/types.h"

enum { LINE_BYTES = 64, PAGE_BYTES = 4096, BURST_BYTES = 512 };

/* Whether the elementwise loops and input prefetching follow the strategy. Every CPU that has one
 * runs a better variant than these two, so they would only take longer to build. */
#define FOLLOWS_STRATEGY (!ISA_IS(portable) && !ISA_IS(sse4))

/* All lengths are in elements. */
struct visit_order {
    ptrdiff_t from, to; /* the current segment */
    ptrdiff_t segments_left, next_burst;
    ptrdiff_t burst, front, all_fronts, fronts_end, end;
};

INLINE int fronts_for(const struct strategy *strategy, size_t footprint) {
    return UNLIKELY(footprint >= strategy->fronts_bytes) ? strategy->fronts : 1;
}

/* At steps of a line or more, prefetching was measured to lose. */
INLINE int16_t input_distance_for(const struct strategy *strategy, size_t footprint,
                                  ptrdiff_t widest_step) {
    if (!FOLLOWS_STRATEGY || LIKELY(footprint < strategy->streaming_bytes) ||
        widest_step >= LINE_BYTES)
        return 0;
    return strategy->input_distance;
}

INLINE bool prefetches_cached(const struct strategy *strategy, size_t footprint) {
    return FOLLOWS_STRATEGY && UNLIKELY(footprint >= strategy->cached_from) &&
           footprint < strategy->cached_to;
}

/* A loop that mostly reads gains by prefetching from the last cache too. */
INLINE int16_t reading_distance_for(const struct strategy *strategy, size_t footprint,
                                    ptrdiff_t widest_step) {
    if (prefetches_cached(strategy, footprint) && widest_step <= LINE_BYTES)
        return strategy->cached_distance;
    return input_distance_for(strategy, footprint, widest_step);
}

/* With several fronts, the first segment ends at `base`, which is not before `from`. Whole bursts
 * follow, and the last segment is what they leave. */
INLINE struct visit_order plan_visits(ptrdiff_t from, ptrdiff_t end, int fronts, ptrdiff_t base,
                                      ptrdiff_t burst_bytes) {
    struct visit_order order = {.from = from, .to = end, .end = end};
    ptrdiff_t bytes = (end - base) * LANE_BYTES;
    if (UNLIKELY(fronts > 1 && burst_bytes > 0 && bytes >= PAGE_BYTES)) {
        /* Fronts at one offset in their pages would fight over cache sets. */
        ptrdiff_t front_bytes = ((bytes - PAGE_BYTES) / fronts & -PAGE_BYTES) + PAGE_BYTES / 4;
        order.to = order.next_burst = base;
        order.burst = burst_bytes / LANE_BYTES;
        order.front = front_bytes / LANE_BYTES;
        order.all_fronts = fronts * order.front;
        order.fronts_end = base + order.all_fronts;
        order.segments_left = fronts * front_bytes / burst_bytes + 1;
    }
    return order;
}

INLINE bool next_segment(struct visit_order *order) {
    if (LIKELY(order->segments_left == 0))
        return false;
    bool is_last = --order->segments_left == 0;
    order->from = is_last ? order->fronts_end : order->next_burst;
    order->to = is_last ? order->end : order->from + order->burst;
    order->next_burst += order->front;
    if (order->next_burst >= order->fronts_end)
        order->next_burst += order->burst - order->all_fronts;
    return true;
}

#define EACH_SEGMENT(order) for (bool more = true; more; more = next_segment(&(order)))
