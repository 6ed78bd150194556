/* How the kernels use the memory system. A strategy changes their speed, and never their results.
 * Each built-in variant's kernel takes one as its `data`, which must not be NULL. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A call's footprint is the bytes of cache that its operands take up. A threshold of SIZE_MAX
 * turns its trick off, and so does a distance of 0. */
struct strategy {
    const char *name;
    size_t streaming_bytes; /* the footprint from which stores bypass the caches */
    size_t fronts_bytes;    /* the footprint from which a loop advances on several fronts */
    int fronts;             /* 1, 2 or 4; see loops/visit_order.h */
    int16_t
        input_distance; /* how many bytes ahead a call that could stream prefetches its inputs */
    int16_t output_distance; /* the same, at any size, for an output that is stored in pieces */
    int16_t cached_distance; /* the same for a call that mostly reads, from the last cache: */
    size_t cached_from, cached_to; /* one whose footprint is in this range */
};

/* No tricks. It serves every CPU on which none was measured to win. */
extern const struct strategy plain_strategy;

/* This process's strategy: the one that KBENCH_STRATEGY names, or else the one for this CPU. */
const struct strategy *strategy_default(void);

/* Strategies for testing, the same on every machine. Their thresholds are so low that short calls
 * go through the tricks. The first uses all of them at once. */
int strategy_count(void);
const struct strategy *strategy_at(int index);

/* A CPU's strategy or one for testing, or NULL. */
const struct strategy *strategy_named(const char *name);
