#include "verify/run_plan.h"

#include "core/memory.h"
#include "core/progress.h"
#include "core/text.h"
#include "engine/workers.h"
#include "verify/coverage.h"
#include "verify/describe.h"

struct running_plan {
    const struct task_plan *plan;
    const struct mailbox *mailbox;
    struct activity *activities; /* one for each worker, in shared memory */
    bool *blocks_signals;        /* for each bundle, once that has shown */
};

/* Tasks may differ in their kernels, as `tuned` has some for certain sizes only. */
const struct task *stopper(const struct task_plan *plan, const struct task *task, size_t k) {
    for (const struct task *earlier = plan->tasks + task->first_of_kernels; earlier < task;
         earlier++)
        for (size_t i = 0; i < earlier->sweep.count; i++) {
            const struct score *score = &earlier->sweep.scores[i];
            if (earlier->sweep.kernels[i].impl == task->sweep.kernels[k].impl &&
                score->state != SCORE_OPEN &&
                (earlier->check == task->check
                     ? has_failure(score) && !is_measured(task->sweep.op, &task->sweep.contract)
                     : score->failures[SEVERITY_UNSAFE].finding.ending.kind == ENDED_BY_TIME))
                return earlier;
        }
    return NULL;
}

/* Gives whether a kernel did something that may have harmed this process. */
static bool run_task(const struct running_plan *running, const struct task *task,
                     struct activity *activity) {
    struct sweep sweep = task->sweep;
    bool any = false, harmed = false;
    sweep.activity = activity;
    sweep.stage = &activity->stage;
    sweep.mailbox = running->mailbox;
    activity->task = (size_t)(task - running->plan->tasks);
    activity->last_called = NULL;
    AUTO_FREE bool *taking_part = allocate(sweep.count, sizeof *taking_part);
    EACH_OPEN_KERNEL (k, &sweep) {
        sweep.scores[k].calls = 0;
        if (stopper(running->plan, task, k))
            sweep.scores[k].state = SCORE_STOPPED;
        else
            any = taking_part[k] = true;
    }
    if (any)
        check_run(task->check, &sweep);
    for (size_t k = 0; k < sweep.count; k++) {
        harmed |= taking_part[k] && sweep.scores[k].state == SCORE_STOPPED;
        if (sweep.scores[k].state == SCORE_OPEN)
            sweep.scores[k].state = SCORE_DONE;
    }
    stage_trim(sweep.stage);
    return harmed;
}

static void run_bundle(void *context, size_t number, int worker) {
    const struct running_plan *running = context;
    const struct bundle *bundle = &running->plan->bundles[number];
    struct activity *activity = &running->activities[worker];
    activity->stage.unpaged = running->blocks_signals[number];
    bool harmed = false;
    for (size_t task = bundle->first; task < bundle->end && !harmed; task++)
        harmed = run_task(running, &running->plan->tasks[task], activity);
    struct sweep first = running->plan->tasks[bundle->first].sweep;
    first.mailbox = running->mailbox;
    coverage_send(&first);
    if (harmed)
        worker_start_over();
}

/* A handler cannot mend a fault in a thread that blocks its signal. */
static bool may_block_signals(struct ending ending) {
    return ending.uncaught && (ending.code == SIGSEGV || ending.code == SIGTRAP);
}

/* Blames the kernel that was called last, and has the others start again. Where no kernel is to
 * blame, nothing more is known of any in that task. */
static bool bundle_ended(void *context, const struct death *death) {
    const struct running_plan *running = context;
    const struct activity *activity = &running->activities[death->worker];
    const struct bundle *bundle = &running->plan->bundles[death->task];
    if (may_block_signals(death->ending) && !running->blocks_signals[death->task])
        return running->blocks_signals[death->task] = true;
    struct finding finding = explain_ending(&activity->stage, death->ending);
    struct score *score = activity->last_called;
    if (score && finding.fault < FAULT_REFERENCE &&
        score->failures[SEVERITY_UNSAFE].finding.ending.kind == ENDED_WELL) {
        finding.in_a_race = activity->racing;
        score->failures[SEVERITY_UNSAFE] = (struct failure){activity->stage.call, finding};
        score->state = SCORE_STOPPED;
        return true;
    }
    if (activity->task < bundle->first || activity->task >= bundle->end)
        return false;
    const struct sweep *sweep = &running->plan->tasks[activity->task].sweep;
    finding.fault = finding.fault == FAULT_REFERENCE ? FAULT_REFERENCE : FAULT_REFUSED;
    AUTO_FREE char *cause = describe_finding(sweep->op, &finding, death->words);
    AUTO_FREE char *name =
        finding.fault == FAULT_REFERENCE ? probe_name(&activity->stage.call) : NULL;
    bool progressed = false;
    EACH_OPEN_KERNEL (k, sweep) {
        snprintf(sweep->scores[k].refusal, sizeof sweep->scores[k].refusal, "%s%s%s", cause,
                 name ? "\nThe call was " : "", name ?: "");
        sweep->scores[k].state = SCORE_DONE;
        progressed = true;
    }
    return progressed;
}

static void start_afresh(void *context, int worker) {
    struct activity *activity = &((struct running_plan *)context)->activities[worker];
    memset(activity, 0, sizeof *activity);
    activity->task = SIZE_MAX;
}

static const void *owner_of(void *context, size_t number) {
    const struct bundle *bundle = &((struct running_plan *)context)->plan->bundles[number];
    return bundle->kernels->function.library || bundle->kernels->op->reference.library ? bundle
                                                                                       : NULL;
}

static void show_bundle(void *context, size_t number) {
    const struct task_plan *plan = ((struct running_plan *)context)->plan;
    progress_show((double)number / (double)plan->bundle_count,
                  plan->tasks[plan->bundles[number].first].name);
}

void run_plan(const struct task_plan *plan, int jobs, const struct mailbox *mailbox, bool silent) {
    int workers = pool_workers(jobs, plan->bundle_count);
    AUTO_FREE bool *blocks_signals = allocate(plan->bundle_count, sizeof *blocks_signals);
    struct running_plan running = {
        plan, mailbox, shared_allocate((size_t)workers, sizeof(struct activity)), blocks_signals};
    pool_run(&(struct pool){plan->bundle_count, workers, &running, run_bundle, bundle_ended,
                            show_bundle, owner_of, start_afresh, silent});
    shared_free(running.activities, (size_t)workers, sizeof(struct activity));
}
