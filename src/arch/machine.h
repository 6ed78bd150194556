/* Facts about the machine that kbench runs on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CACHE_LEVELS = 3 };

struct machine {
    char cpu[96];
    char features[256];           /* the vector extensions, separated by spaces */
    int64_t caches[CACHE_LEVELS]; /* bytes of L1 data, L2 and L3; 0 where unknown */
    int cores;                    /* that this process may use, within its CPU quota */
    char os[200];                 /* system, release and architecture */
    bool emulated;
};

const struct machine *this_machine(void);

/* The least of physical memory, the control group's cap and the process's limits. */
uint64_t memory_limit(void);

/* Fails with how much is needed and how much there is. */
bool memory_holds(double bytes);
