/* Order statistics, which a few wild samples cannot move. */
#pragma once

#include <stddef.h>

struct interval {
    double median, low, high;
};

/* The median and its sign-test interval, which misses with a chance of at most `alpha`. With too
 * few values for that, it is infinite. Sorts `values`. */
struct interval median_interval(double *values, size_t count, double alpha);
