/* Checks that two threads can be the first in a process to take a path of a plug-in's kernel.
 *
 * Code that runs for the first time stops at every block. Where the library's static variables have
 * changed, it is setting itself up, and there the second thread makes a whole call. */
#include <sys/param.h>

#include "core/memory.h"
#include "engine/library.h"
#include "engine/workers.h"
#include "trace/tracer.h"
#include "verify/checks.h"
#include "verify/second_thread.h"
#include "verify/typical_layouts.h"

enum { MOST_CHANGES = 6 };

/* In shared memory. */
struct first_call {
    struct sweep sweep;
    struct activity activity;
    const struct call *calls;
    size_t count;
    int stop_at, changes; /* the latter in the call in progress */
    bool stopped;         /* in any call */
    uint64_t statics;
};

static _Thread_local struct first_call *racing;

static bool on_signal(int number, const siginfo_t *info, ucontext_t *context) {
    if (!trace_signal(number, info, context))
        return false;
    if (!racing || racing->changes == racing->stop_at)
        return true;
    uint64_t statics = library_statics_hash(racing->sweep.kernels->function.library);
    if (statics != racing->statics && ++racing->changes == racing->stop_at) {
        racing->stopped = true;
        second_thread_call(racing->sweep.kernels);
    }
    racing->statics = statics;
    return true;
}

static void race_call(struct first_call *it, struct call call) {
    struct sweep *sweep = &it->sweep;
    struct finding finding = {0};
    it->changes = 0;
    if (!second_thread_stage(sweep, with_flavour(sweep, call, 1)) || !sweep_announce(sweep, 0))
        return;
    it->statics = library_statics_hash(sweep->kernels->function.library);
    worker_hook_signals(on_signal);
    racing = it;
    bool well = trial_in_time(sweep->stage, sweep->kernels, &finding);
    racing = NULL;
    finding.in_a_race = it->changes == it->stop_at;
    if (!well)
        sweep_fail(sweep, 0, &sweep->stage->call, &finding);
    worker_allow(call_limit(layout_elements(sweep->op, &sweep->stage->layout)));
    second_thread_finish(sweep);
}

static void race_calls(void *context) {
    struct first_call *it = context;
    bool has_thread = second_thread_start(&it->sweep);
    for (size_t i = 0; i < it->count && has_thread && !has_failure(it->sweep.scores); i++)
        race_call(it, it->calls[i]);
}

/* A kernel that dies with no second thread about is left to the other checks. */
void race_first_calls(struct sweep *sweep, const struct call *calls, size_t count) {
    struct first_call *it = shared_allocate(1, sizeof *it);
    for (int stop_at = 1; stop_at <= MOST_CHANGES && !has_failure(sweep->scores); stop_at++) {
        *it = (struct first_call){*sweep, .calls = calls, .count = count, .stop_at = stop_at};
        it->sweep.activity = &it->activity;
        it->sweep.stage = &it->activity.stage;
        struct ending ending = in_worker(race_calls, it, 0, true).ending;
        if (!it->stopped || ending.uncaught)
            break;
        if (ending.kind != ENDED_WELL && it->changes == stop_at) {
            struct finding finding = explain_ending(it->sweep.stage, ending);
            finding.in_a_race = true;
            sweep_fail(sweep, 0, &it->sweep.stage->call, &finding);
        }
    }
    shared_free(it, 1, sizeof *it);
}

void check_first_call(struct sweep *sweep) {
    size_t count = 0;
    AUTO_FREE struct call *calls = typical_layouts_of_both_forms(sweep, &count);
    for (size_t i = 0; i < count; i++)
        calls[i].n = 2 * op_block(sweep->op) + 7;
    race_first_calls(sweep, calls, count);
}
