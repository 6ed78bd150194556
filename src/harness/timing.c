#include "harness/timing.h"

#include <math.h>
#include <sys/param.h>

#include "core/clock.h"
#include "core/memory.h"

/* Short, so that whatever else the machine does hits neighbouring samples alike. */
static const double sample_seconds = 25e-6;

/* Arrays that a call gets through this quickly are in cache, and take a few passes to settle. */
static const double cached_ns = 200e3;

/* A call this long streams through memory, and nothing that ran before it matters. */
static const double needs_no_warm_up_ns = 10e6;

static double seconds_for(const struct operands *operands, struct kernel kernel, int64_t calls) {
    double start = now_seconds();
    for (int64_t i = 0; i < calls; i++)
        operands_call(operands, kernel);
    return now_seconds() - start;
}

static double seconds_per_call(const struct operands *operands, struct kernel kernel) {
    for (int64_t calls = 1;; calls *= 4) {
        double seconds = seconds_for(operands, kernel, calls);
        if (seconds > sample_seconds / 4 && seconds * 1e9 < needs_no_warm_up_ns)
            seconds = fmin(seconds, seconds_for(operands, kernel, calls)); /* the first was cold */
        if (seconds > sample_seconds / 4)
            return seconds / (double)calls;
    }
}

void race_start(struct race *race, const struct operands *operands, const struct kernel *kernels,
                size_t count) {
    *race = (struct race){operands, allocate(count, sizeof *race->runners), count, 0};
    double fastest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        race->runners[i].kernel = kernels[i];
        race->runners[i].rough_ns = 1e9 * seconds_per_call(operands, kernels[i]);
        fastest = fmin(fastest, race->runners[i].rough_ns);
    }
    for (struct runner *runner = race->runners; runner < race->runners + count; runner++) {
        double ns = runner->rough_ns < 3 * fastest ? fastest : runner->rough_ns;
        runner->calls = (int64_t)ceil(1e9 * sample_seconds / ns);
        if (ns < cached_ns)
            runner->calls = MAX(runner->calls, 3);
    }
}

static void take_sample(const struct race *race, struct runner *runner) {
    if (runner->rough_ns < needs_no_warm_up_ns)
        seconds_for(race->operands, runner->kernel, runner->calls);
    double seconds = seconds_for(race->operands, runner->kernel, runner->calls);
    runner->ns = grow(runner->ns, race->rounds, sizeof *runner->ns);
    runner->ns[race->rounds] = 1e9 * seconds / (double)runner->calls;
}

void race_run(struct race *race, double seconds, size_t least_rounds) {
    for (double end = now_seconds() + seconds;
         race->rounds < least_rounds || now_seconds() < end;) {
        for (size_t i = 0; i < race->count; i++)
            take_sample(race, &race->runners[race->rounds % 2 ? race->count - 1 - i : i]);
        race->rounds++;
    }
}

struct interval race_time(const struct race *race, size_t runner) {
    AUTO_FREE double *ns = allocate(race->rounds, sizeof *ns);
    memcpy(ns, race->runners[runner].ns, race->rounds * sizeof *ns);
    return median_or_range(ns, race->rounds);
}

struct interval race_ratio(const struct race *race, size_t runner, size_t other, double alpha) {
    AUTO_FREE double *logs = allocate(race->rounds, sizeof *logs);
    for (size_t i = 0; i < race->rounds; i++)
        logs[i] = log(race->runners[runner].ns[i] / race->runners[other].ns[i]);
    return interval_exp(median_interval(logs, race->rounds, alpha));
}

void race_free(struct race *race) {
    for (size_t i = 0; i < race->count; i++)
        free(race->runners[i].ns);
    free(race->runners);
}
