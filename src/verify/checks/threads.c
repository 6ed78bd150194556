/* Checks that two threads can call a kernel at once. */
#include <sys/param.h>

#include "core/memory.h"
#include "engine/library.h"
#include "verify/checks.h"
#include "verify/second_thread.h"

enum { SUSPECT_INTERRUPTIONS = 1500, MOST_LAYOUTS = 128 };

static struct call layout_number(struct sweep *sweep, int number, int64_t turn) {
    struct call call = sweep->plain;
    if (op_has_counts(call.op)) {
        call.sizes[SIZE_CHUNK] = number < 0    ? call.sizes[SIZE_CHUNK]
                                 : number < 10 ? 1 << number / 2
                                               : 3;
        call.counts = (struct counts){number % 2 == 1, 1 + turn, 3 + turn};
    } else if (number >= VARIATIONS) {
        call.steps[number - VARIATIONS] = 0;
    } else if (number >= 0) {
        call = varied(sweep, call, (enum variation)number);
    }
    return call;
}

/* Short calls, so that much of their time goes to tails, where scratch buffers live. */
static size_t list_layouts(struct sweep *sweep, struct call *calls) {
    int64_t block = op_block(sweep->op);
    const int64_t lengths[] = {3, 15, block / 2 + 7, 2 * block + 7};
    size_t count = 0;
    for (int number = -1; number < VARIATIONS + sweep->op->output; number++)
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            struct call call = layout_number(sweep, number, (int64_t)i);
            call.n = lengths[i];
            calls[count++] = call;
            call.pattern = PATTERN_MIXED;
            if (number < 0)
                calls[count++] = call;
        }
    for (int64_t n = 5003; n < 100000 && !op_has_counts(sweep->op) && sweep->effort > 32; n *= 15) {
        calls[count] = sweep->plain;
        calls[count++].n = n;
    }
    return count;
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
    struct call calls[MOST_LAYOUTS];
    size_t count = list_layouts(sweep, calls);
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
