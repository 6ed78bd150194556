/* Finds the lengths at which a kernel changes its way of working, without making long calls. */
#pragma once

#include "verify/sweep.h"

/* Lengths a multiple of GRAIN apart have the same tail, and edges so close count as one. */
enum { GRAIN = 64, MOST_EDGES = 12 };

struct layout_edges {
    struct call call; /* of any length */
    struct edge {
        int64_t n;
        bool exact; /* new code runs from here; else the kernel compares n with about this */
    } items[MOST_EDGES];
    int count;
    uint64_t route; /* stands for the code that a short call runs */
};

/* For a sweep whose kernels this process has not called or loaded. Gives the edges of each of
 * these layouts, and then of any others that have code of their own for long calls; to be freed.
 * Fails, with the cause, if they may not be all. */
bool find_edges(struct sweep *sweep, const struct call *layouts, size_t count,
                struct layout_edges **found, size_t *found_count);
