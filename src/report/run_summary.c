#include "report/run_summary.h"

#include <math.h>
#include <sys/param.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "report/groups.h"
#include "report/identity.h"
#include "report/table.h"

enum { FURTHEST_LISTED = 3 };

/* A case this near the ceiling has nothing left to gain. */
static const double near_ceiling = 0.9;

/* How much longer one implementation took than another, on the cases that timed both. */
struct speed_ratio {
    const char *impl;
    size_t cases;
    double mean;        /* geometric */
    double uncertainty; /* of the mean, from each time's 95% interval */
    double least, most; /* on a single case */
};

static const struct result *result_of(const struct group *one_case, const char *impl) {
    for (size_t i = 0; i < one_case->count; i++)
        if (strcmp(one_case->members[i]->impl, impl) == 0)
            return one_case->members[i];
    return NULL;
}

/* With few rounds the interval ends at the slowest, which one interruption can make any length. The
 * median hardly feels that, and nothing makes a round too short. */
static double relative_error(struct interval ns) {
    return (ns.median - ns.low) / ns.median;
}

static struct speed_ratio ratio_between(const struct groups *cases, const char *impl,
                                        const char *other) {
    struct speed_ratio ratio = {.impl = impl, .mean = 1, .least = INFINITY};
    double logs = 0, squared_errors = 0;
    for (size_t i = 0; i < cases->count; i++) {
        const struct result *a = result_of(&cases->items[i], impl),
                            *b = result_of(&cases->items[i], other);
        if (!a || !b)
            continue;
        double here = a->ns.median / b->ns.median;
        ratio.cases++;
        ratio.least = fmin(ratio.least, here);
        ratio.most = fmax(ratio.most, here);
        logs += log(here);
        squared_errors += pow(relative_error(a->ns), 2) + pow(relative_error(b->ns), 2);
    }
    if (ratio.cases) {
        ratio.mean = exp(logs / (double)ratio.cases);
        ratio.uncertainty = ratio.mean * sqrt(squared_errors) / (double)ratio.cases;
    }
    return ratio;
}

static int by_mean(const void *left, const void *right) {
    const struct speed_ratio *a = left, *b = right;
    return ORDER(a->mean, b->mean);
}

static void print_ratio(FILE *out, const struct speed_ratio *ratio, size_t all_cases) {
    fprintf(out, "  %6.2f ± %.2f times %s %s", ratio->mean, ceil(100 * ratio->uncertainty) / 100,
            ratio->mean - ratio->uncertainty > 1 ? "faster than" : "as fast as", ratio->impl);
    if (ratio->cases > 1)
        fprintf(out, " (%.2f to %.2f", ratio->least, ratio->most);
    if (ratio->cases > 1 && ratio->cases < all_cases)
        fprintf(out, " on %zu cases", ratio->cases);
    else if (ratio->cases > 1)
        fputs(" by case", out);
    else if (all_cases > 1)
        fputs(" (on 1 case", out);
    fputs(all_cases > 1 ? ")\n" : "\n", out);
}

static void print_ranking(FILE *out, const struct groups *cases, const struct names *impls) {
    const char *fastest = impls->items[0];
    for (size_t i = 1; i < impls->count; i++)
        if (ratio_between(cases, impls->items[i], fastest).mean < 1)
            fastest = impls->items[i];
    AUTO_FREE struct speed_ratio *ratios = allocate(impls->count, sizeof *ratios);
    size_t count = 0;
    for (size_t i = 0; i < impls->count; i++) {
        ratios[count] = ratio_between(cases, impls->items[i], fastest);
        count += impls->items[i] != fastest && ratios[count].cases;
    }
    if (count == 0)
        return;
    qsort(ratios, count, sizeof *ratios, by_mean);
    print_colored(out, COLOR_BOLD, fastest);
    fputs(cases->count > 1 ? " is the fastest. On average it ran\n" : " is the fastest. It ran\n",
          out);
    for (size_t i = 0; i < count; i++)
        print_ratio(out, &ratios[i], cases->count);
}

const struct result *result_to_improve(const struct result *a, const struct result *b) {
    if (!a || is_built_in(a) != is_built_in(b))
        return !a || is_built_in(a) ? b : a;
    return b->ns.median < a->ns.median ? b : a;
}

static int plugins_and_furthest_first(const void *left, const void *right) {
    const struct result *a = *(const struct result *const *)left,
                        *b = *(const struct result *const *)right;
    return is_built_in(a) - is_built_in(b) ?: ORDER(a->of_ceiling, b->of_ceiling);
}

/* A case that every kernel skipped says nothing about them, and nor does one with no ceiling. */
static void print_furthest(FILE *out, const struct groups *cases, size_t impl_count) {
    AUTO_FREE const struct result **far = allocate(cases->count, sizeof(struct result *));
    size_t count = 0, rated = 0;
    for (size_t i = 0; i < cases->count; i++) {
        if (impl_count > 1 && cases->items[i].count == 1 && result_of(&cases->items[i], "scalar"))
            continue;
        far[count] = cases->items[i].members[0];
        for (size_t j = 1; j < cases->items[i].count; j++)
            far[count] = result_to_improve(far[count], cases->items[i].members[j]);
        rated += far[count]->of_ceiling > 0;
        count += far[count]->of_ceiling > 0 && far[count]->of_ceiling < near_ceiling;
    }
    qsort(far, count, sizeof(struct result *), plugins_and_furthest_first);
    if (count)
        fputs("Furthest from the ceiling, a loop that only moves the same bytes:\n", out);
    else if (rated)
        fprintf(out, "Every %s runs at %.0f%% of the ceiling or more.\n",
                rated == cases->count ? "case" : "case that could be rated", 100 * near_ceiling);
    for (size_t i = 0; i < MIN(count, FURTHEST_LISTED); i++)
        fprintf(out, "  %5.0f%%  %s, %s in %s\n", 100 * far[i]->of_ceiling, far[i]->case_name,
                far[i]->impl, duration_label(far[i]->ns.median).text);
}

void print_speed_summary(FILE *out, const struct results *results) {
    struct groups cases = {0};
    struct names impls = {0};
    for (size_t i = 0; i < results->count; i++)
        if (is_timed(&results->items[i])) {
            groups_add(&cases, results->items[i].case_name, &results->items[i]);
            name_number(&impls, results->items[i].impl);
        }
    if (cases.count) {
        print_ranking(out, &cases, &impls);
        print_furthest(out, &cases, impls.count);
    }
    groups_free(&cases);
    names_free(&impls);
}

void print_run_outcome(FILE *out, const struct results *results, size_t cases) {
    struct tally tally = {0};
    tally_add(&tally, results);
    size_t goldens = 0;
    for (size_t i = 0; i < results->count; i++)
        goldens += results->items[i].golden == GOLDEN_MATCH;
    AUTO_FREE char *phrase = tally_phrase(&tally);
    print_outcome(out, tally_outcome(&tally));
    fprintf(out, " on %zu case%s: %s. %zu matched a golden hash.\n", cases, plural(cases), phrase,
            goldens);
}
