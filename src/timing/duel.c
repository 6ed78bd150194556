#include "timing/duel.h"

#include <alloca.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/memory.h"
#include "core/progress.h"
#include "core/random.h"
#include "core/text.h"
#include "engine/library.h"
#include "engine/workers.h"
#include "timing/race.h"

/* A process counts as one sample however long it runs, so each is brief. */
enum { LEAST_ROUNDS = 6 };
static const double seconds_per_case = 1.5e-3;

static const double hang_seconds = 60;

/* A language's runtime can take a second to start, and a confirmed verdict takes some twenty
 * processes. For so many, the time until the first sample begins is not taken from the budget. */
enum { FREE_STARTS = 48 };

/* What one process found for one case. */
struct sample {
    enum { UNTOUCHED, BEGUN, TAKEN } state;
    double ratio, ns[SIDES], bytes;
    double began; /* by the clock, once both kernels were found */
};

struct record {
    struct evidence evidence;
    double *ns[SIDES];
    size_t samples;
};

struct contest {
    const struct duel_plan *plan;
    const struct duel *duels;
    struct record *records;
    struct sample *samples; /* shared with the child */
    size_t count;
    uint64_t process;
    double deadline;
    bool shares_namespace; /* since separate ones failed */
};

/* A library's address can favour it for as long as it stays there. So each process loads both
 * anew, at random distances and in alternating order. */
static void load_afresh(const struct contest *contest, uint64_t *state) {
    for (uint64_t turn = 0; turn < SIDES; turn++) {
        const struct impl *impl = contest->duels->impls[(contest->process + turn) % SIDES];
        size_t gap = (1 + random_below(state, 4096)) * (size_t)getpagesize();
        (void)mmap(NULL, gap, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t i = 0; i < impl->count; i++)
            require(library_load(impl->kernels[i].function.library, !contest->shares_namespace));
    }
}

static void take_sample(const struct test_case *c, struct impl *const *impls, size_t first,
                        struct sample *sample) {
    static struct stage stage;
    struct kernel kernels[] = {impl_kernel(impls[first], c), impl_kernel(impls[!first], c)};
    require(function_bind(&kernels[0].function) && function_bind(&kernels[1].function));
    sample->began = now_seconds();
    stage_for_timing(&stage, c, kernels, SIDES);
    worker_allow(hang_seconds);
    struct race race;
    race_start(&race, &stage, kernels, SIDES);
    race_run(&race, seconds_per_case, LEAST_ROUNDS);
    sample->ratio = race_ratio(&race, HEAD ^ first, BASE ^ first, 0.05).median;
    for (size_t side = 0; side < SIDES; side++)
        sample->ns[side] = race_time(&race, side ^ first).median;
    sample->bytes = stage_bytes(&stage);
    race_free(&race);
    stage_release(&stage);
}

static void sample_open_cases(void *context) {
    const struct contest *contest = context;
    uint64_t state = contest->process;
    load_afresh(contest, &state);
    volatile char *stack_shift = alloca(1 + random_below(&state, 4096));
    *stack_shift = 0;
    for (size_t i = 0; i < contest->count && now_seconds() < contest->deadline; i++) {
        if (contest->records[i].evidence.verdict)
            continue;
        contest->samples[i].state = BEGUN;
        take_sample(&contest->duels[i].of, contest->duels[i].impls, contest->process / 2 % 2,
                    &contest->samples[i]);
        contest->samples[i].state = TAKEN;
    }
}

static void record_sample(struct record *record, const struct sample *sample,
                          struct verdict_rule rule) {
    evidence_add(&record->evidence, rule, sample->ratio);
    for (int side = 0; side < SIDES; side++) {
        record->ns[side] = grow(record->ns[side], record->samples, sizeof(double));
        record->ns[side][record->samples] = sample->ns[side];
    }
    record->samples++;
}

/* Gives the number of cases still open. */
static size_t run_process(struct contest *contest, struct results *results) {
    double start = now_seconds();
    struct ending ending = in_worker(sample_open_cases, contest, hang_seconds, false).ending;
    if (ending.kind != ENDED_WELL && contest->process == 0 && !contest->shares_namespace) {
        contest->shares_namespace = true; /* a language's runtime cannot live in one of its own */
        return run_process(contest, results);
    }
    bool explained = ending.kind == ENDED_WELL;
    bool starts_free = contest->process < FREE_STARTS;
    size_t open = 0;
    for (size_t i = 0; i < contest->count; i++) {
        struct record *record = &contest->records[i];
        if (contest->samples[i].state == TAKEN && starts_free) {
            contest->deadline += contest->samples[i].began - start;
            starts_free = false;
        }
        if (contest->samples[i].state == TAKEN)
            record_sample(record, &contest->samples[i], contest->plan->rule);
        if (contest->samples[i].state == BEGUN) {
            struct result *head = &results->items[contest->duels[i].results[HEAD]];
            head->status = STATUS_FAILED;
            head->detail =
                format_text("the base or the head %s while being timed", ending_label(ending).text);
            record->evidence.verdict = VERDICT_UNDECIDED;
            explained = true;
        }
        contest->samples[i].state = UNTOUCHED;
        open += !record->evidence.verdict;
    }
    if (!explained)
        die("a timing process %s while loading the libraries", ending_label(ending).text);
    return open;
}

static void conclude(const struct contest *contest, size_t index, struct results *results) {
    struct record *record = &contest->records[index];
    const size_t *places = contest->duels[index].results;
    struct result *head = &results->items[places[HEAD]];
    if (head->status == STATUS_FAILED)
        return;
    for (int side = 0; side < SIDES && record->samples; side++) {
        struct result *result = &results->items[places[side]];
        result->ns = median_or_range(record->ns[side], record->samples);
        result->bytes_per_second = 1e9 * contest->samples[index].bytes / result->ns.median;
    }
    evidence_close(&record->evidence, contest->plan->rule);
    head->verdict = record->evidence.verdict;
    head->ratio = record->evidence.ratio;
    if (head->verdict == VERDICT_SLOWER) {
        head->status = STATUS_FAILED;
        head->detail = format_text("%.1f%% slower than the base, and a fresh rerun agreed",
                                   100 * (head->ratio.median - 1));
    }
}

void run_duels(const struct duel_plan *plan, const struct duel *duels, size_t count,
               struct results *results) {
    struct contest contest = {.plan = plan,
                              .duels = duels,
                              .records = allocate(count, sizeof(struct record)),
                              .samples = shared_allocate(count + 1, sizeof(struct sample)),
                              .count = count,
                              .deadline = now_seconds() + plan->budget_seconds};
    for (size_t open = count; open && now_seconds() < contest.deadline; contest.process++) {
        AUTO_FREE char *doing =
            format_text("of the budget spent; %zu of %zu verdicts open", open, count);
        progress_show(1 - (contest.deadline - now_seconds()) / plan->budget_seconds, doing);
        open = run_process(&contest, results);
    }
    for (size_t i = 0; i < count; i++) {
        conclude(&contest, i, results);
        evidence_free(&contest.records[i].evidence);
        free(contest.records[i].ns[BASE]);
        free(contest.records[i].ns[HEAD]);
    }
    free(contest.records);
    shared_free(contest.samples, count + 1, sizeof(struct sample));
}
