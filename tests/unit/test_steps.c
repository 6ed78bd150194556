#include "report/steps.h"

#include <math.h>

#include "core/memory.h"
#include "unit.h"

/* Each time is one run of one result. */
static struct steps steps_of(const double *times, size_t count) {
    AUTO_FREE struct result *results = allocate(count, sizeof *results);
    AUTO_FREE struct report *reports = allocate(count, sizeof *reports);
    for (size_t i = 0; i < count; i++) {
        results[i] = (struct result){.name = "a", .impl = "avx2", .ns.median = times[i]};
        reports[i] = (struct report){.machine = {.cpu = "", .os = ""},
                                     .run = {.date = "", .command = "kbench run"},
                                     .results = {&results[i], 1}};
    }
    struct archive archive = {.reports = reports, .count = count};
    struct history history = history_of(&archive);
    assert_int_equal(history.count, count);
    struct steps steps = find_steps(&history);
    history_free(&history);
    return steps;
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
    assert_null(STEPS_OF(100, 100, 100, 100, 200, 200, 100, 100, 100, 100, 100).items);
    assert_null(STEPS_OF(100, 100, 100, 100, 100, 100, 200, 200).items);
    assert_null(STEPS_OF(100, 100, 100, 100, 104, 104, 104, 104).items);
    assert_null(STEPS_OF(100, 103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133).items);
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
        cmocka_unit_test(noise_makes_few_steps_and_hides_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
