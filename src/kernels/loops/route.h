/* Runs one of the elementwise loops over a long call, as the strategy asks: with aligned stores, on
 * several fronts, or past the caches. It is the same for every op. */
#pragma once

#include "kbench.h"
#include "kernels/loops/strided_loops.h"

enum { MAX_ARRAY_INPUTS = 3 }; /* clip's */

/* It fits in a register. */
struct long_call {
    int inputs;
    bool picks; /* the loop needs pickers */
};

struct routed_kernel {
    kbench_kernel *call;
    int inputs;
};

/* If the call is in place, n must be whole vectors. */
OUTLINE void map_long(char **args, ptrdiff_t n, const ptrdiff_t *steps,
                      const struct strategy *strategy, map_loop *loop, struct long_call call) {
    struct picker pickers[MAX_ARRAY_INPUTS];
    char *out = args[call.inputs];
    ptrdiff_t step = steps[call.inputs], widest = 0, from = 0;
    size_t bytes = touched(step, n);
    int arrays = 0;
    bool in_place = false;
    ROLLED
    for (int k = 0; k < call.inputs; k++) {
        if (call.picks && k < MAX_ARRAY_INPUTS)
            prepare_picker(&pickers[k], steps[k], n);
        bytes += touched(steps[k], n);
        widest = distance_of(steps[k]) > widest ? distance_of(steps[k]) : widest;
        arrays += steps[k] != 0;
        in_place |= args[k] == out;
    }
    if (n >= ROUTED_ELEMENTS && step == LANE_BYTES && !in_place)
        from = aligned_start(out) % LANES;
    if (from > 0)
        loop(args, steps, pickers, 0, LANES, (struct memory_hints){0});

    bool streaming = VEC_X86 && bytes >= strategy->streaming_bytes && step == LANE_BYTES &&
                     (uintptr_t)out % LANE_BYTES == 0 && !in_place;
    /* A strided loop pays more for each segment. */
    int fronts =
        fronts_for(strategy, widest == LANE_BYTES && step == LANE_BYTES ? bytes : bytes / 2);
    struct memory_hints hints = {.output_distance = strategy->output_distance};
    /* Pickers have no time to spare unless they wait for memory, and then two contiguous inputs
     * keep the hardware's own prefetchers busy enough. */
    if (!call.picks && step == LANE_BYTES && (in_place || widest > LANE_BYTES))
        hints.input_distance =
            reading_distance_for(strategy, bytes - in_place * touched(step, n), widest);
    else if (arrays == 1 || widest > LANE_BYTES || step != LANE_BYTES)
        hints.input_distance = input_distance_for(strategy, bytes, widest);
    if (FOLLOWS_STRATEGY && n >= ROUTED_ELEMENTS && UNLIKELY(streaming || fronts > 1)) {
        ptrdiff_t end = n - (n - from) % LANES;
        ptrdiff_t to_line = (ptrdiff_t)(-(uintptr_t)(out + from * LANE_BYTES) % LINE_BYTES);
        ptrdiff_t base = from + to_line / VEC_BYTES * LANES; /* whole vectors, so none overlap */
        struct visit_order order = plan_visits(from, end, fronts, base, burst_bytes(widest, step));
        const struct memory_hints routed = {streaming, hints.input_distance, 0};
        EACH_SEGMENT (order)
            loop(args, steps, pickers, order.from, order.to, routed);
        if (streaming)
            finish_streaming();
        from = end;
    }
    loop(args, steps, pickers, from, n, hints);
}

/* For dense operands that want a route. The kernel itself finishes what whole vectors leave. */
OUTLINE void map_routed(char **args, ptrdiff_t n, const ptrdiff_t *steps, void *strategy,
                        map_loop *loop, const struct routed_kernel *kernel) {
    ptrdiff_t whole = n & -LANES, rest = n - whole;
    map_long(args, whole, steps, strategy, loop, (struct long_call){kernel->inputs, false});
    char *ends[MAX_INPUTS];
    for (int k = 0; k <= kernel->inputs; k++)
        ends[k] = args[k] + whole * steps[k];
    kernel->call(ends, &rest, steps, strategy);
}
