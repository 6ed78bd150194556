/* Paired timing: several kernels interleaved in one process on the same buffers, because where
 * the pages land moves a time more than most changes to the code do. */
#pragma once

#include "harness/operands.h"
#include "harness/statistics.h"

struct runner {
    struct kernel kernel;
    double rough_ns; /* per call, from calibration */
    int64_t calls;   /* in one sample */
    double *ns;      /* per call, a sample for each round */
};

struct race {
    const struct operands *operands;
    struct runner *runners;
    size_t count;
    size_t rounds;
};

/* Finds how many calls make a sample. Kernels of like speed get the same number. */
void race_start(struct race *race, const struct operands *operands, const struct kernel *kernels,
                size_t count);

/* Adds rounds for about `seconds`, and until there are `least_rounds`. The order reverses each
 * round, and every sample follows its own warm-up. */
void race_run(struct race *race, double seconds, size_t least_rounds);

/* Nanoseconds per call, with a 95% interval (the range, under six rounds). */
struct interval race_time(const struct race *race, size_t runner);

/* The time of `runner` over that of `other`, round by round. */
struct interval race_ratio(const struct race *race, size_t runner, size_t other, double alpha);

void race_free(struct race *race);
