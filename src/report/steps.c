#include "report/steps.h"

#include <math.h>
#include <sys/param.h>

#include "core/memory.h"
#include "core/text.h"

/* A level is judged on up to WINDOW points, and needs at least LASTING. */
enum { WINDOW = 6, LASTING = 3, NOISE_SAMPLES = 200 };
static const double least_ratio = 1.05;
static const double least_over_noise = 2.5; /* four standard deviations, were the noise normal */

struct point {
    const struct result *result;
    size_t revision;
    double level; /* the log of the time */
};

struct series {
    struct point *points;
    size_t count;
};

static int by_value(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

/* The upper quartile of the moves between neighbours, which a few steps leave alone. A short
 * series may look calm by chance, so it gets a margin. */
static double noise_of(const struct series *series) {
    double moves[NOISE_SAMPLES];
    size_t count = MIN(series->count - 1, NOISE_SAMPLES);
    for (size_t i = 0; i < count; i++) {
        const struct point *at = &series->points[i * (series->count - 1) / count];
        moves[i] = fabs(at[1].level - at->level);
    }
    qsort(moves, count, sizeof *moves, by_value);
    return moves[3 * count / 4] * (1 + 4 / (double)count);
}

static double level_of(const struct point *points, size_t count) {
    double levels[WINDOW];
    for (size_t i = 0; i < count; i++)
        levels[i] = points[i].level;
    qsort(levels, count, sizeof *levels, by_value);
    return (levels[count / 2] + levels[(count - 1) / 2]) / 2;
}

/* Whether the points lie on one side of `middle`. A full window may have one stray. */
static bool keep_to_side(const struct point *points, size_t count, double middle, double side) {
    size_t strays = 0;
    for (size_t i = 0; i < count; i++)
        strays += (points[i].level - middle) * side <= 0;
    return strays <= (count == WINDOW);
}

/* The change of level at `at`, from the `before` points to the `after`; 0 where there is none.
 * Fewer points need a larger change. */
static double change_at(const struct point *at, size_t before, size_t after, double noise) {
    double doubt = sqrt((WINDOW / (double)before + WINDOW / (double)after) / 2);
    double least = fmax(log(least_ratio), least_over_noise * noise * doubt);
    double jump = fabs(at->level - at[-1].level);
    if (jump < least / 3)
        return 0;
    double old = level_of(at - before, before);
    double change = level_of(at, after) - old;
    double middle = old + change / 2;
    bool crosses_here =
        keep_to_side(at - 1, 1, middle, -change) && keep_to_side(at, 1, middle, change);
    bool lasts = keep_to_side(at - before, before, middle, -change) &&
                 keep_to_side(at, after, middle, change);
    bool sudden = jump >= fabs(change) / 3;
    return fabs(change) >= least && sudden && crosses_here && lasts ? change : 0;
}

static void add_steps(struct steps *steps, const struct series *series) {
    if (series->count < 2 * LASTING)
        return;
    double noise = noise_of(series);
    size_t start = 0;
    for (size_t i = LASTING; i + LASTING <= series->count; i++) {
        const struct point *at = &series->points[i];
        double change =
            change_at(at, MIN(i - start, WINDOW), MIN(series->count - i, WINDOW), noise);
        if (change == 0)
            continue;
        APPEND(steps->items, steps->count, (struct step){at->result, at->revision, exp(change)});
        start = i;
        i += LASTING - 1;
    }
}

static void add_point(struct series *series, const struct result *result, size_t revision) {
    struct point point = {result, revision, log(result->ns.median)};
    if (series->count && series->points[series->count - 1].revision == revision)
        series->points[series->count - 1] = point;
    else
        APPEND(series->points, series->count, point);
}

struct steps find_steps(const struct history *history) {
    struct names keys = {0};
    AUTO_FREE struct series *all = NULL;
    size_t count = 0;
    for (size_t r = 0; r < history->count; r++) {
        const struct revision *revision = &history->revisions[r];
        for (size_t i = 0; i < revision->count && !revision_facts(revision)->machine.emulated;
             i++) {
            const struct result *result = revision->results[i];
            if (!is_timed(result) || is_gate_base(result))
                continue;
            AUTO_FREE char *key = format_text("%zu %s", revision->machine, result->name);
            size_t number = name_number(&keys, key);
            if (number >= count)
                APPEND(all, count, (struct series){0});
            add_point(&all[number], result, r);
        }
    }
    struct steps steps = {0};
    for (size_t i = 0; i < count; i++) {
        add_steps(&steps, &all[i]);
        free(all[i].points);
    }
    names_free(&keys);
    return steps;
}
