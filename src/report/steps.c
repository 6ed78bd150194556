/* A result's time is divided by each yardstick that was timed in turns with it: the ceiling, the
 * reference, and each other implementation. Whichever ratio is steadiest can show a step. It may be
 * the yardstick that changed, though, so the blame is checked against those whose code did not. */
#include "report/steps.h"

#include <math.h>
#include <sys/param.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/identity.h"
#include "report/shift.h"

/* The runs that a level must hold for. */
enum { LASTING = 3 };
static const double least_lasting_ratio = 1.05, least_recent_ratio = 1.5;

struct timed_run {
    const struct result *result;
    size_t revision, track;
    const struct report *report;
};

struct found_step {
    struct step step;
    struct shift shift;
    size_t track;
    size_t earliest, latest; /* the revisions too near it for another step to be told apart */
};

struct found_steps {
    struct found_step *items;
    size_t count;
};

/* One implementation's times on one case and one track. */
struct timeline {
    struct timed_run *runs;
    size_t count;
};

/* Those of all the implementations. */
struct case_timelines {
    struct timeline *items;
    size_t count;
    struct names names;
    bool has_plugin;
};

/* A timeline's levels against each yardstick. The case's implementations follow the first three. */
enum { PLAIN_TIME, OVER_CEILING, OVER_REFERENCE, OWN_YARDSTICKS };

struct yardsticks {
    const struct timeline *judged;
    const struct case_timelines *all;
    struct levels *items;
    size_t count;
};

static double own_level(const struct result *result, size_t yardstick) {
    double pace = yardstick == OVER_CEILING ? result->of_ceiling : result->speedup;
    if (yardstick == PLAIN_TIME)
        return log(result->ns.median);
    return pace > 0 ? -log(pace) : NAN;
}

static void fill_levels_over(const struct timeline *own, const struct timeline *other,
                             double *levels) {
    const struct timed_run *beside = other->runs, *last = other->runs + other->count - 1;
    for (size_t i = 0; i < own->count; i++) {
        const struct timed_run *run = &own->runs[i];
        while (beside < last && beside->revision < run->revision)
            beside++;
        bool paired = other != own && beside->report == run->report;
        levels[i] = paired ? log(run->result->ns.median / beside->result->ns.median) : NAN;
    }
}

static struct yardsticks yardsticks_of(const struct timeline *timeline,
                                       const struct case_timelines *all) {
    struct yardsticks yardsticks = {timeline, all, .count = OWN_YARDSTICKS + all->count};
    yardsticks.items = allocate(yardsticks.count, sizeof *yardsticks.items);
    for (size_t k = 0; k < yardsticks.count; k++) {
        struct levels *levels = &yardsticks.items[k];
        *levels = (struct levels){allocate(timeline->count, sizeof(double)), timeline->count, 0};
        if (k >= OWN_YARDSTICKS)
            fill_levels_over(timeline, &all->items[k - OWN_YARDSTICKS], levels->items);
        for (size_t i = 0; k < OWN_YARDSTICKS && i < timeline->count; i++)
            levels->items[i] = own_level(timeline->runs[i].result, k);
        levels->noise = noise_of_levels(levels);
    }
    return yardsticks;
}

static void yardsticks_free(struct yardsticks *yardsticks) {
    for (size_t k = 0; k < yardsticks->count; k++)
        free(yardsticks->items[k].items);
    free(yardsticks->items);
}

/* Whether an implementation is known to be the same code on both sides of a step. Older reports do
 * not identify kbench's build; a history of a plug-in is then taken to come from one build. */
static bool is_unchanged(const struct yardsticks *yardsticks, const struct timeline *timeline,
                         struct window window) {
    const struct timed_run *after = &yardsticks->judged->runs[window.at];
    const char *old_id = after[-1].report->build.id, *new_id = after->report->build.id;
    return is_built_in(timeline->runs->result) &&
           (old_id && new_id ? strcmp(old_id, new_id) == 0 : yardsticks->all->has_plugin);
}

/* At least half the yardsticks that did not change must show half the shift. If the ratio to any of
 * them stayed flat, or went twice as far the other way, the machine changed instead: its other
 * tenants can slow one kind of code for minutes. The steadiest must move at this very run, or its
 * part may belong to a later step. */
static bool is_to_blame(const struct yardsticks *yardsticks, struct window window, double shift) {
    if (is_unchanged(yardsticks, yardsticks->judged, window))
        return false;
    int votes = 0;
    const struct levels *steadiest = &yardsticks->items[PLAIN_TIME];
    for (size_t k = 0; k < yardsticks->count; k++) {
        const struct levels *levels = &yardsticks->items[k];
        bool trusted =
            k < OWN_YARDSTICKS ||
            is_unchanged(yardsticks, &yardsticks->all->items[k - OWN_YARDSTICKS], window);
        if (!trusted || !levels_fill_window(levels, window))
            continue;
        double share = shift_in(levels, window) / shift;
        if (k != PLAIN_TIME && (share < -2 || is_flat_in(levels, window, fabs(shift) / 2)))
            return false;
        votes += share >= 0.5 ? 1 : -1;
        if (levels->noise < steadiest->noise)
            steadiest = levels;
    }
    double jump = shift_in(steadiest, (struct window){window.at, 1, 1});
    return votes >= 0 && jump / shift >= 1 / 3.0;
}

/* The plain time can show a step only where nothing was timed beside the result. */
static struct shift step_in(const struct yardsticks *yardsticks, struct window window,
                            double least_ratio) {
    struct shift best = {0};
    bool paired = false;
    for (size_t k = yardsticks->count; k-- > 0 && !(k == PLAIN_TIME && paired);) {
        const struct levels *levels = &yardsticks->items[k];
        paired = paired || levels_fill_window(levels, window);
        struct shift shift = clear_shift_in(levels, window, log(least_ratio));
        if (shift.strength > best.strength && is_to_blame(yardsticks, window, shift.size))
            best = shift;
    }
    return best;
}

/* The level before it began at `start`. */
static struct window window_at(const struct timeline *timeline, size_t start, size_t at) {
    return (struct window){at, MIN(at - start, MOST_BEFORE), MIN(timeline->count - at, MOST_AFTER)};
}

static void add_step(struct found_steps *steps, const struct timeline *timeline, size_t at,
                     struct shift shift) {
    const struct timed_run *runs = timeline->runs;
    struct step step = {runs[at].result, runs[at].revision, runs[at - 1].revision, exp(shift.size),
                        .recent = at + LASTING > timeline->count};
    APPEND(steps->items, steps->count,
           (struct found_step){step, shift, runs[at].track,
                               runs[at - MIN(at, LASTING - 1)].revision,
                               runs[MIN(at + LASTING, timeline->count) - 1].revision});
}

/* A noisy yardstick may put a step a run or two early, so the strongest evidence nearby places it.
 * Gives the run at which the last level began. */
static size_t add_lasting_steps(struct found_steps *steps, const struct timeline *timeline,
                                const struct yardsticks *yardsticks) {
    size_t start = 0, best_at = 0;
    struct shift best = {0};
    for (size_t at = LASTING; at + LASTING <= timeline->count; at++) {
        struct shift here =
            step_in(yardsticks, window_at(timeline, start, at), least_lasting_ratio);
        if (here.strength > best.strength) {
            best = here;
            best_at = at;
        }
        if (best.strength > 0 && (at + 1 == best_at + LASTING || at + LASTING == timeline->count)) {
            add_step(steps, timeline, best_at, best);
            start = best_at;
            best = (struct shift){0};
        }
    }
    return start;
}

static void add_steps(struct found_steps *steps, const struct timeline *timeline,
                      const struct case_timelines *all) {
    struct yardsticks yardsticks = yardsticks_of(timeline, all);
    size_t start = add_lasting_steps(steps, timeline, &yardsticks);
    size_t first_recent = MAX(start + LASTING, timeline->count) + 1 - LASTING;
    for (size_t at = first_recent; at < timeline->count; at++) {
        struct window window = window_at(timeline, start, at);
        window.before = MIN(window.before, LASTING);
        struct shift shift = step_in(&yardsticks, window, least_recent_ratio);
        if (shift.size > 0) {
            add_step(steps, timeline, at, shift);
            break;
        }
    }
    yardsticks_free(&yardsticks);
}

/* A later time in one revision replaces an earlier one. */
static void add_run(struct case_timelines *all, struct timed_run run) {
    all->has_plugin |= !is_built_in(run.result);
    size_t number = name_number(&all->names, run.result->name);
    if (number >= all->count)
        APPEND(all->items, all->count, (struct timeline){0});
    struct timeline *timeline = &all->items[number];
    if (timeline->count && timeline->runs[timeline->count - 1].revision == run.revision)
        timeline->runs[timeline->count - 1] = run;
    else
        APPEND(timeline->runs, timeline->count, run);
}

struct all_timelines {
    struct case_timelines *cases;
    size_t count;
    struct names keys;
};

static void add_report(struct all_timelines *all, const struct report *report, size_t revision,
                       size_t track) {
    EACH_RESULT (result, report) {
        if (!is_timed(result) || is_gate_base(result) || report->machine.emulated)
            continue;
        AUTO_FREE char *key = format_text("%zu %s", track, result->case_name);
        size_t number = name_number(&all->keys, key);
        if (number >= all->count)
            APPEND(all->cases, all->count, (struct case_timelines){0});
        add_run(&all->cases[number], (struct timed_run){result, revision, track, report});
    }
}

static bool is_same_change(const struct found_step *a, const struct found_step *b) {
    return a->track == b->track && b->step.revision >= a->earliest &&
           b->step.revision <= a->latest && a->step.recent == b->step.recent &&
           strcmp(a->step.result->impl, b->step.result->impl) == 0 &&
           strcmp(kernel_or_op(a->step.result), kernel_or_op(b->step.result)) == 0;
}

/* Where one case leaves a step's place in doubt, a clearer case of the same kernel settles it. */
static struct step placed_step(const struct found_steps *all, const struct found_step *own) {
    const struct found_step *best = own;
    for (size_t i = 0; i < all->count && !own->shift.sharp; i++)
        if (all->items[i].shift.strength > best->shift.strength &&
            is_same_change(own, &all->items[i]))
            best = &all->items[i];
    struct step step = own->step;
    step.revision = best->step.revision;
    step.last_before = best->step.last_before;
    return step;
}

struct steps find_steps(const struct history *history) {
    struct all_timelines all = {0};
    for (size_t r = 0; r < history->count; r++)
        for (size_t i = 0; i < history->revisions[r].report_count; i++)
            add_report(&all, history->revisions[r].reports[i], r, history->revisions[r].track);
    struct found_steps found = {0};
    for (size_t c = 0; c < all.count; c++) {
        struct case_timelines *of_case = &all.cases[c];
        for (size_t i = 0; i < of_case->count; i++)
            add_steps(&found, &of_case->items[i], of_case);
        for (size_t i = 0; i < of_case->count; i++)
            free(of_case->items[i].runs);
        free(of_case->items);
        names_free(&of_case->names);
    }
    free(all.cases);
    names_free(&all.keys);
    struct steps steps = {0};
    for (size_t i = 0; i < found.count; i++)
        APPEND(steps.items, steps.count, placed_step(&found, &found.items[i]));
    free(found.items);
    return steps;
}
