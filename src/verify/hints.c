#include "verify/hints.h"

#include "core/memory.h"
#include "core/text.h"
#include "verify/describe.h"
#include "verify/run_plan.h"

/* One failure may hide another that needs another word, or more ulps. */
enum { MOST_ROUNDS = 4 };

/* A word on values comes first, since a failure that seems to need some layout may go with it. */
static bool add_advice(struct contract *advice, const struct diagnosis *diagnoses, size_t count) {
    struct contract before = *advice;
    bool any_on_values = false;
    for (size_t i = 0; i < count; i++)
        any_on_values |= diagnoses[i].advice.words >= WORD_FLAGS;
    for (size_t i = 0; i < count; i++) {
        if (!diagnoses[i].advice.words)
            return false;
        if (!any_on_values || diagnoses[i].advice.words >= WORD_FLAGS)
            *advice = contract_join(*advice, &diagnoses[i].advice);
    }
    bool is_looser = contract_is_looser(advice, &before);
    if (advice->words & WORD_CONTIGUOUS)
        advice->words &= ~WORD_CONTIGUOUS_OUTPUT;
    return is_looser;
}

/* Checks of one kernel, run again under some advice. */
struct retrial {
    const struct verification *original;
    const struct task_plan *done;
    const struct kernel *kernel;
    struct contract advice;
    struct impl relaxed;
    struct diagnosis *failures; /* of the last run */
    size_t count;
    bool is_partial; /* some deep checks were not selected, so they were not run again either */
};

static bool has_passed(const struct score *score) {
    return score->state == SCORE_DONE && !score->refusal[0] && !has_failure(score);
}

/* NULL if that task was not selected. */
static const struct score *first_score(const struct retrial *it, const struct task *again) {
    const struct task_plan *plan = it->done;
    for (const struct task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        for (size_t k = 0; k < task->sweep.count; k++)
            if (task->check == again->check && task->sweep.slice == again->sweep.slice &&
                same_kernel(&task->sweep.kernels[k], it->kernel))
                return &task->sweep.scores[k];
    return NULL;
}

/* A deep check is run again only if it did not pass, so that a hint at most doubles the time. */
static void keep_only_failed(struct retrial *it, const struct task_plan *plan) {
    for (const struct task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
        const struct score *score = first_score(it, task);
        it->is_partial |= !score;
        if (!score || has_passed(score))
            *task->sweep.scores = (struct score){SCORE_DONE, .calls = 1};
    }
}

static bool passes_everything(struct retrial *it, enum depth depth) {
    const struct verification *original = it->original;
    struct impl *only = &it->relaxed;
    it->relaxed = *it->kernel->impl;
    it->relaxed.relaxed = contract_join(it->relaxed.relaxed, &it->advice);
    free(it->failures);
    it->failures = NULL;
    it->count = 0;
    struct subject subject = {it->kernel->op, NULL};
    for (size_t i = 0; i < original->subject_count; i++)
        if (original->subjects[i].op->twin == subject.op->twin)
            subject = original->subjects[i];
    struct task_plan plan = plan_make(
        &(struct verification){{&only, 1}, &subject, 1, depth, .seed = original->seed}, NULL);
    if (depth > DEPTH_QUICK)
        keep_only_failed(it, &plan);
    struct mailbox mailbox = mailbox_open();
    run_plan(&plan, original->jobs, &mailbox, true);
    bool whole = true, called = false;
    for (const struct task *task = plan.tasks; task < plan.tasks + plan.task_count; task++) {
        const struct score *score = task->sweep.scores;
        whole &= score->state == SCORE_DONE && !score->refusal[0];
        called |= score->calls > 0;
        for (const struct failure *one = score->failures; one < score->failures + SEVERITIES; one++)
            if (one->finding.fault)
                APPEND(
                    it->failures, it->count,
                    (struct diagnosis){*task->sweep.kernels, one->call, .finding = one->finding});
    }
    diagnose_all(it->failures, it->count, original->jobs);
    mailbox_close(&mailbox);
    plan_free(&plan);
    return whole && called && !it->count;
}

/* Adds to the advice until the kernel passes with it, or until no word is left to add. */
static bool settle(struct retrial *retrial, enum depth depth) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (passes_everything(retrial, depth))
            return true;
        if (!add_advice(&retrial->advice, retrial->failures, retrial->count))
            break;
    }
    return false;
}

static char *suggest(const struct contract *advice, bool is_partial) {
    AUTO_FREE char *words = contract_words(advice, ~0U),
                   *unchecked = words_stop_checking(advice->words);
    for (char *space = words; (space = strchr(space, ' '));)
        *space = ',';
    return format_text("\nThe kernel passes %s with --relax %s, or with that in its contract.\n"
                       "That stops checking %s.",
                       is_partial ? "the selected checks, and all quick ones," : "every check",
                       words, unchecked);
}

static bool is_news(const struct diagnosis *diagnosis, const struct diagnosis *known,
                    size_t count) {
    AUTO_FREE char *description = describe_diagnosis(diagnosis, "");
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *told = describe_diagnosis(&known[i], "");
        if (strncmp(told, description, strcspn(told, "\n") + 1) == 0)
            return false;
    }
    return true;
}

static void add_lead(struct second_look *look, const struct kernel *kernel, struct failure lead) {
    AUTO_FREE char *name = probe_name(&lead.call);
    for (size_t i = 0; i < look->hidden_count; i++) {
        AUTO_FREE char *other = probe_name(&look->hidden[i].call);
        if (strcmp(name, other) == 0)
            return;
    }
    APPEND(look->hidden, look->hidden_count,
           (struct diagnosis){*kernel, lead.call, .finding = lead.finding});
}

/* Diagnoses the leads under the kernel's own contract, and keeps those that tell something new. */
static void follow_leads(struct second_look *look, const struct diagnosis *known, size_t count,
                         int jobs) {
    size_t kept = 0;
    diagnose_all(look->hidden, look->hidden_count, jobs);
    for (const struct diagnosis *it = look->hidden; it < look->hidden + look->hidden_count; it++)
        if (it->repeats && is_news(it, known, count) && is_news(it, look->hidden, kept))
            look->hidden[kept++] = *it;
    look->hidden_count = kept;
}

struct second_look look_again(const struct verification *verification, const struct task_plan *plan,
                              const struct diagnosis *diagnoses, size_t count) {
    struct second_look look = {0};
    const struct kernel *kernel = &diagnoses->kernel;
    struct retrial retrial = {verification, plan, .kernel = kernel};
    /* Most advice that is wrong or incomplete shows so in the thin sweeps, at little cost. */
    if (add_advice(&retrial.advice, diagnoses, count) && settle(&retrial, DEPTH_QUICK) &&
        (verification->depth == DEPTH_QUICK || settle(&retrial, verification->depth)))
        look.hint = suggest(&retrial.advice, retrial.is_partial);
    for (const struct diagnosis *it = retrial.failures; it < retrial.failures + retrial.count; it++)
        if (it->repeats && !it->advice.words)
            add_lead(&look, kernel, (struct failure){it->call, it->finding});
    for (size_t i = 0; i < count && !look.hint; i++)
        if (diagnoses[i].lead.finding.fault)
            add_lead(&look, kernel, diagnoses[i].lead);
    follow_leads(&look, diagnoses, count, verification->jobs);
    free(retrial.failures);
    return look;
}
