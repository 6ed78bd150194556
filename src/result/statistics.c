#include "result/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* The largest k for which fewer than k heads, or fewer than k tails, in `count` tosses has a
 * chance of at most `alpha`. */
static size_t sign_test_rank(size_t count, double alpha) {
    double log_chance = -(double)count * M_LN2, tail = 0;
    size_t rank = 0;
    for (; rank < count / 2; rank++) {
        tail += exp(log_chance);
        if (2 * tail > alpha)
            break;
        log_chance += log((double)(count - rank) / (double)(rank + 1));
    }
    return rank;
}

struct interval median_interval(double *values, size_t count, double alpha) {
    if (count == 0)
        return (struct interval){NAN, -INFINITY, INFINITY};
    qsort(values, count, sizeof *values, compare_doubles);
    double median = (values[count / 2] + values[(count - 1) / 2]) / 2;
    size_t rank = sign_test_rank(count, alpha);
    if (rank == 0)
        return (struct interval){median, -INFINITY, INFINITY};
    return (struct interval){median, values[rank - 1], values[count - rank]};
}

struct interval interval_exp(struct interval logs) {
    return (struct interval){exp(logs.median), exp(logs.low), exp(logs.high)};
}

struct interval median_or_range(double *values, size_t count) {
    struct interval interval = median_interval(values, count, 0.05);
    if (isinf(interval.high))
        return (struct interval){interval.median, values[0], values[count - 1]};
    return interval;
}
