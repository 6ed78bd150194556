/* Checks what a plug-in's kernel leaves behind: memory, and vector registers in use. */
#include "core/memory.h"
#include "verify/checks.h"
#include "verify/growth.h"
#include "verify/typical_layouts.h"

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
