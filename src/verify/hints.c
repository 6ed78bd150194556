#include "verify/hints.h"

#include "core/memory.h"
#include "core/text.h"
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
    return contract_is_looser(advice, &before);
}

/* Runs every check again under the advice. Gives whether all passed; if not, lists the failures. */
static bool passes_everything(const struct verification *original, enum depth depth,
                              const struct kernel *kernel, const struct contract *advice,
                              struct diagnosis **failures, size_t *count) {
    struct impl relaxed = *kernel->impl, *only = &relaxed;
    relaxed.relaxed = contract_join(relaxed.relaxed, advice);
    struct subject subject = {kernel->op, NULL};
    for (size_t i = 0; i < original->subject_count; i++)
        if (original->subjects[i].op->twin == kernel->op->twin)
            subject = original->subjects[i];
    struct task_plan plan = plan_make(
        &(struct verification){{&only, 1}, &subject, 1, depth, .seed = original->seed}, NULL);
    struct mailbox mailbox = mailbox_open();
    run_plan(&plan, original->jobs, &mailbox, true);
    bool whole = true, called = false;
    for (const struct task *task = plan.tasks; task < plan.tasks + plan.task_count; task++) {
        const struct score *score = task->sweep.scores;
        whole &= score->state == SCORE_DONE && !score->refusal[0];
        called |= score->calls > 0;
        for (const struct failure *it = score->failures; it < score->failures + SEVERITIES; it++)
            if (it->finding.fault)
                APPEND(*failures, *count,
                       (struct diagnosis){*task->sweep.kernels, it->call, .finding = it->finding});
    }
    diagnose_all(*failures, *count, original->jobs);
    mailbox_close(&mailbox);
    plan_free(&plan);
    return whole && called && !*count;
}

/* Adds to the advice until the kernel passes with it, or until no word is left to add. */
static bool settle(const struct verification *verification, enum depth depth,
                   const struct kernel *kernel, struct contract *advice) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        AUTO_FREE struct diagnosis *failures = NULL;
        size_t count = 0;
        if (passes_everything(verification, depth, kernel, advice, &failures, &count))
            return true;
        if (!add_advice(advice, failures, count))
            break;
    }
    return false;
}

char *find_hint(const struct verification *verification, const struct diagnosis *diagnoses,
                size_t count) {
    struct contract advice = {0};
    if (!add_advice(&advice, diagnoses, count))
        return NULL;
    /* Most advice that is wrong or incomplete shows so in the thin sweeps, at little cost. */
    if (!settle(verification, DEPTH_QUICK, &diagnoses->kernel, &advice) ||
        (verification->depth > DEPTH_QUICK &&
         !settle(verification, verification->depth, &diagnoses->kernel, &advice)))
        return NULL;
    AUTO_FREE char *words = contract_words(&advice, ~0U),
                   *unchecked = words_stop_checking(advice.words);
    for (char *space = words; (space = strchr(space, ' '));)
        *space = ',';
    return format_text(
        "\nThe kernel passes every check with --relax %s, or with that in its contract.\n"
        "That stops checking %s.",
        words, unchecked);
}
