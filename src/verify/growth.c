#include "verify/growth.h"

#include "engine/footprint.h"
#include "engine/workers.h"

/* A cache or a pool may grow for a while, so every one of several ever longer rounds must. */
enum { ROUNDS = 6 };

static int64_t growth_over(struct sweep *sweep, const struct invocation *invocation, int calls) {
    int64_t before = process_footprint();
    for (int i = 0; i < calls; i++) {
        trial_prepare_outputs(sweep->stage);
        worker_allow(call_limit(layout_elements(sweep->op, &sweep->stage->layout)));
        sweep->stage->running = RUNNING_KERNEL;
        invoke(invocation, 1);
        sweep->stage->running = RUNNING_KBENCH;
    }
    worker_allow(0);
    return process_footprint() - before;
}

void repeat_while_growing(struct sweep *sweep) {
    enum { ENOUGH_GROWTH = 256 * MIB };
    struct invocation invocation;
    bool is_short = sweep->stage->call.n < 4096;
    stage_prepare_call(sweep->stage, sweep->kernels, &invocation);
    int64_t growth = 0;
    int calls = 0;
    for (int round = 0; round < ROUNDS && (growth < ENOUGH_GROWTH / 4 || round < 3); round++) {
        calls = growth > ENOUGH_GROWTH / 16 ? calls : 1 << (is_short ? 2 * round + 1 : round);
        growth = growth_over(sweep, &invocation, calls);
        if (growth < calls)
            return;
    }
    sweep_fail(sweep, 0, &sweep->stage->call,
               &(struct finding){FAULT_LEAK, .actual = (uint64_t)(growth / calls)});
}

void look_for_leak(struct sweep *sweep, struct call call) {
    if (sweep_stage(sweep, sweep->stage, call) && sweep_announce(sweep, 0))
        repeat_while_growing(sweep);
}
