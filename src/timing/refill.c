#include "timing/refill.h"

#include <math.h>
#include <sys/param.h>

#include "core/memory.h"
#include "timing/stopwatch.h"

/* All copies together stay well within the first-level cache. */
enum { MOST_COPIES = 64, COPIED_BYTES = 16 << 10, CLOCK_READINGS = 32 };

static bool is_refilled(const struct stage *stage, int operand) {
    return operand >= stage->call.op->output && call_initial_values(&stage->call, operand) != NONE;
}

/* With room to keep its alignment, and for what a kernel may read past its end. */
static int64_t room_for(const struct stage *stage, int operand) {
    return roundup(stage->layout.extents[operand].bytes + stage->contract.over_read,
                   BUFFER_ALIGNMENT) +
           BUFFER_ALIGNMENT;
}

/* The mean, since the clock may tick more slowly than it can be read. */
static double seconds_between_readings(void) {
    double least = INFINITY;
    for (int attempt = 0; attempt < 4; attempt++) {
        double start = now_seconds(), end = start;
        for (int i = 0; i < CLOCK_READINGS; i++)
            end = now_seconds();
        least = fmin(least, (end - start) / CLOCK_READINGS);
    }
    return least;
}

void refill_start(struct refill *refill, const struct stage *stage) {
    int64_t bytes = 0;
    EACH_OUTPUT (i, stage->call.op)
        bytes += is_refilled(stage, i) ? room_for(stage, i) : 0;
    *refill = (struct refill){.stage = stage};
    if (!bytes)
        return;
    refill->copies = (int)MIN(MAX(COPIED_BYTES / bytes, 1), MOST_COPIES);
    refill->outputs = allocate((size_t)refill->copies, sizeof *refill->outputs);
    refill->memory = allocate((size_t)((refill->copies - 1) * bytes) + 1, 1);
    refill->clock_seconds = seconds_between_readings();
    char *next = refill->memory;
    for (int copy = 0; copy < refill->copies; copy++)
        EACH_OUTPUT (i, stage->call.op) {
            struct view *view = &refill->outputs[copy][i];
            *view = stage->placed[i];
            if (copy == 0 || !is_refilled(stage, i))
                continue;
            uintptr_t low = stage_span(stage, i).start;
            view->at =
                next + (low - (uintptr_t)next) % BUFFER_ALIGNMENT + ((uintptr_t)view->at - low);
            next += room_for(stage, i);
        }
}

struct invocation *refill_invocations(const struct refill *refill, const struct kernel *kernel) {
    const struct stage *stage = refill->stage;
    const struct op *op = stage->call.op;
    struct invocation *invocations = allocate((size_t)MAX(refill->copies, 1), sizeof *invocations);
    stage_prepare_call(stage, kernel, invocations);
    for (int copy = 1; copy < refill->copies; copy++) {
        char *args[MAX_OPERANDS] = {0};
        EACH_OPERAND (i, op) {
            int home = stage->layout.extents[i].home;
            args[i] = home >= op->output ? refill->outputs[copy][home].at : stage->args[i];
        }
        invocation_prepare(&invocations[copy], &kernel->function, op, stage->layout.sizes, args,
                           stage->layout.steps);
    }
    return invocations;
}

static void put_values_back(const struct refill *refill, int copy) {
    const struct stage *stage = refill->stage;
    EACH_OUTPUT (i, stage->call.op)
        if (is_refilled(stage, i))
            view_tile(refill->outputs[copy][i],
                      stage->solution.inputs[call_initial_values(&stage->call, i)], false);
}

double refill_time(const struct refill *refill, const struct invocation *invocations, int64_t calls,
                   bool is_long) {
    double seconds = 0;
    for (int64_t left = calls; left > 0; left -= refill->copies) {
        int count = (int)MIN(left, refill->copies);
        for (int copy = 0; copy < count; copy++)
            put_values_back(refill, copy);
        struct stopwatch watch = stopwatch_start(is_long);
        for (int copy = 0; copy < count; copy++)
            invoke(&invocations[copy], 1);
        double taken = stopwatch_seconds(watch);
        seconds += fmax(taken - refill->clock_seconds, taken / 16);
    }
    return seconds;
}

void refill_free(struct refill *refill) {
    free(refill->outputs);
    free(refill->memory);
}
