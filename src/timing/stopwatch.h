/* Times calls by the clock. On a crowded machine most long calls are interrupted, so for those it
 * leaves out the time that other programs had the CPU. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "core/clock.h"

struct stopwatch {
    bool is_long;
    long sleeps;
    double cpu, clock;
};

static inline double thread_cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline long thread_sleeps(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* `is_long` costs system calls, which would disturb a short call. */
static inline struct stopwatch stopwatch_start(bool is_long) {
    struct stopwatch watch = {.is_long = is_long};
    if (is_long) {
        watch.sleeps = thread_sleeps();
        watch.cpu = thread_cpu_seconds();
    }
    watch.clock = now_seconds();
    return watch;
}

/* A kernel that slept, as it may to wait for its own threads, is charged the whole time. So is any
 * where the CPU's clock is too coarse to have moved. */
static inline double stopwatch_seconds(struct stopwatch watch) {
    double seconds = now_seconds() - watch.clock;
    double cpu = watch.is_long ? thread_cpu_seconds() - watch.cpu : 0;
    return cpu > 0 && thread_sleeps() == watch.sleeps ? fmin(seconds, cpu) : seconds;
}
