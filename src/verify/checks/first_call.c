/* Checks that two threads can make a process's first call of a plug-in's kernel at once.
 *
 * Code that runs for the first time stops at every block. Where the library's static variables have
 * changed, it is setting itself up, and there the second thread makes a whole call. */
#include "engine/library.h"
#include "engine/workers.h"
#include "trace/tracer.h"
#include "verify/checks.h"
#include "verify/second_thread.h"

enum { MOST_CHANGES = 6 };

/* In shared memory. */
struct first_call {
    struct sweep sweep;
    struct activity activity;
    int stop_at, changes;
    uint64_t statics;
};

static _Thread_local struct first_call *racing;

static bool on_signal(int number, const siginfo_t *info, ucontext_t *context) {
    if (!trace_signal(number, info, context))
        return false;
    if (!racing || racing->changes == racing->stop_at)
        return true;
    uint64_t statics = library_statics_hash(racing->sweep.kernels->function.library);
    if (statics != racing->statics && ++racing->changes == racing->stop_at)
        second_thread_call(racing->sweep.kernels);
    racing->statics = statics;
    return true;
}

static void race_first_call(void *context) {
    struct first_call *it = context;
    struct sweep *sweep = &it->sweep;
    struct finding finding = {0};
    struct call call = sweep->plain;
    call.n = 2 * op_block(call.op) + 7;
    call = with_flavour(sweep, call, 1);
    if (!second_thread_start(sweep) || !second_thread_stage(sweep, call) ||
        !sweep_announce(sweep, 0))
        return;
    it->statics = library_statics_hash(sweep->kernels->function.library);
    worker_hook_signals(on_signal);
    racing = it;
    bool well = trial_in_time(sweep->stage, sweep->kernels, &finding);
    racing = NULL;
    finding.in_a_race = true;
    if (!well)
        sweep_fail(sweep, 0, &sweep->stage->call, &finding);
    worker_allow(call_limit(0));
    second_thread_finish(sweep);
}

/* A kernel that dies with no second thread about is left to the other checks. */
void check_first_call(struct sweep *sweep) {
    struct first_call *it = shared_allocate(1, sizeof *it);
    for (int stop_at = 1; stop_at <= MOST_CHANGES && !has_failure(sweep->scores); stop_at++) {
        *it = (struct first_call){*sweep, .stop_at = stop_at};
        it->sweep.activity = &it->activity;
        it->sweep.stage = &it->activity.stage;
        struct ending ending = in_worker(race_first_call, it, 0, true).ending;
        if (it->changes < stop_at || ending.uncaught)
            break;
        if (ending.kind != ENDED_WELL) {
            struct finding finding = explain_ending(it->sweep.stage, ending);
            finding.in_a_race = true;
            sweep_fail(sweep, 0, &it->sweep.stage->call, &finding);
        }
    }
    shared_free(it, 1, sizeof *it);
}
