/* Checks what a plug-in's kernel leaves behind: memory, and vector registers in use. */
#include "core/memory.h"
#include "engine/footprint.h"
#include "engine/workers.h"
#include "verify/checks.h"
#include "verify/typical_layouts.h"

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

void look_for_leak(struct sweep *sweep, struct call call) {
    enum { ENOUGH_GROWTH = 256 * MIB };
    struct invocation invocation;
    if (!sweep_stage(sweep, sweep->stage, call) || !sweep_announce(sweep, 0))
        return;
    stage_prepare_call(sweep->stage, sweep->kernels, &invocation);
    int64_t growth = 0;
    int calls = 0;
    for (int round = 0; round < ROUNDS && (growth < ENOUGH_GROWTH / 4 || round < 3); round++) {
        calls = growth > ENOUGH_GROWTH / 16 ? calls : 1 << (call.n < 4096 ? 2 * round + 1 : round);
        growth = growth_over(sweep, &invocation, calls);
        if (growth < calls)
            return;
    }
    sweep_fail(sweep, 0, &sweep->stage->call,
               &(struct finding){FAULT_LEAK, .actual = (uint64_t)(growth / calls)});
}

static void note_dirty_vectors(struct sweep *sweep) {
    struct invocation invocation;
    struct call call = sweep->plain;
    call.n = 2 * op_block(call.op);
    sweep_try_exactly(sweep, &call);
    if (has_failure(sweep->scores) || !sweep_stage(sweep, sweep->stage, call))
        return;
    stage_prepare_call(sweep->stage, sweep->kernels, &invocation);
    if (invoke_leaves_vectors_dirty(&invocation))
        sweep_note(sweep, 0, "It returns without vzeroupper, which slows SSE code on some CPUs.");
}

void check_leaks(struct sweep *sweep) {
    const int64_t lengths[] = {0, 1, 7, op_block(sweep->op), 2 * op_block(sweep->op) + 7};
    size_t count;
    AUTO_FREE struct call *layouts = typical_layouts(sweep, &count);
    note_dirty_vectors(sweep);
    for (size_t i = 0; i < count * COUNT_OF(lengths) && !has_failure(sweep->scores); i++) {
        struct call call = layouts[i / COUNT_OF(lengths)];
        call.n = lengths[i % COUNT_OF(lengths)];
        call = with_flavour(sweep, call, (int)(i / COUNT_OF(lengths) % DATA_FLAVOURS));
        look_for_leak(sweep, call);
    }
}
