/* A failure, shrunk to its shortest length and plainest layout, and what that shows of its cause.
 */
#pragma once

#include "engine/workers.h"
#include "verify/sweep.h"

enum { SHOWN_VALUES = 9 };

enum trait_of_values { HAS_NAN = 1, HAS_ZERO = 2, HAS_INFINITY = 4, HAS_SUBNORMAL = 8 };

struct diagnosis {
    struct kernel kernel;
    struct call call;
    struct finding finding;

    bool repeats;      /* the call fails on its own, in a fresh process */
    bool needs_values; /* with ordinary ones, the same call passes */
    bool body_passes;  /* a whole number of blocks of the same values passes */
    bool reads_output; /* it is right only if the output starts as zeros */
    int64_t reach;     /* the farthest stray access, as a finding's distance */
    bool has_own_code; /* for a layout that would otherwise be excused */
    int64_t edge;      /* the length from which it runs the failing call's code; or 0 */
    bool has_no_edge;  /* it runs no code that a call of half the length does not */
    unsigned traits;   /* of the values involved */
    uint64_t values[MAX_OPERANDS][SHOWN_VALUES]; /* the first of each input */
    struct contract advice; /* the one word that excuses this call, which may not be all there is */
    struct failure lead;    /* another failing call, met on the way; or no fault */
    char words[LAST_WORDS]; /* what the kernel printed as it died */
    char place[256];        /* of an instruction that its contract forbids */
};

/* Each starts with its kernel, call and finding, and gets a process of its own, so that what it
 * finds repeats in another. */
void diagnose_all(struct diagnosis *diagnoses, size_t count, int jobs);
