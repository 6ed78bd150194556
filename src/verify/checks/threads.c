/* Checks that two threads can call a kernel at once. */
#include <sys/param.h>

#include "core/memory.h"
#include "engine/library.h"
#include "verify/checks.h"
#include "verify/second_thread.h"
#include "verify/typical_layouts.h"

enum { SUSPECT_INTERRUPTIONS = 1500 };

/* Short calls, so that much of their time goes to tails, where scratch buffers live. */
static struct call *list_calls(struct sweep *sweep, size_t *count) {
    int64_t block = op_block(sweep->op);
    const int64_t lengths[] = {3, 15, block / 2 + 7, 2 * block + 7};
    size_t layout_count = 0;
    AUTO_FREE struct call *layouts = typical_layouts(sweep, &layout_count);
    struct call *calls = NULL;
    for (size_t i = 0; i < layout_count * COUNT_OF(lengths); i++) {
        struct call call = layouts[i / COUNT_OF(lengths)];
        call.n = lengths[i % COUNT_OF(lengths)];
        APPEND(calls, *count, call);
        call.pattern = PATTERN_MIXED;
        if (i < COUNT_OF(lengths))
            APPEND(calls, *count, call);
    }
    struct call call = sweep->plain;
    for (call.n = 5003; call.n < 100000 && !op_has_counts(call.op) && sweep->effort > 32;
         call.n *= 15)
        APPEND(calls, *count, call);
    return calls;
}

/* Calls the kernel on each call, or on each counterpart, and then looks at its variables. */
static uint64_t statics_after(struct sweep *sweep, const struct call *calls, size_t count,
                              bool counterparts) {
    for (size_t i = 0; i < count; i++) {
        struct call call = counterparts ? counterpart(calls[i]) : calls[i];
        sweep_try_exactly(sweep, &call);
    }
    const struct library *library = sweep->kernels->function.library;
    return !library || library->map ? library_statics_hash(library) : 0;
}

static bool writes_statics(struct sweep *sweep, const struct call *calls, size_t count) {
    uint64_t hash = statics_after(sweep, calls, count, false);
    return statics_after(sweep, calls, count, true) != hash;
}

/* Writing a static variable is no fault, as a lock may guard it, but it shows where to look. */
static void race_on_layouts(struct sweep *sweep) {
    size_t count = 0;
    AUTO_FREE struct call *calls = list_calls(sweep, &count);
    bool suspect = sweep->depth > DEPTH_QUICK || sweep->kernels->function.library;
    suspect = suspect && writes_statics(sweep, calls, count);
    for (size_t i = 0, suspects = 0; i < count; i++) {
        int interruptions =
            i < 2 || sweep_affords(sweep, 0, 0.25) ? 2 + MIN((int)sweep->effort / 8, 48) : 0;
        if (suspect && writes_statics(sweep, &calls[i], 1))
            interruptions = SUSPECT_INTERRUPTIONS / (int)++suspects + 100;
        if (interruptions && second_thread_stage(sweep, calls[i]))
            second_thread_race(sweep, interruptions);
    }
}

void check_threads(struct sweep *sweep) {
    if (!second_thread_start(sweep))
        return;
    EACH_OPEN_KERNEL (k, sweep) {
        struct sweep alone = sweep_alone(sweep, k);
        race_on_layouts(&alone);
    }
    second_thread_stop();
}
