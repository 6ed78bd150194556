#include "timing/race.h"

#include <math.h>
#include <sys/param.h>

#include "core/clock.h"
#include "core/error.h"
#include "core/memory.h"
#include "engine/trial.h"

/* Short, so that whatever else the machine does hits neighbouring samples alike. */
static const double sample_seconds = 25e-6;

/* Arrays that a call gets through this quickly are in cache, and take a few passes to settle. */
static const double cached_ns = 200e3;

/* A call this long streams through memory, and nothing that ran before it matters. */
static const double needs_no_warm_up_ns = 10e6;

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

static double seconds_for(const struct invocation *invocation, int64_t calls) {
    double start = now_seconds();
    invoke(invocation, calls);
    return now_seconds() - start;
}

static double seconds_per_call(const struct invocation *invocation) {
    for (int64_t calls = 1;; calls *= 4) {
        double seconds = seconds_for(invocation, calls);
        if (seconds > sample_seconds / 4 && seconds * 1e9 < needs_no_warm_up_ns)
            seconds = fmin(seconds, seconds_for(invocation, calls)); /* the first was cold */
        if (seconds > sample_seconds / 4)
            return seconds / (double)calls;
    }
}

void race_start(struct race *race, const struct stage *stage, const struct kernel *kernels,
                size_t count) {
    *race = (struct race){allocate(count, sizeof *race->kernels), count, 0};
    double fastest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        stage_prepare_call(stage, &kernels[i], &race->kernels[i].invocation);
        race->kernels[i].rough_ns = 1e9 * seconds_per_call(&race->kernels[i].invocation);
        fastest = fmin(fastest, race->kernels[i].rough_ns);
    }
    for (struct timed_kernel *kernel = race->kernels; kernel < race->kernels + count; kernel++) {
        double ns = kernel->rough_ns < 3 * fastest ? fastest : kernel->rough_ns;
        kernel->calls = (int64_t)ceil(1e9 * sample_seconds / ns);
        if (ns < cached_ns)
            kernel->calls = MAX(kernel->calls, 3);
    }
}

static void take_sample(const struct race *race, struct timed_kernel *kernel) {
    if (kernel->rough_ns < needs_no_warm_up_ns)
        seconds_for(&kernel->invocation, kernel->calls);
    double seconds = seconds_for(&kernel->invocation, kernel->calls);
    kernel->ns = grow(kernel->ns, race->rounds, sizeof *kernel->ns);
    kernel->ns[race->rounds] = 1e9 * seconds / (double)kernel->calls;
}

void race_run(struct race *race, double seconds, size_t least_rounds) {
    for (double end = now_seconds() + seconds;
         race->rounds < least_rounds || now_seconds() < end;) {
        for (size_t i = 0; i < race->count; i++)
            take_sample(race, &race->kernels[race->rounds % 2 ? race->count - 1 - i : i]);
        race->rounds++;
    }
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
    for (size_t i = 0; i < race->count; i++)
        free(race->kernels[i].ns);
    free(race->kernels);
}
