/* Finds the element that decides a float reduction, once a first pass shows that there is one. */
#pragma once

#include "kernels/loops/source.h"

#if LANE_IS_FLOAT
/* The first result in [i, n) whose magnitude is within [low, high], or else `otherwise`. */
INLINE ulane find_first(const struct source *source, int layout, ptrdiff_t i, ptrdiff_t n,
                        ulane low, ulane high, ulane otherwise) {
    ROLLED
    for (; i + LANES <= n; i += LANES) {
        ivec size = magnitude(fetch(source, layout, i));
        if (any((mask)((size >= (ilane)low) & (size <= (ilane)high))))
            break;
    }
    ROLLED
    for (; i < n; i++) {
        ulane bits = first_lane(fetch_one(source, i)), size = bits & (SIGN_BIT - 1);
        if (size >= low && size <= high)
            return bits;
    }
    return otherwise;
}

INLINE ulane find_nan(const struct source *source, int layout, ptrdiff_t i, ptrdiff_t n) {
    return find_first(source, layout, i, n, INFINITY_BITS + 1, SIGN_BIT - 1, DEFAULT_NAN_BITS);
}

/* The same for a plain array, as one function for all its callers. */
OUTLINE ulane find_in_array(const char *p, ptrdiff_t step, ptrdiff_t n, ulane low, ulane high,
                            ulane otherwise) {
    struct source source;
    struct picker picker;
    open_array(&source, p, step);
    if (step == LANE_BYTES)
        return find_first(&source, LAYOUT_DENSE, 0, n, low, high, otherwise);
    attach_pickers(&source, &picker, n);
    return find_first(&source, LAYOUT_ANY, 0, n, low, high, otherwise);
}
#endif
