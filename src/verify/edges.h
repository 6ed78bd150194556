/* Finds the lengths at which a kernel changes its way of working, without making long calls. */
#pragma once

#include "verify/sweep.h"

/* Lengths a multiple of GRAIN apart have the same tail, and edges so close count as one. */
enum { GRAIN = 64, MOST_EDGES = 12 };

/* Of one layout. */
struct edges {
    struct edge {
        int64_t n;
        bool exact; /* new code runs from here; else the kernel compares n with about this */
    } items[MOST_EDGES];
    int count;
    uint64_t route; /* stands for the code that a short call runs */
};

/* For a sweep of one kernel, whose library this process has not loaded. Sets the edges of each
 * layout. Fails, with the cause, if they may not be all. */
bool find_edges(struct sweep *sweep, const struct call *layouts, size_t count, struct edges *edges);
