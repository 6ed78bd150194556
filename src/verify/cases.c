#include "verify/cases.h"

#include <errno.h>
#include <inttypes.h>

#include "call/admission.h"
#include "call/case_name.h"
#include "call/given.h"
#include "core/memory.h"
#include "core/progress.h"
#include "core/text.h"
#include "engine/dump.h"
#include "engine/library.h"
#include "engine/trial.h"
#include "engine/workers.h"
#include "load/survey.h"
#include "verify/classify.h"
#include "verify/describe.h"
#include "verify/errors.h"
#include "verify/known_failures.h"
#include "verify/replay.h"
#include "verify/sweep.h"

/* In a longer case, a math kernel's correctly rounded results are not measured. */
enum { MEASURED_IN_FULL = 1 << 20 };

/* One kernel on one case, in shared memory. */
struct case_score {
    struct kernel kernel;
    enum { CASE_OPEN, CASE_CALLED, CASE_DONE, CASE_LEFT_OUT } state;
    size_t leader;       /* the first in its row that it is checked together with */
    unsigned objections; /* of its contract, if it was left out for those */
    struct hash hash, reference;
    bool confined, on_whole_numbers;
    struct finding finding;
    int64_t n;       /* of the call that failed */
    char words[256]; /* why it was refused, or what it printed as it died */
};

struct batch {
    const struct case_checking *checking;
    struct case_score *scores; /* a row for each case, and a column for each implementation */
    size_t *tasks, task_count; /* each is the index of a leader */
    struct stage *stages;      /* one for each worker, in shared memory */
    int *saving_error;         /* in shared memory: 0 once the answer is saved */
};

/* Each further case would take the whole time limit. */
static struct kernel *hung;
static size_t hung_count;

static bool has_hung(const struct kernel *kernel) {
    for (size_t i = 0; i < hung_count; i++)
        if (hung[i].impl == kernel->impl && hung[i].op->twin == kernel->op->twin)
            return true;
    return false;
}

/* Column by column, so that a worker keeps to one library for as long as it can. */
static void plan_batch(struct batch *batch) {
    const struct case_checking *checking = batch->checking;
    size_t width = checking->impls.count;
    for (size_t column = 0; column < width; column++)
        for (size_t row = 0; row < checking->cases.count; row++) {
            const struct test_case *c = &checking->cases.items[row];
            struct case_score *scores = batch->scores + row * width, *score = &scores[column];
            score->kernel = impl_kernel(checking->impls.items[column], c);
            score->state = CASE_LEFT_OUT;
            if (!function_exists(&score->kernel.function) ||
                (score->objections = contract_objections_to_case(&score->kernel.contract, c)))
                continue;
            score->state = CASE_OPEN;
            while (scores[score->leader].state != CASE_OPEN ||
                   (score->leader < column &&
                    !kernels_go_together(&scores[score->leader].kernel, &score->kernel)))
                score->leader++;
            if (score->leader == column)
                APPEND(batch->tasks, batch->task_count, row * width + column);
        }
}

#define EACH_MEMBER(score, batch, task)                                                            \
    for (struct case_score *score##_leader = (batch)->scores + (batch)->tasks[task],               \
                           *score = score##_leader,                                                \
                           *score##_end = score - score->leader + (batch)->checking->impls.count;  \
         score < score##_end; score++)                                                             \
        if (score->leader == score##_leader->leader && score->state < CASE_DONE)

static const struct test_case *case_of(const struct batch *batch, size_t task) {
    return &batch->checking->cases.items[batch->tasks[task] / batch->checking->impls.count];
}

static void refuse(struct case_score *score, const char *cause) {
    snprintf(score->words, sizeof score->words, "%s", cause);
    score->finding.fault = FAULT_REFUSED;
    score->state = CASE_DONE;
}

/* kbench's own reference needs no judging against itself. */
static void try_kernel(struct stage *stage, struct case_score *score) {
    static struct error_profile unread;
    struct finding finding = {0};
    stage->profile = stage->call.op->math && stage->call.n <= MEASURED_IN_FULL ? &unread : NULL;
    score->state = CASE_CALLED;
    if (score->kernel.impl->kind == IMPL_REFERENCE && !score->kernel.function.library)
        stage_show_answer(stage);
    else
        trial_in_time(stage, &score->kernel, &finding);
    score->state = CASE_OPEN;
    score->confined |= stage->confined;
    worst_error_add(&score->finding.worst, &finding.worst);
    if (score->finding.fault)
        return;
    finding.worst = score->finding.worst;
    score->finding = finding;
    score->n = stage->call.case_n;
}

static struct hash output_hash(struct stage *stage) {
    if (stage->holds_answer && stage->answer_hash.hex[0])
        return stage->answer_hash;
    struct hasher *hasher = hasher_start();
    stage_hash_into(stage, hasher);
    return hasher_finish(hasher);
}

/* A sweep's hashes run over all its lengths, so there each kernel has a hasher: the last is the
 * reference's. */
static bool try_length(struct batch *batch, size_t task, struct stage *stage, int64_t n,
                       struct hasher **hashers) {
    const struct test_case *c = case_of(batch, task);
    struct case_score *leader = &batch->scores[batch->tasks[task]];
    if (!stage_set_case(stage, c, n, &leader->kernel.contract))
        return false;
    stage_show_answer(stage);
    if (hashers)
        stage_hash_into(stage, hashers[batch->checking->impls.count]);
    else
        stage->answer_hash = output_hash(stage);
    EACH_MEMBER (score, batch, task) {
        try_kernel(stage, score);
        if (hashers) {
            stage_hash_into(stage, hashers[score - leader]);
            continue;
        }
        score->hash = output_hash(stage);
        score->reference = stage->answer_hash;
    }
    return true;
}

static bool try_lengths(struct batch *batch, size_t task, struct stage *stage) {
    const struct test_case *c = case_of(batch, task);
    if (!c->every_length)
        return try_length(batch, task, stage, c->n, NULL);
    size_t width = batch->checking->impls.count;
    AUTO_FREE struct hasher **hashers = allocate(width + 1, sizeof(struct hasher *));
    AUTO_FREE struct hash *hashes = allocate(width + 1, sizeof *hashes);
    bool staged = true;
    for (size_t i = 0; i <= width; i++)
        hashers[i] = hasher_start();
    EACH_LENGTH (n, c)
        staged = staged && try_length(batch, task, stage, n, hashers);
    for (size_t i = 0; i <= width; i++)
        hashes[i] = hasher_finish(hashers[i]);
    EACH_MEMBER (score, batch, task) {
        score->hash = hashes[score - score_leader];
        score->reference = hashes[width];
    }
    return staged;
}

/* The case's own values may leave `order` room for almost any result. */
static bool try_whole_numbers(struct batch *batch, size_t task, struct stage *stage) {
    const struct test_case *c = case_of(batch, task);
    const struct contract *contract = &batch->scores[batch->tasks[task]].kernel.contract;
    struct call call = case_call(c, c->n);
    struct layout layout;
    if (!order_needs_whole_numbers(contract, &call))
        return true;
    call = with_whole_numbers(call);
    call_layout(&call, &layout);
    EACH_OPERAND (i, c->op)
        layout.extents[i].far = false; /* a case's strides take real memory, however wide */
    if (!stage_set(stage, &call, &layout, contract))
        return false;
    EACH_MEMBER (score, batch, task) {
        bool confined = score->confined;
        score->on_whole_numbers = !score->finding.fault;
        try_kernel(stage, score);
        score->confined = confined;
    }
    return true;
}

static void save_answer(const struct batch *batch, struct stage *stage) {
    FILE *stream = batch->checking->answer;
    stage_write_npy(stage, stage->call.op->output, false, stream);
    *batch->saving_error = fflush(stream) == 0 && !ferror(stream) ? 0 : errno;
}

static void work_on_task(void *context, size_t task, int worker) {
    struct batch *batch = context;
    struct stage *stage = &batch->stages[worker];
    bool ready = true, any = false, harmed = false;
    stage->unpaged = true;
    EACH_MEMBER (score, batch, task) {
        if (score->kernel.function.library) /* a worker that has died may have bound it */
            score->kernel.function.address = NULL;
        if (has_hung(&score->kernel))
            score->state = CASE_LEFT_OUT;
        else
            ready = ready && function_bind(&score->kernel.function);
        any |= score->state == CASE_OPEN;
    }
    if (!any)
        return;
    ready = ready && try_lengths(batch, task, stage);
    if (ready && task == 0 && batch->checking->answer)
        save_answer(batch, stage);
    ready = ready && try_whole_numbers(batch, task, stage);
    EACH_MEMBER (score, batch, task) {
        harmed |= score->finding.fault && severity_of(&score->finding) == SEVERITY_UNSAFE;
        score->state = CASE_DONE;
        if (!ready)
            refuse(score, last_failure());
    }
    stage_trim(stage);
    if (harmed)
        worker_start_over();
}

/* Blames the kernel that was running, and has the others start again. */
static bool task_ended(void *context, const struct death *death) {
    struct batch *batch = context;
    struct finding finding = explain_ending(&batch->stages[death->worker], death->ending);
    bool blamed = false;
    EACH_MEMBER (score, batch, death->task)
        blamed |= score->state == CASE_CALLED;
    EACH_MEMBER (score, batch, death->task) {
        if (blamed && score->state != CASE_CALLED)
            continue;
        if (!blamed && finding.fault != FAULT_REFERENCE)
            finding.fault = FAULT_REFUSED;
        if (death->ending.kind == ENDED_BY_TIME)
            APPEND(hung, hung_count, score->kernel);
        snprintf(score->words, sizeof score->words, "%s",
                 last_lines(death->words, sizeof score->words));
        score->finding = finding;
        score->n = batch->stages[death->worker].call.case_n;
        score->hash = (struct hash){0};
        score->state = CASE_DONE;
    }
    return blamed;
}

static void start_afresh(void *context, int worker) {
    memset(&((struct batch *)context)->stages[worker], 0, sizeof(struct stage));
}

static const void *library_of(void *context, size_t task) {
    const struct batch *batch = context;
    return batch->scores[batch->tasks[task]].kernel.function.library;
}

static void show_case(void *context, size_t task) {
    const struct batch *batch = context;
    AUTO_FREE char *name = case_name(case_of(batch, task), NULL);
    if (batch->checking->cases.count > 1)
        progress_show((double)task / (double)batch->task_count, name);
}

/* Output that a contract excused has no golden hash, but the reference's still must match. */
static char *check_golden(const struct hash *golden, const struct case_score *score,
                          struct result *result) {
    bool wrong = score->finding.fault && !score->on_whole_numbers;
    bool excused = !wrong && !hashes_equal(score->hash, score->reference);
    if (!golden || !score->hash.hex[0] || score->confined ||
        (excused && hashes_equal(*golden, score->reference)))
        return NULL;
    result->golden = hashes_equal(*golden, score->hash) ? GOLDEN_MATCH : GOLDEN_MISMATCH;
    if (result->golden == GOLDEN_MATCH || wrong)
        return NULL;
    return format_text("agrees with the reference, but the golden hash is %s", golden->hex);
}

static char *describe_failure(const struct test_case *c, const struct case_score *score) {
    char *detail = describe_finding(c->op, &score->finding, score->words);
    if (score->on_whole_numbers)
        append_text(&detail, "\nThat is with small whole numbers in place of the case's values, "
                             "where every order gives the same result.");
    else if (c->every_length)
        append_text(&detail, "\nThe first length to fail is %" PRId64 ".", score->n);
    return detail;
}

static void add_result(const struct test_case *c, const struct case_score *score,
                       const struct goldens *goldens, struct results *results) {
    const struct kernel *kernel = &score->kernel;
    struct result *result = results_add(results, c, kernel->impl->name);
    result->relaxed = kernel_concessions(kernel);
    if (score->state == CASE_LEFT_OUT) {
        result_conclude(
            result, STATUS_SKIPPED,
            score->objections
                ? describe_objections(&kernel->contract, score->objections & ~kernel->implied)
                : copy_text("not run, as the kernel hung on an earlier case"));
        return;
    }
    if (score->finding.fault >= FAULT_REFERENCE) {
        result_conclude(result, STATUS_REFUSED,
                        describe_finding(c->op, &score->finding, score->words));
        return;
    }
    if (!score->confined)
        result->hash = score->hash;
    note_errors(result, kernel, &score->finding.worst);
    char *detail = check_golden(golden_of_case(goldens, c), score, result);
    if (!detail)
        detail = score->finding.fault ? describe_failure(c, score)
                                      : library_loading_fault(kernel->function.library);
    if (detail)
        result_conclude(result, STATUS_FAILED, detail);
    if (detail && !c->given)
        set_replay(result, kernel, result->case_name);
    if (score->finding.fault) {
        rank_failure(result, &score->finding);
        excuse_if_known(result, kernel, NULL);
    }
}

static bool check_batch(const struct case_checking *checking, struct results *results) {
    size_t width = checking->impls.count, count = checking->cases.count * width;
    struct batch batch = {checking, shared_allocate(count, sizeof(struct case_score)),
                          .saving_error = shared_allocate(1, sizeof(int))};
    size_t first = results->count;
    *batch.saving_error = checking->answer ? ENOMEM : 0;
    plan_batch(&batch);
    int workers = pool_workers(checking->jobs, batch.task_count);
    batch.stages = shared_allocate((size_t)workers, sizeof *batch.stages);
    pool_run(&(struct pool){batch.task_count, workers, &batch, work_on_task, task_ended, show_case,
                            library_of, .start = start_afresh});
    for (size_t i = 0; i < count; i++)
        if (function_exists(&batch.scores[i].kernel.function))
            add_result(&checking->cases.items[i / width], &batch.scores[i], checking->goldens,
                       results);
    explain_errors((struct results){results->items + first, results->count - first});
    int error = *batch.saving_error;
    shared_free(batch.saving_error, 1, sizeof(int));
    shared_free(batch.stages, (size_t)workers, sizeof *batch.stages);
    shared_free(batch.scores, count, sizeof(struct case_score));
    free(batch.tasks);
    return !error || FAIL("%s", strerror(error));
}

/* A batch has a score for each case and implementation, so it takes only cases that have the same
 * implementations. A manifest may have thousands, and few for each op. */
bool check_cases(const struct case_checking *checking, struct results *results) {
    const struct test_case *end = checking->cases.items + checking->cases.count;
    bool saved = true;
    for (struct test_case *first = checking->cases.items, *c = first; first < end; first = c) {
        struct case_checking batch = *checking;
        batch.impls = impls_with_op(checking->impls, first->op);
        for (bool same = true; same && ++c < end;) {
            struct impl_list own =
                c->op == c[-1].op ? batch.impls : impls_with_op(checking->impls, c->op);
            if (own.items == batch.impls.items)
                continue;
            same = own.count == batch.impls.count &&
                   memcmp(own.items, batch.impls.items, own.count * sizeof(struct impl *)) == 0;
            free(own.items);
        }
        batch.cases = (struct case_list){first, (size_t)(c - first)};
        saved &= check_batch(&batch, results);
        free(batch.impls.items);
    }
    return saved;
}

void check_case(const struct test_case *c, struct impl_list impls, const struct goldens *goldens,
                struct results *results) {
    struct test_case only = *c;
    check_cases(&(struct case_checking){{&only, 1}, impls, goldens, .jobs = 1}, results);
}
