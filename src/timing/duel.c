#include "timing/duel.h"

#include <alloca.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/memory.h"
#include "core/progress.h"
#include "core/random.h"
#include "core/text.h"
#include "engine/library.h"
#include "engine/workers.h"
#include "timing/race.h"
#include "timing/stopwatch.h"

/* A process counts as one sample however long it runs, so each is brief. */
enum { LEAST_ROUNDS = 6, HASTY_ROUNDS = 3, MOST_SAMPLES = 42 };
static const double seconds_per_case = 1.5e-3;

/* From this threshold on, a hasty race is precise enough. */
static const double wide_threshold = 0.3;

/* The most of its kernel's budget that a large case may take, if both sides are equally fast. */
static const double share_of_large_case = 0.25;

/* Of the whole budget, for the processes that lead to one look at the evidence. */
static const double share_of_look = 0.25;

/* Drawing all of a large case's values takes longer than timing it. This is a prime, and too many
 * for a branch predictor to learn. */
enum { PERIOD_OF_LARGE = 262147 };

static const double hang_seconds = 60;

/* A language's runtime can take a second to start, and a confirmed verdict takes some twenty
 * processes. For so many, the time until the first sample begins is not taken from the budget. */
enum { FREE_STARTS = 48 };

/* What one process found for one case. */
struct sample {
    enum { UNTOUCHED, BEGUN, TAKEN, TOO_SLOW } state;
    double ratios[MOST_SAMPLES], ns[SIDES], bytes;
    size_t count;
    double began;           /* by the clock, once both kernels were found */
    double seconds, waited; /* that it took, without and for other programs */
};

struct record {
    struct evidence evidence;
    double *ns[SIDES];
    size_t samples;
    bool is_skipped;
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
 * anew, at random distances and in alternating order. So can the physical pages that cache its
 * file, which every process would share: one copy of a file can be a fifth slower than another. */
static void load_afresh(const struct contest *contest, uint64_t *state) {
    for (uint64_t turn = 0; turn < SIDES; turn++) {
        const struct impl *impl = contest->duels->impls[(contest->process + turn) % SIDES];
        size_t gap = (1 + random_below(state, 4096)) * (size_t)getpagesize();
        (void)mmap(NULL, gap, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t i = 0; i < impl->count; i++) {
            struct library *library = impl->kernels[i].function.library;
            if (library->handle)
                continue;
            require(library_load(library, !contest->shares_namespace));
            library_copy_code(library, random_next(state));
        }
    }
}

static struct verdict_rule rule_for(const struct contest *contest, size_t index) {
    return (struct verdict_rule){contest->duels[index].threshold, contest->plan->cases};
}

static bool is_open(const struct record *record) {
    return !record->evidence.verdict && !record->is_skipped;
}

/* True once the evidence has no use for another sample from this process. A rerun that is to
 * confirm a slowdown takes nothing from the process that showed it. */
static bool add_ratio(struct evidence *evidence, struct verdict_rule rule, double ratio) {
    bool confirming = evidence->confirming;
    evidence_add(evidence, rule, ratio);
    return evidence->verdict || evidence->confirming != confirming;
}

static bool has_time_for(const struct contest *contest, const struct race *race) {
    const struct duel_plan *plan = contest->plan;
    double round = 2 * fmin(race_turn_seconds(race, 0), race_turn_seconds(race, 1));
    return (double)first_look() * round <=
           fmin(share_of_large_case * plan->budget_seconds / (double)plan->kernels,
                (contest->deadline - now_seconds()) / 2);
}

/* Goes on until the child's own copy of the evidence is settled, to set the case out only once. */
static void run_large_race(const struct contest *contest, size_t index, struct race *race,
                           size_t head) {
    struct record *record = &contest->records[index];
    struct sample *sample = &contest->samples[index];
    if (!record->samples && !has_time_for(contest, race))
        return;
    for (size_t round = 0; round < MOST_SAMPLES; round++) {
        race_run(race, 0, round + 1);
        double ratio = race->kernels[head].ns[round] / race->kernels[!head].ns[round];
        sample->ratios[sample->count++] = ratio;
        if (add_ratio(&record->evidence, rule_for(contest, index), ratio) ||
            now_seconds() >= contest->deadline)
            break;
    }
}

/* Every process inherits one heap. Left where that puts them, the buffers could collide in the
 * cache with one library's data in them all, so each moves them by `random`. */
static void take_sample(const struct contest *contest, size_t index, uint64_t random) {
    static struct stage stage;
    const struct duel *duel = &contest->duels[index];
    struct sample *sample = &contest->samples[index];
    size_t first = contest->process / 2 % 2, base = BASE ^ first, head = HEAD ^ first;
    struct kernel kernels[] = {impl_kernel(duel->impls[first], &duel->of),
                               impl_kernel(duel->impls[!first], &duel->of)};
    *sample = (struct sample){.state = BEGUN};
    require(function_bind(&kernels[0].function) && function_bind(&kernels[1].function));
    struct stopwatch watch = stopwatch_start(true);
    sample->began = watch.clock;
    stage.period = duel->is_large ? PERIOD_OF_LARGE : 0;
    stage.scatter = duel->is_large ? 0 : random;
    stage_for_timing(&stage, &duel->of, kernels, SIDES);
    worker_allow(hang_seconds);
    struct race race;
    bool is_hasty = duel->threshold >= wide_threshold;
    race_start(&race, &stage, kernels, SIDES, is_hasty);
    if (duel->is_large) {
        run_large_race(contest, index, &race, head);
    } else {
        race_run(&race, is_hasty ? 0 : seconds_per_case, is_hasty ? HASTY_ROUNDS : LEAST_ROUNDS);
        sample->ratios[sample->count++] = race_ratio(&race, head, base, 0.05).median;
    }
    for (size_t side = 0; side < SIDES && sample->count; side++)
        sample->ns[side] = race_time(&race, side ^ first).median;
    sample->bytes = stage_bytes(&stage);
    race_free(&race);
    if (!duel->is_large) /* the system is slow to clear new pages for the next large one */
        stage_release(&stage);
    sample->seconds = stopwatch_seconds(watch);
    sample->waited = now_seconds() - sample->began - sample->seconds;
    sample->state = sample->count ? TAKEN : TOO_SLOW;
}

/* A process stops after a slice of the budget, so that the first cases get their verdicts however
 * slow the others are. Large ones wait for the rest. A small one whose first look settled nothing
 * holds up none. */
static void sample_open_cases(void *context) {
    const struct contest *contest = context;
    uint64_t state = contest->process;
    load_afresh(contest, &state);
    volatile char *stack_shift = alloca(1 + random_below(&state, 4096));
    *stack_shift = 0;
    double slice = share_of_look * contest->plan->budget_seconds, spent = 0;
    for (int large = 0; large < 2 && spent == 0; large++)
        for (size_t i = 0; i < contest->count && spent < slice; i++) {
            if (!is_open(&contest->records[i]) || contest->duels[i].is_large != large ||
                now_seconds() >= contest->deadline)
                continue;
            bool holds_up = large || contest->records[i].evidence.count < first_look();
            take_sample(contest, i, random_next(&state));
            if (holds_up)
                spent += contest->samples[i].seconds * (double)(large ? 1 : first_look());
        }
}

static void record_sample(struct record *record, const struct sample *sample,
                          struct verdict_rule rule) {
    for (size_t i = 0; i < sample->count; i++)
        if (add_ratio(&record->evidence, rule, sample->ratios[i]))
            break;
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
        if (contest->samples[i].state == TAKEN && contest->plan->makes_up_for_waits)
            contest->deadline += contest->samples[i].waited;
        if (contest->samples[i].state == TAKEN)
            record_sample(record, &contest->samples[i], rule_for(contest, i));
        record->is_skipped |= contest->samples[i].state == TOO_SLOW;
        if (contest->samples[i].state == BEGUN) {
            struct result *head = &results->items[contest->duels[i].results[HEAD]];
            head->status = STATUS_FAILED;
            head->detail =
                format_text("the base or the head %s while being timed", ending_label(ending).text);
            record->evidence.verdict = VERDICT_UNDECIDED;
            explained = true;
        }
        contest->samples[i].state = UNTOUCHED;
        open += is_open(record);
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
    if (record->is_skipped) {
        result_conclude(head, STATUS_SKIPPED,
                        copy_text("not timed: both builds are too slow for the --budget"));
        return;
    }
    for (int side = 0; side < SIDES && record->samples; side++) {
        struct result *result = &results->items[places[side]];
        result->ns = median_or_range(record->ns[side], record->samples);
        result->bytes_per_second = 1e9 * contest->samples[index].bytes / result->ns.median;
    }
    evidence_close(&record->evidence, rule_for(contest, index));
    head->threshold = contest->duels[index].threshold;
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
