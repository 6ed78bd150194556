#include "verify/verify.h"

#include "core/memory.h"
#include "core/progress.h"
#include "core/text.h"
#include "load/survey.h"
#include "verify/classify.h"
#include "verify/coverage.h"
#include "verify/describe.h"
#include "verify/errors.h"
#include "verify/hints.h"
#include "verify/known_failures.h"
#include "verify/replay.h"
#include "verify/run_plan.h"

/* Where a failure came from, and where it goes. */
struct origin {
    const struct task *task;
    size_t result;
    bool is_gravest; /* of its check, whose result it takes; any other gets a result of its own */
};

struct collector {
    const struct verification *verification;
    struct task_plan plan;
    struct results *results;
    size_t *result_of_score;
    struct diagnosis *diagnoses;
    struct origin *origins; /* one for each diagnosis */
    size_t failure_count;
};

static struct result *add_result(struct results *results, const struct task *task,
                                 const struct kernel *kernel, const char *name) {
    struct result *result = results_add_named(results, kernel->op, name, kernel->impl->name);
    result->n = task->sweep.plain.n;
    result->relaxed = kernel_concessions(kernel);
    return result;
}

static void add_failures(struct collector *collector, const struct task *task, size_t k) {
    const struct failure *failures = task->sweep.scores[k].failures;
    bool is_gravest = true;
    for (const struct failure *it = failures; it < failures + SEVERITIES; it++) {
        if (!it->finding.fault)
            continue;
        collector->origins =
            grow(collector->origins, collector->failure_count, sizeof(struct origin));
        collector->origins[collector->failure_count] =
            (struct origin){task, collector->results->count - 1, is_gravest};
        APPEND(collector->diagnoses, collector->failure_count,
               (struct diagnosis){task->sweep.kernels[k], it->call, .finding = it->finding});
        is_gravest = false;
    }
}

static void note_omissions(struct result *result, const struct kernel *kernel,
                           unsigned objections) {
    AUTO_FREE char *words = contract_words(&kernel->contract, objections & ~kernel->implied);
    if (!result->checks)
        result_conclude(result, STATUS_SKIPPED,
                        objections || kernel->function.prototype
                            ? describe_objections(&kernel->contract, objections & ~kernel->implied)
                            : copy_text("the check has nothing to try on this kernel"));
    else if (words)
        result->detail = format_text("without the calls outside its contract: %s", words);
}

/* One result for all slices of a check, from `task` to `end`. It does not depend on which worker
 * got where first. */
static void collect(struct collector *collector, const struct task *task, const struct task *end,
                    size_t k) {
    const struct kernel *kernel = &task->sweep.kernels[k];
    struct result *result = add_result(collector->results, task, kernel, task->name);
    const struct task *stopped_by = stopper(&collector->plan, task, k);
    unsigned objections = 0;
    for (const struct task *slice = task; slice < end; slice++)
        collector->result_of_score[slice->sweep.first_subject + k] = collector->results->count - 1;
    if (stopped_by) {
        result_conclude(result, STATUS_SKIPPED,
                        format_text("not run, as the kernel hung in %s", stopped_by->name));
        return;
    }
    for (const struct task *slice = task; slice < end && result->status != STATUS_FAILED; slice++) {
        const struct score *score = &slice->sweep.scores[k];
        result->checks += score->calls;
        objections |= score->objections;
        if (score->calls)
            note_errors(result, kernel, &score->worst);
        if (has_failure(score)) {
            result_conclude(result, STATUS_FAILED, NULL);
            add_failures(collector, slice, k);
        } else if (score->refusal[0] || score->state != SCORE_DONE) {
            result_conclude(result, STATUS_REFUSED,
                            format_text("not checked in full: %s",
                                        score->refusal[0] ? score->refusal : "its process died"));
        }
    }
    if (result->status == STATUS_OK &&
        (result->detail = library_loading_fault(kernel->function.library))) {
        result->status = STATUS_FAILED;
        set_replay(result, kernel, task->name);
    } else if (result->status == STATUS_OK) {
        note_omissions(result, kernel, objections);
    }
}

static bool has_result(const struct results *results, const char *case_name, const char *impl) {
    for (size_t i = results->count; i-- > 0;)
        if (strcmp(results->items[i].case_name, case_name) == 0 &&
            strcmp(results->items[i].impl, impl) == 0)
            return true;
    return false;
}

/* A failure that does not repeat alone is replayed by its whole check. */
static void explain(const struct collector *collector, const struct diagnosis *diagnosis,
                    const struct origin *origin, const char *hint) {
    const struct verification *verification = collector->verification;
    const struct task *task = origin->task;
    const struct kernel *kernel = &diagnosis->kernel;
    struct result *result = &collector->results->items[origin->result];
    AUTO_FREE char *probe = probe_name(&diagnosis->call);
    if (!origin->is_gravest) {
        if (!diagnosis->repeats || has_result(collector->results, probe, kernel->impl->name))
            return;
        result = add_result(collector->results, task, kernel, probe);
        result->checks = 1;
    }
    result_conclude(result, STATUS_FAILED, describe_diagnosis(diagnosis, task->check->name));
    append_text(&result->detail, "%s", hint ?: "");
    rank_failure(result, &diagnosis->finding);
    set_replay(result, kernel, diagnosis->repeats ? probe : task->name);
    excuse_if_known(result, kernel, task->check->name);
    if (diagnosis->repeats)
        return;
    if (kernel->impl->kind != IMPL_PLUGIN &&
        !kernel->op->expression) /* alone, it gets most effort */
        append_text(&result->replay, " --op %s --dtype %s", result->op, result->dtype);
    if (task->check->depth == DEPTH_EXHAUSTIVE)
        append_text(&result->replay, " --exhaustive");
    if (verification->seed)
        append_text(&result->replay, " --seed %llu", (unsigned long long)verification->seed);
}

static void explain_all(struct collector *collector) {
    size_t count = collector->failure_count;
    AUTO_FREE bool *explained = allocate(count, sizeof *explained);
    diagnose_all(collector->diagnoses, count, collector->verification->jobs);
    for (size_t first = 0; first < count; first++) {
        const struct kernel *kernel = &collector->diagnoses[first].kernel;
        AUTO_FREE struct diagnosis *own = NULL;
        size_t own_count = 0;
        for (size_t i = first; i < count && !explained[first]; i++)
            if (same_kernel(kernel, &collector->diagnoses[i].kernel))
                APPEND(own, own_count, collector->diagnoses[i]);
        if (!own)
            continue;
        struct origin beside = collector->origins[first];
        struct second_look look = {0};
        if (beside.task->check != &probe_check && !kernel->known_failures) /* a replay is quick */
            look = look_again(collector->verification, &collector->plan, own, own_count);
        for (size_t i = first; i < count; i++)
            if (same_kernel(kernel, &collector->diagnoses[i].kernel)) {
                explain(collector, &collector->diagnoses[i], &collector->origins[i], look.hint);
                explained[i] = true;
            }
        beside.is_gravest = false;
        for (size_t i = 0; i < look.hidden_count; i++)
            explain(collector, &look.hidden[i], &beside, NULL);
        free(look.hint);
        free(look.hidden);
    }
}

static void read_notes(const struct collector *collector, struct mailbox *mailbox) {
    EACH_MESSAGE (message, mailbox) {
        struct result *result =
            &collector->results->items[collector->result_of_score[message->subject]];
        char **note = &result->note;
        if (message->kind == SENT_PROFILE && !result->error.profile)
            result->error.profile = copy_text(message->bytes);
        if (message->kind == SENT_NOTE && !(*note && strstr(*note, message->bytes)))
            append_text(note, "%s%s", *note ? "\n" : "", message->bytes);
    }
}

static void read_paths(const struct collector *collector, struct mailbox *mailbox) {
    struct path_list *paths = collector->verification->paths;
    EACH_MESSAGE (message, mailbox) {
        const struct score *score = &collector->plan.scores[message->subject];
        if (message->kind != SENT_PATH)
            continue;
        APPEND(paths->items, paths->count, *(const struct path *)message->bytes);
        paths->items[paths->count - 1].passed = collector->verification->depth > DEPTH_QUICK &&
                                                score->state == SCORE_DONE && !has_failure(score);
    }
}

/* A kernel's figure goes on the result of its first check. */
static void read_coverage(const struct collector *collector, struct mailbox *mailbox) {
    const struct task_plan *plan = &collector->plan;
    struct coverage coverage = {0};
    AUTO_FREE size_t *firsts = allocate(plan->score_count, sizeof *firsts);
    for (const struct task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        firsts[task->sweep.first_subject] = task->first_of_kernels;
    EACH_MESSAGE (message, mailbox) {
        const struct sweep *first = &plan->tasks[firsts[message->subject]].sweep;
        coverage_add(&coverage, message, first->kernels->function.library,
                     &collector->results->items[collector->result_of_score[first->first_subject]]);
    }
    coverage_conclude(&coverage);
}

/* Thinner sweeps may miss a failure that is still there. */
static void look_for_mended(const struct collector *collector) {
    const struct verification *verification = collector->verification;
    const struct task *tasks = collector->plan.tasks, *end = tasks + collector->plan.task_count;
    for (const struct task *first = tasks, *task = first;
         first < end && verification->depth > DEPTH_QUICK; first = task) {
        AUTO_FREE struct checked *checked = NULL;
        size_t count = 0;
        for (; task < end && task->first_of_kernels == first->first_of_kernels; task++)
            APPEND(checked, count,
                   (struct checked){
                       task->check->name,
                       &collector->results
                            ->items[collector->result_of_score[task->sweep.first_subject]],
                       has_failure(task->sweep.scores)});
        if (first->sweep.effort > 0)
            fail_mended(first->sweep.kernels, checked, count, !verification->patterns.count);
    }
}

void verify_kernels(const struct verification *verification, struct results *results) {
    struct collector collector = {verification, plan_make(verification, NULL), .results = results};
    const struct task_plan *plan = &collector.plan;
    struct mailbox mailbox = mailbox_open();
    size_t first = results->count;
    run_plan(plan, verification->jobs, &mailbox, false);

    collector.result_of_score = allocate(plan->score_count, sizeof(size_t));
    for (size_t start = 0, end = 0; start < plan->task_count; start = end) {
        while (++end < plan->task_count && plan->tasks[end].sweep.slice)
            continue;
        for (size_t k = 0; k < plan->tasks[start].sweep.count; k++)
            collect(&collector, plan->tasks + start, plan->tasks + end, k);
    }
    read_notes(&collector, &mailbox);
    read_coverage(&collector, &mailbox);
    if (verification->paths)
        read_paths(&collector, &mailbox);
    if (!verification->explains_nothing)
        explain_all(&collector);
    explain_errors((struct results){results->items + first, results->count - first});
    look_for_mended(&collector);
    progress_clear();
    mailbox_close(&mailbox);
    free(collector.result_of_score);
    free(collector.diagnoses);
    free(collector.origins);
    plan_free(&collector.plan);
}

/* A sweep with no worker stops at the first call that it would make. */
struct forecast verification_forecast(const struct verification *verification, bool *used) {
    struct verification unsharded = *verification;
    unsharded.selection = NULL;
    struct task_plan plan = plan_make(&unsharded, used);
    struct forecast forecast = {.has_checks = plan.task_count > 0};
    for (size_t i = 0; i < plan.task_count && !forecast.makes_calls; i++) {
        struct sweep sweep = plan.tasks[i].sweep;
        check_run(plan.tasks[i].check, &sweep);
        forecast.makes_calls = sweep.scores->state == SCORE_STOPPED;
    }
    plan_free(&plan);
    return forecast;
}
