/* The sum driver. */
#pragma once

#include "kernels/loops/sum_float.h"
#include "kernels/loops/sum_integer.h"

/* The steps must fit `layout`. */
INLINE void reduce_sum(struct plan plan, int layout, char **args, ptrdiff_t n,
                       const ptrdiff_t *steps, const struct strategy *strategy) {
    sum_bits sum = 0;
    if (n > 0) {
        struct source source;
        struct picker pickers[MAX_INPUTS];
        open_source(&source, plan, args, steps);
        if (layout == LAYOUT_ANY)
            attach_pickers(&source, pickers, n);
        sum = sum_of(&source, layout, n, strategy);
    }
    UNALIGNED(sum_bits, args[plan.inputs]) = sum;
}
