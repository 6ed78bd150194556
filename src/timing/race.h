/* Paired timing: several kernels interleaved in one process on the same buffers, because where
 * the pages land moves a time more than most changes to the code do. */
#pragma once

#include "engine/stage.h"
#include "result/statistics.h"
#include "timing/refill.h"

struct timed_kernel {
    struct invocation *invocations;
    double rough_ns; /* per call, from calibration */
    int64_t calls;   /* in one sample */
    double *ns;      /* per call, a sample for each round */
};

struct race {
    struct timed_kernel *kernels;
    size_t count;
    size_t rounds;
    bool is_hasty;
    struct refill refill;
};

/* Sets the case out in ordinary memory, with values that all those kernels take. Exits if there is
 * no room. */
void stage_for_timing(struct stage *stage, const struct test_case *c, const struct kernel *kernels,
                      size_t count);

/* The bytes of all elements read and written by one call. */
double stage_bytes(const struct stage *stage);

/* Finds how many calls make a sample. Kernels of like speed get the same number. All must be bound.
 * A hasty race, which only has to show a large difference, has fewer warm-ups. */
void race_start(struct race *race, const struct stage *stage, const struct kernel *kernels,
                size_t count, bool is_hasty);

/* Adds rounds for about `seconds`, and until there are `least_rounds`. The order reverses each
 * round, and every sample follows its own warm-up. */
void race_run(struct race *race, double seconds, size_t least_rounds);

/* About how long the kernel's part of a round takes. */
double race_turn_seconds(const struct race *race, size_t kernel);

/* Nanoseconds per call, with a 95% interval (the range, under six rounds). */
struct interval race_time(const struct race *race, size_t kernel);

/* The time of `kernel` over that of `other`, round by round. */
struct interval race_ratio(const struct race *race, size_t kernel, size_t other, double alpha);

void race_free(struct race *race);
