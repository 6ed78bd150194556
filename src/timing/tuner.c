#include "timing/tuner.h"

#include <math.h>

#include "call/case_name.h"
#include "core/memory.h"
#include "core/progress.h"
#include "core/text.h"
#include "timing/race.h"
#include "verify/cases.h"
#include "verify/verify.h"

enum { FINALISTS = 6, HEAT_ROUNDS = 5, FINAL_ROUNDS = 12 };

static const double heat_seconds = 0.4, final_seconds = 1.2, hopeless = 1.2;

/* Nobody would choose larger code for less than this, however sure the data is of it. */
static const double too_close_to_matter = 1.01;

static struct impl *impl_of(const char *name, const struct test_case *c, struct kernel kernel) {
    struct impl *impl = impl_create(name, IMPL_TUNED);
    kernel.op = c->op;
    impl_add(impl, kernel);
    return impl;
}

/* One run of the compiler makes all of a variant's candidates. */
static bool add_candidates(struct tuning *tuning, const struct test_case *c,
                           const struct impl *variant, bool with_built_in) {
    struct choice choices[MOST_CHOICES];
    struct recipe recipes[MOST_CHOICES], recipe = recipe_for(c, &variant->relaxed);
    struct compiled compiled[MOST_CHOICES] = {0};
    size_t count = list_choices(c->op, &recipe, variant->variant, choices), generated = 0;
    for (; generated < count && !choices[generated].built_in; generated++)
        recipes[generated] = choices[generated].recipe;
    if (!compile_recipes(recipes, generated, variant->variant, compiled))
        return false;
    for (size_t i = 0; i < (with_built_in ? count : generated); i++) {
        struct kernel kernel = i < generated ? kernel_of_recipe(&recipes[i], compiled[i].call)
                                             : choice_kernel(&choices[i], c);
        APPEND(tuning->choices, tuning->count,
               (struct timed_choice){choices[i], impl_of(choice_label(&choices[i]).text, c, kernel),
                                     .code_bytes = compiled[i].code_bytes});
    }
    return true;
}

/* One run may tune a kernel for several cases, so each result's name gets the case's parameters. */
static void verify_impls(const struct test_case *c, const struct tuning_request *request,
                         struct impl_list impls, enum depth depth, struct results *results) {
    const struct subject subject = {c->op, c};
    size_t first = results->count;
    verify_kernels(
        &(struct verification){impls, &subject, 1, depth, request->seed, .jobs = request->jobs},
        results);
    AUTO_FREE char *name = case_name(c, NULL);
    const char *parameters = strstr(name, "/n:");
    for (size_t i = first; i < results->count; i++) {
        append_text(&results->items[i].name, "%s", parameters);
        append_text(&results->items[i].case_name, "%s", parameters);
    }
}

static bool has_failed(const struct results *results, size_t first, const struct impl *impl) {
    for (size_t i = first; i < results->count; i++)
        if ((results->items[i].status == STATUS_FAILED ||
             results->items[i].status == STATUS_REFUSED) &&
            strcmp(results->items[i].impl, impl->name) == 0)
            return true;
    return false;
}

static struct impl_list impls_that_pass(struct tuning *tuning, const struct results *results,
                                        size_t first) {
    struct impl_list impls = {0};
    for (struct timed_choice *it = tuning->choices; it < tuning->choices + tuning->count; it++)
        if ((it->passed = !has_failed(results, first, it->impl)))
            APPEND(impls.items, impls.count, it->impl);
    return impls;
}

static void check_candidates(struct tuning *tuning, const struct tuning_request *request,
                             struct results *results) {
    size_t first = results->count;
    struct impl_list impls = impls_that_pass(tuning, results, first);
    verify_impls(&tuning->timed, request, impls, DEPTH_QUICK, results);
    free(impls.items);
    impls = impls_that_pass(tuning, results, first);
    check_case(&tuning->timed, impls, request->goldens, results);
    free(impls.items);
    free(impls_that_pass(tuning, results, first).items);
}

static int by_rank(const void *first, const void *second) {
    const struct timed_choice *a = first, *b = second;
    if (a->passed != b->passed)
        return b->passed - a->passed;
    return (a->ratio.median > b->ratio.median) - (a->ratio.median < b->ratio.median);
}

static int finalists_first(const void *a, const void *b) {
    return ((const struct timed_choice *)b)->finalist - ((const struct timed_choice *)a)->finalist;
}

/* Times the first `count` candidates against the fastest of them, and ranks all. */
static void race_candidates(struct tuning *tuning, size_t count, const struct stage *stage,
                            double seconds, size_t least_rounds) {
    AUTO_FREE struct kernel *kernels = allocate(count, sizeof *kernels);
    for (size_t i = 0; i < count; i++)
        kernels[i] = impl_kernel(tuning->choices[i].impl, &tuning->timed);
    struct race race;
    race_start(&race, stage, kernels, count, false);
    race_run(&race, seconds, least_rounds);
    size_t fastest = 0;
    for (size_t i = 1; i < count; i++)
        fastest = race_ratio(&race, i, fastest, 1).median < 1 ? i : fastest;
    double least = 1; /* medians of pairs need not agree on the order, so one may still be ahead */
    for (size_t i = 0; i < count; i++)
        least = fmin(least, race_ratio(&race, i, fastest, 0.05).median);
    for (size_t i = 0; i < count; i++) {
        struct timed_choice *candidate = &tuning->choices[i];
        candidate->ns = race_time(&race, i);
        candidate->ratio = race_ratio(&race, i, fastest, 0.05);
        candidate->ratio.median /= least;
        candidate->ratio.low /= least;
        candidate->ratio.high /= least;
        candidate->tie = candidate->finalist && candidate->ratio.low <= too_close_to_matter;
    }
    race_free(&race);
    qsort(tuning->choices, tuning->count, sizeof *tuning->choices, by_rank);
}

/* A short heat for all, then a final with many rounds for the best few and the built-in kernel. */
static void time_candidates(struct tuning *tuning, const struct stage *stage) {
    size_t passed = 0, finalists = 0;
    qsort(tuning->choices, tuning->count, sizeof *tuning->choices, by_rank);
    while (passed < tuning->count && tuning->choices[passed].passed)
        passed++;
    if (passed > FINALISTS)
        race_candidates(tuning, passed, stage, heat_seconds, HEAT_ROUNDS);
    double leader_ns = tuning->choices[0].ns.median;
    for (size_t i = 0; i < passed; i++) {
        struct timed_choice *it = &tuning->choices[i];
        it->finalist =
            i < 2 || (i < FINALISTS && it->ns.low < hopeless * leader_ns) || it->choice.built_in;
        finalists += it->finalist;
    }
    qsort(tuning->choices, tuning->count, sizeof *tuning->choices, finalists_first);
    if (finalists)
        race_candidates(tuning, finalists, stage, final_seconds, FINAL_ROUNDS);
}

static void record_times(const struct tuning *tuning, double bytes, struct results *results) {
    for (size_t i = 0; i < tuning->count && tuning->choices[i].passed; i++) {
        struct result *result = &results->items[results->count - 1];
        while (strcmp(result->impl, tuning->choices[i].impl->name) != 0)
            result--;
        result->ns = tuning->choices[i].ns;
        result->bytes_per_second = 1e9 * bytes / result->ns.median;
    }
}

/* Past a few times the last cache, a longer array only makes each sample slower. */
static struct test_case shortened(struct test_case c) {
    double share = 4 * (double)streaming_threshold() / case_footprint(&c);
    if (share < 0.75 && !(c.given && op_has_counts(c.op)))
        c.n = (int64_t)ceil(share * (double)c.n);
    return c;
}

bool tune_case(const struct test_case *c, const struct tuning_request *request,
               struct tuning *tuning, struct results *results) {
    struct impl_list variants = request->variants;
    *tuning = (struct tuning){.timed = shortened(*c)};
    for (size_t i = 0; i < variants.count; i++) {
        progress_show(0.4 * (double)i / (double)variants.count, "compiling candidates");
        if (!add_candidates(tuning, c, variants.items[i], i + 1 == variants.count))
            return false;
    }
    check_candidates(tuning, request, results);
    progress_show(0.6, "timing candidates");
    AUTO_FREE struct stage *stage = allocate(1, sizeof *stage);
    stage_for_timing(stage, &tuning->timed, NULL, 0);
    time_candidates(tuning, stage);
    record_times(tuning, stage_bytes(stage), results);
    stage_release(stage);
    return true;
}

const struct timed_choice *tuning_pick(const struct tuning *tuning, bool generated) {
    const struct timed_choice *best = NULL, *pick = NULL;
    for (const struct timed_choice *it = tuning->choices; it < tuning->choices + tuning->count;
         it++) {
        if (!it->finalist || (generated && it->choice.built_in))
            continue;
        best = best ? best : it;
        /* Noise makes wide ties, and must not make a slow pick. */
        bool close = it->ratio.low <= too_close_to_matter * best->ratio.median &&
                     it->ratio.median <= pow(too_close_to_matter, 2) * best->ratio.median;
        if (!pick || (close && it->code_bytes < pick->code_bytes))
            pick = it;
    }
    return pick;
}

bool verify_pick(const struct test_case *c, const struct tuning_request *request, const char *name,
                 struct kernel kernel, struct results *results) {
    struct impl *impl = impl_of(name, c, kernel);
    struct impl_list impls = {&impl, 1};
    size_t first = results->count;
    verify_impls(c, request, impls, DEPTH_FULL, results);
    if (!has_failed(results, first, impl))
        check_case(c, impls, request->goldens, results);
    return !has_failed(results, first, impl);
}
