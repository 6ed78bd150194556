/* A call that overwrites its own input must get that input back each time. Otherwise an in-place
 * sqrt would soon be timed on ones, and a square on infinities. */
#pragma once

#include "engine/stage.h"

/* Reading the clock takes longer than a short call. So short operands are kept in several copies,
 * and a call on each of them is timed at once. */
struct refill {
    const struct stage *stage;
    int copies; /* 0 if the call overwrites no input */
    struct view (*outputs)[MAX_OPERANDS];
    char *memory;
    double clock_seconds; /* between two readings of the clock */
};

void refill_start(struct refill *refill, const struct stage *stage);

/* The call on each copy, or else the stage's own. To be freed. */
struct invocation *refill_invocations(const struct refill *refill, const struct kernel *kernel);

/* The time of so many calls, without that of putting the values back. `is_long` is as for a
 * stopwatch. */
double refill_time(const struct refill *refill, const struct invocation *invocations, int64_t calls,
                   bool is_long);

void refill_free(struct refill *refill);
