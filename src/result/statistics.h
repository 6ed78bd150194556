/* Order statistics, which a few wild samples cannot move. */
#pragma once

#include <stddef.h>

struct interval {
    double median, low, high;
};

/* The median and its sign-test interval, which misses with a chance of at most `alpha`. With too
 * few values for that, it is infinite. Sorts `values`. */
struct interval median_interval(double *values, size_t count, double alpha);

/* From logarithms back to ratios. */
struct interval interval_exp(struct interval logs);

/* The median with its 95% interval, or with the range of too few values. Sorts them. */
struct interval median_or_range(double *values, size_t count);
