#include "timing/race.h"

#include <math.h>
#include <sys/param.h>

#include "core/clock.h"
#include "core/error.h"
#include "core/memory.h"
#include "engine/trial.h"
#include "timing/stopwatch.h"

/* Short, so that whatever else the machine does hits neighbouring samples alike. */
static const double sample_seconds = 25e-6;

/* Arrays that a call gets through this quickly are in cache, and take a few passes to settle. */
static const double cached_ns = 200e3;

/* A call this long streams through memory, and nothing that ran before it matters. */
static const double needs_no_warm_up_ns = 10e6, needs_none_if_hasty_ns = 1e6;

void stage_for_timing(struct stage *stage, const struct test_case *c, const struct kernel *kernels,
                      size_t count) {
    struct contract all = {0};
    for (size_t i = 0; i < count; i++)
        all = contract_join(all, &kernels[i].contract);
    stage->plain = true;
    if (!stage_set_case(stage, c, c->n, &all))
        die_refused("memory");
    trial_prepare_outputs(stage);
}

double stage_bytes(const struct stage *stage) {
    const struct op *op = stage->call.op;
    double bytes = 0;
    EACH_OPERAND (i, op)
        bytes += (double)stage->placed[i].length * item_size(op, i) *
                 (op->operands[i].role == ROLE_IN_OUT ? 2 : 1);
    return bytes;
}

static double seconds_for(const struct race *race, const struct timed_kernel *kernel,
                          int64_t calls) {
    bool is_long = kernel->rough_ns > cached_ns || (kernel->rough_ns == 0 && calls == 1);
    if (race->refill.copies)
        return refill_time(&race->refill, kernel->invocations, calls, is_long);
    struct stopwatch watch = stopwatch_start(is_long);
    invoke(kernel->invocations, calls);
    return stopwatch_seconds(watch);
}

static bool needs_warm_up(const struct race *race, double ns) {
    return ns < (race->is_hasty ? needs_none_if_hasty_ns : needs_no_warm_up_ns);
}

static double seconds_per_call(const struct race *race, const struct timed_kernel *kernel) {
    for (int64_t calls = 1;; calls *= 4) {
        double seconds = seconds_for(race, kernel, calls);
        if (seconds > sample_seconds / 4 && needs_warm_up(race, seconds * 1e9))
            seconds = fmin(seconds, seconds_for(race, kernel, calls)); /* the first was cold */
        if (seconds > sample_seconds / 4)
            return seconds / (double)calls;
    }
}

void race_start(struct race *race, const struct stage *stage, const struct kernel *kernels,
                size_t count, bool is_hasty) {
    *race = (struct race){allocate(count, sizeof *race->kernels), count, .is_hasty = is_hasty};
    refill_start(&race->refill, stage);
    double fastest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        race->kernels[i].invocations = refill_invocations(&race->refill, &kernels[i]);
        race->kernels[i].rough_ns = 1e9 * seconds_per_call(race, &race->kernels[i]);
        fastest = fmin(fastest, race->kernels[i].rough_ns);
    }
    for (struct timed_kernel *kernel = race->kernels; kernel < race->kernels + count; kernel++) {
        double ns = kernel->rough_ns < 3 * fastest ? fastest : kernel->rough_ns;
        kernel->calls = (int64_t)ceil(1e9 * sample_seconds / ns);
        if (ns < cached_ns)
            kernel->calls = MAX(kernel->calls, 3);
    }
}

static void take_sample(const struct race *race, struct timed_kernel *kernel, bool ran_last) {
    if (needs_warm_up(race, kernel->rough_ns) && !(ran_last && race->is_hasty))
        seconds_for(race, kernel, kernel->calls);
    double seconds = seconds_for(race, kernel, kernel->calls);
    kernel->ns = grow(kernel->ns, race->rounds, sizeof *kernel->ns);
    kernel->ns[race->rounds] = 1e9 * seconds / (double)kernel->calls;
}

void race_run(struct race *race, double seconds, size_t least_rounds) {
    for (double end = now_seconds() + seconds;
         race->rounds < least_rounds || now_seconds() < end;) {
        for (size_t i = 0; i < race->count; i++)
            take_sample(race, &race->kernels[race->rounds % 2 ? race->count - 1 - i : i],
                        i == 0 && race->rounds > 0);
        race->rounds++;
    }
}

double race_turn_seconds(const struct race *race, size_t kernel) {
    const struct timed_kernel *it = &race->kernels[kernel];
    return 1e-9 * it->rough_ns * (double)it->calls * (needs_warm_up(race, it->rough_ns) ? 2 : 1);
}

struct interval race_time(const struct race *race, size_t kernel) {
    AUTO_FREE double *ns = allocate(race->rounds, sizeof *ns);
    memcpy(ns, race->kernels[kernel].ns, race->rounds * sizeof *ns);
    return median_or_range(ns, race->rounds);
}

struct interval race_ratio(const struct race *race, size_t kernel, size_t other, double alpha) {
    AUTO_FREE double *logs = allocate(race->rounds, sizeof *logs);
    for (size_t i = 0; i < race->rounds; i++)
        logs[i] = log(race->kernels[kernel].ns[i] / race->kernels[other].ns[i]);
    return interval_exp(median_interval(logs, race->rounds, alpha));
}

void race_free(struct race *race) {
    for (size_t i = 0; i < race->count; i++) {
        free(race->kernels[i].invocations);
        free(race->kernels[i].ns);
    }
    refill_free(&race->refill);
    free(race->kernels);
}
