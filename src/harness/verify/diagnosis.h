/* A failure, shrunk to its shortest length and plainest layout, and what that shows of its cause.
 */
#pragma once

#include "harness/impl.h"
#include "harness/verify/finding.h"
#include "harness/verify/probe.h"

enum { SHOWN_VALUES = 9 };

enum trait { HAS_NAN = 1, HAS_ZERO = 2, HAS_INFINITY = 4, HAS_SUBNORMAL = 8 };

/* It holds no pointer to a child's memory, so a child can fill it in for its parent. */
struct diagnosis {
    struct probe probe;
    struct finding finding;
    bool repeats;      /* the call fails on its own, in a fresh process */
    bool needs_values; /* with ordinary ones, the same call passes */
    bool body_passes;  /* a whole number of blocks of the same values passes */
    int64_t reach;     /* the farthest stray access, as a finding's distance */
    unsigned traits;   /* of the values involved */
    uint64_t values[MAX_INPUTS][SHOWN_VALUES]; /* the first of each input */
    struct contract advice;                    /* the one relaxation that excuses the failure */
};

/* Starts from `probe` and `finding`. Call it in a child: unless `isolated`, it calls the kernel in
 * this process, which is much quicker. */
void diagnose(struct diagnosis *diagnosis, struct kernel kernel, bool isolated);

/* To be freed. The first line is "<class>: <symptom>", and is alike for failures with one cause.
 * `check` is the name of the check that failed. */
char *describe_diagnosis(const struct diagnosis *diagnosis, const char *check);

/* The same for a failure that was not shrunk. */
char *describe_finding(const struct formula *op, const struct dtype *dtype,
                       const struct finding *finding);
