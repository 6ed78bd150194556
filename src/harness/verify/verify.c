#include "harness/verify/verify.h"

#include <sys/param.h>

#include "core/memory.h"
#include "core/progress.h"
#include "core/text.h"
#include "harness/plugin.h"
#include "harness/replay.h"
#include "harness/verify/diagnosis.h"
#include "harness/verify/plan.h"

enum { KEPT_BYTES = 80 << 20 };

/* A failed check of one kernel, on its way to a diagnosis. */
struct patient {
    size_t result;
    const struct task *task;
    const struct contender *contender;
    bool isolated;
    struct diagnosis diagnosis;
};

struct run {
    const struct verification *verification;
    struct plan plan;
    struct post *posts;  /* one for each worker, in shared memory */
    struct stage *stage; /* each worker has its own copy */
    struct patient *patients;
    size_t patient_count;
};

/* The earlier task after which there is no point in calling a kernel: a slice of the same check
 * that failed, or any check that it did not return from. Tasks may differ in their contenders, as
 * `tuned` has kernels for some sizes only. */
static const struct task *stopper(const struct plan *plan, const struct task *task,
                                  const struct impl *impl) {
    for (const struct task *earlier = plan->tasks + task->first_kin; earlier < task; earlier++)
        for (size_t i = 0; i < earlier->sweep.count; i++) {
            const struct outcome *outcome = earlier->sweep.contenders[i].outcome;
            if (earlier->sweep.contenders[i].impl == impl && outcome->state == OUTCOME_FAILED &&
                (earlier->check == task->check || outcome->finding.ending.kind != ENDED_WELL))
                return earlier;
        }
    return NULL;
}

static void run_task(void *context, size_t number, int worker) {
    struct run *run = context;
    const struct task *task = &run->plan.tasks[number];
    struct sweep sweep = task->sweep;
    AUTO_FREE struct contender *open = allocate(sweep.count, sizeof *open);
    sweep.contenders = open;
    sweep.count = 0;
    sweep.stage = run->stage;
    sweep.post = &run->posts[worker];
    sweep.post->last_called = NULL;
    for (size_t i = 0; i < task->sweep.count; i++) {
        struct contender contender = task->sweep.contenders[i];
        if (contender.outcome->state == OUTCOME_OPEN &&
            !stopper(&run->plan, task, contender.impl)) {
            contender.outcome->calls = 0;
            open[sweep.count++] = contender;
        }
    }
    if (sweep.count)
        check_run(task->check, &sweep);
    for (size_t i = 0; i < sweep.count; i++)
        if (open[i].outcome->state == OUTCOME_OPEN)
            open[i].outcome->state = OUTCOME_DONE;
    stage_trim(run->stage, MIN(KEPT_BYTES, (size_t)sweep.memory / 4));
}

/* Blames the kernel that was called last, and has the others start again. If there is none, their
 * outcomes stay open, which is no pass. */
static bool task_ended(void *context, size_t task, int worker, struct ending ending) {
    (void)task;
    const struct post *post = &((struct run *)context)->posts[worker];
    struct outcome *outcome = post->last_called;
    if (!outcome || outcome->finding.ending.kind != ENDED_WELL)
        return false;
    outcome->probe = post->scene.probe;
    outcome->finding = scene_finding(&post->scene, ending);
    outcome->state = OUTCOME_FAILED;
    return true;
}

static void show_task(void *context, size_t task) {
    const struct plan *plan = &((struct run *)context)->plan;
    progress_show((double)task / (double)plan->count, plan->tasks[task].name);
}

static struct result *add_result(struct results *results, const struct task *task,
                                 const struct contender *contender) {
    const struct probe *plain = &task->sweep.plain;
    const char *dtype = strchr(task->name, '/') + 1, *rest = strchr(dtype, '/');
    APPEND(results->items, results->count,
           (struct result){.name = format_text("%.*s/%s%s", (int)(rest - task->name), task->name,
                                               contender->impl->name, rest),
                           .case_name = copy_text(task->name),
                           .op = copy_text(plain->op->name),
                           .dtype = format_text("%.*s", (int)(rest - dtype), dtype),
                           .impl = copy_text(contender->impl->name),
                           .kernel = result_kernel_name(plain->op, plain->dtype),
                           .n = plain->n,
                           .relaxed = contract_words(contender->kernel.contract)});
    return &results->items[results->count - 1];
}

static void conclude(struct result *result, enum status status, char *detail) {
    result->status = status;
    result->detail = detail;
}

static void note_omissions(struct result *result, const struct contender *contender) {
    struct contract excluding = contender->kernel.contract;
    excluding.relaxations = contender->outcome->excluded_by;
    AUTO_FREE char *words = contract_words(excluding);
    if (contender->outcome->refusal[0])
        conclude(result, STATUS_SKIPPED,
                 format_text("not checked%s: %s", result->checks ? " in full" : "",
                             contender->outcome->refusal));
    else if (!result->checks && words)
        conclude(result, STATUS_SKIPPED, format_text("outside its contract: %s", words));
    else if (!result->checks)
        conclude(result, STATUS_SKIPPED, copy_text("the check has nothing to try on this kernel"));
    else if (words)
        conclude(result, STATUS_OK,
                 format_text("without the calls outside its contract: %s", words));
}

/* One result for all slices of a check, from `task` to `end`. It does not depend on which worker
 * got where first. */
static void collect(struct run *run, const struct task *task, const struct task *end, size_t index,
                    struct results *results) {
    const struct contender *telling = &task->sweep.contenders[index];
    struct result *result = add_result(results, task, telling);
    const struct task *stopped_by = stopper(&run->plan, task, telling->impl);
    if (stopped_by) {
        conclude(result, STATUS_SKIPPED,
                 format_text("not run, as the kernel did not return in %s", stopped_by->name));
        return;
    }
    for (const struct task *slice = task; slice < end && result->status != STATUS_FAILED; slice++) {
        const struct contender *contender = &slice->sweep.contenders[index];
        const struct outcome *outcome = contender->outcome;
        result->checks += outcome->calls;
        telling = outcome->refusal[0] ? contender : telling;
        if (outcome->state == OUTCOME_FAILED) {
            result->status = STATUS_FAILED;
            APPEND(run->patients, run->patient_count,
                   (struct patient){results->count - 1,
                                    slice,
                                    contender,
                                    outcome->finding.ending.kind != ENDED_WELL,
                                    {outcome->probe, .finding = outcome->finding}});
        } else if (outcome->state != OUTCOME_DONE) {
            conclude(result, STATUS_FAILED,
                     copy_text("the check's process died before it was done"));
        }
    }
    if (result->status == STATUS_OK && (result->detail = plugin_loading_fault(telling->impl))) {
        result->status = STATUS_FAILED;
        result->replay = replay_command(telling->impl, task->sweep.plain.op,
                                        telling->kernel.contract, task->name);
    } else if (result->status == STATUS_OK) {
        note_omissions(result, telling);
    }
}

/* Each diagnosis has a process of its own, so that what it finds repeats in another. */
static void diagnose_patient(void *context) {
    struct patient *patient = context;
    diagnose(&patient->diagnosis, patient->contender->kernel, patient->isolated);
}

static void treat(void *context, size_t number, int worker) {
    (void)worker;
    struct patient *patient = &((struct run *)context)->patients[number];
    if (isolate(diagnose_patient, patient, 0).kind == ENDED_WELL || patient->isolated)
        return;
    patient->isolated = true;
    isolate(diagnose_patient, patient, 0);
}

static bool give_up(void *context, size_t task, int worker, struct ending ending) {
    (void)context, (void)task, (void)worker, (void)ending;
    return false;
}

static void show_patient(void *context, size_t number) {
    progress_show((double)number / (double)((struct run *)context)->patient_count,
                  "shrinking the failures");
}

static void explain(const struct run *run, const struct patient *patient, struct result *result) {
    const struct diagnosis *diagnosis = &patient->diagnosis;
    const struct task *task = patient->task;
    const struct contender *contender = patient->contender;
    AUTO_FREE char *name =
        diagnosis->repeats ? probe_name(&diagnosis->probe) : copy_text(task->name);
    result->detail = describe_diagnosis(diagnosis, task->check->name);
    result->replay =
        replay_command(contender->impl, diagnosis->probe.op, contender->kernel.contract, name);
    if (!diagnosis->repeats && !diagnosis->probe.op->text) /* alone, it gets the most effort */
        append_text(&result->replay, " --op %s --dtype %s", result->op, result->dtype);
    if (!diagnosis->repeats && task->check->depth == DEPTH_EXHAUSTIVE)
        append_text(&result->replay, " --exhaustive");
    if (!diagnosis->repeats && run->verification->seed)
        append_text(&result->replay, " --seed %llu", (unsigned long long)run->verification->seed);
}

static void diagnose_all(struct run *run, struct results *results) {
    size_t count = run->patient_count;
    AUTO_FREE struct patient *listed = run->patients;
    run->patients = shared_allocate(count, sizeof *listed);
    for (size_t i = 0; i < count; i++)
        run->patients[i] = listed[i];
    isolate_pool(&(struct pool){count, run->verification->jobs, run, treat, give_up, show_patient});
    for (size_t i = 0; i < count; i++)
        explain(run, &run->patients[i], &results->items[run->patients[i].result]);
    shared_free(run->patients, count, sizeof *listed);
}

bool verification_has_checks(const struct verification *verification) {
    struct plan plan = plan_make(verification);
    plan_free(&plan);
    return plan.turns > 0;
}

void verify_kernels(const struct verification *verification, struct results *results) {
    size_t jobs = (size_t)verification->jobs;
    AUTO_FREE struct stage *stage = allocate(1, sizeof *stage);
    struct run run = {verification, plan_make(verification),
                      shared_allocate(jobs, sizeof(struct post)), .stage = stage};
    const struct plan *plan = &run.plan;
    reference_impl(); /* made once here, not in every child */
    isolate_pool(&(struct pool){plan->count, (int)jobs, &run, run_task, task_ended, show_task});

    for (size_t start = 0, end = 0; start < plan->count; start = end) {
        while (++end < plan->count && plan->tasks[end].sweep.slice)
            continue;
        for (size_t i = 0; i < plan->tasks[start].sweep.count; i++)
            collect(&run, plan->tasks + start, plan->tasks + end, i, results);
    }
    diagnose_all(&run, results);
    progress_clear();
    shared_free(run.posts, jobs, sizeof *run.posts);
    plan_free(&run.plan);
}
