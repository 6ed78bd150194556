#pragma once

#include <time.h>

static inline double clock_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double now_seconds(void) {
    return clock_seconds(CLOCK_MONOTONIC);
}
