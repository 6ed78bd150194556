#include "report/steps.h"

#include <math.h>

#include "core/memory.h"
#include "unit.h"

/* How long the result and the things beside it took in one run; 0 for what was not timed. */
struct run_times {
    double own, other, reference, ceiling;
};

static struct result timed(char *impl, double ns, struct run_times times) {
    return (struct result){.name = impl,
                           .case_name = "a",
                           .op = "a",
                           .impl = impl,
                           .ns.median = ns,
                           .speedup = ns ? times.reference / ns : 0,
                           .of_ceiling = ns ? times.ceiling / ns : 0};
}

/* Every step must be the result's own. */
static struct steps steps_of_runs(const struct run_times *runs, size_t count) {
    AUTO_FREE struct result *results = allocate(2 * count, sizeof *results);
    AUTO_FREE struct report *reports = allocate(count, sizeof *reports);
    for (size_t i = 0; i < count; i++) {
        results[2 * i] = timed("own", runs[i].own, runs[i]);
        results[2 * i + 1] = timed("other", runs[i].other, runs[i]);
        reports[i] = (struct report){.machine = {.cpu = "", .os = ""},
                                     .run = {.date = "", .job = "run"},
                                     .results = {&results[2 * i], 2}};
    }
    struct archive archive = {.reports = reports, .count = count};
    struct history history = history_of(&archive);
    assert_int_equal(history.count, count);
    struct steps steps = find_steps(&history);
    for (size_t i = 0; i < steps.count; i++)
        assert_string_equal(steps.items[i].result->impl, "own");
    history_free(&history);
    return steps;
}

static struct steps steps_of(const double *times, size_t count) {
    AUTO_FREE struct run_times *runs = allocate(count, sizeof *runs);
    for (size_t i = 0; i < count; i++)
        runs[i].own = times[i];
    return steps_of_runs(runs, count);
}
#define STEPS_OF(...) steps_of((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

TEST(a_step_is_placed_and_measured) {
    struct steps steps = STEPS_OF(100, 101, 99, 100, 120, 121, 119, 120, 120, 120, 60, 61, 60);
    assert_int_equal(steps.count, 2);
    assert_int_equal(steps.items[0].revision, 4);
    assert_float_equal(steps.items[0].ratio, 1.2, 0.001);
    assert_int_equal(steps.items[1].revision, 10);
    assert_float_equal(steps.items[1].ratio, 0.5, 0.001);
    free(steps.items);
}

TEST(what_is_brief_small_or_gradual_is_no_step) {
    assert_null(STEPS_OF(78, 100, 100, 100, 100, 100, 100, 100, 100, 78, 78, 78).items);
    assert_null(STEPS_OF(100, 100, 100, 100, 200, 200, 100, 100, 100, 100, 100).items);
    assert_null(STEPS_OF(100, 100, 100, 100, 100, 100, 130, 130).items);
    assert_null(STEPS_OF(100, 100, 100, 100, 104, 104, 104, 104).items);
    assert_null(STEPS_OF(100, 103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133).items);
}

static void assert_one_step(struct steps steps, size_t last_before, size_t revision, bool recent) {
    assert_int_equal(steps.count, 1);
    assert_int_equal(steps.items->last_before, last_before);
    assert_int_equal(steps.items->revision, revision);
    assert_int_equal(steps.items->recent, recent);
    free(steps.items);
}

TEST(a_large_slowdown_need_not_have_lasted) {
    assert_one_step(STEPS_OF(100, 101, 100, 99, 100, 100, 200, 200), 5, 6, true);
    assert_one_step(STEPS_OF(100, 101, 100, 99, 100, 100, 100, 200), 6, 7, true);
    assert_one_step(STEPS_OF(100, 200), 0, 1, true);
}

TEST(a_step_follows_the_last_run_that_timed_it) {
    assert_one_step(STEPS_OF(100, 101, 100, 0, 0, 120, 121, 120), 2, 5, false);
}

enum { COMMITS = 12 };

TEST(a_steady_ratio_shows_what_noisy_times_hide) {
    const double times[COMMITS] = {1217, 1205, 1197, 1207, 1192, 1423,
                                   1699, 1479, 1447, 1455, 1642, 1436};
    struct run_times runs[COMMITS];
    for (int i = 0; i < COMMITS; i++)
        runs[i] = (struct run_times){.own = times[i], .other = times[i] / (i < 6 ? 4 : 4.8)};
    assert_one_step(steps_of_runs(runs, COMMITS), 5, 6, false);
}

static struct steps steps_between(struct run_times before, struct run_times after) {
    struct run_times runs[COMMITS];
    for (int i = 0; i < COMMITS; i++)
        runs[i] = i < 6 ? before : after;
    return steps_of_runs(runs, COMMITS);
}

TEST(only_what_changed_is_blamed) {
    const struct run_times usual = {10, 10, 100, 5};
    assert_one_step(steps_between(usual, (struct run_times){12, 10, 100, 5}), 5, 6, false);
    assert_null(steps_between(usual, (struct run_times){13, 13, 130, 6.5}).items); /* the machine */
    assert_null(steps_between(usual, (struct run_times){13, 13, 130, 5}).items);   /* its cores */
    assert_null(steps_between(usual, (struct run_times){13, 13, 100, 6.5}).items); /* its memory */
    assert_null(steps_between(usual, (struct run_times){10, 10, 100, 4}).items);   /* the ceiling */
    /* Something that moved the ratios far both ways. */
    assert_null(steps_between(usual, (struct run_times){9, 10, 60, 5}).items);
}

/* The machine moves the ratio to the reference one commit before the kernel changes. */
TEST(the_steadiest_ratio_places_the_step) {
    const double times[COMMITS] = {267, 205, 211, 212, 212, 226, 262, 271, 256, 326, 276, 254};
    const double over_reference[COMMITS] = {134, 139, 141, 137, 141, 166,
                                            170, 180, 167, 178, 170, 175};
    const double over_ceiling[COMMITS] = {998,  999,  1008, 1015, 1002, 1013,
                                          1230, 1227, 1220, 1438, 1228, 1222};
    struct run_times runs[COMMITS];
    for (int i = 0; i < COMMITS; i++)
        runs[i] = (struct run_times){.own = times[i],
                                     .reference = 1000 * times[i] / over_reference[i],
                                     .ceiling = 1000 * times[i] / over_ceiling[i]};
    assert_one_step(steps_of_runs(runs, COMMITS), 5, 6, false);
}

static double normal(unsigned short *seed) {
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return radius * cos(2 * M_PI * erand48(seed));
}

/* With 3% noise and one wild time in 25, as shared runners give. */
TEST(noise_makes_few_steps_and_hides_few) {
    enum { SERIES = 300, RUNS = 60, AT = 30 };
    unsigned short seed[3] = {1, 2, 3};
    size_t found = 0, false_steps = 0;
    for (int series = 0; series < SERIES; series++) {
        double times[RUNS];
        for (int i = 0; i < RUNS; i++) {
            double wild = erand48(seed) < 0.04 ? 1.4 : 1;
            times[i] = exp(0.03 * normal(seed)) * wild * (i >= AT ? 1.3 : 1);
        }
        struct steps steps = steps_of(times, RUNS);
        for (size_t i = 0; i < steps.count; i++)
            ++*(abs((int)steps.items[i].revision - AT) <= 2 ? &found : &false_steps);
        free(steps.items);
    }
    assert_in_range(found, SERIES * 9 / 10, SERIES);
    assert_in_range(false_steps, 0, SERIES / 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_placed_and_measured),
        cmocka_unit_test(what_is_brief_small_or_gradual_is_no_step),
        cmocka_unit_test(a_large_slowdown_need_not_have_lasted),
        cmocka_unit_test(a_step_follows_the_last_run_that_timed_it),
        cmocka_unit_test(a_steady_ratio_shows_what_noisy_times_hide),
        cmocka_unit_test(only_what_changed_is_blamed),
        cmocka_unit_test(the_steadiest_ratio_places_the_step),
        cmocka_unit_test(noise_makes_few_steps_and_hides_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
