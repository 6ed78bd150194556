#include "unit.h"

#include <math.h>

#include "core/random.h"
#include "timing/verdict.h"

static const struct verdict_rule rule = {.threshold = 0.05, .cases = 50};

static double noisy(double ratio, double spread, uint64_t *seed) {
    return ratio * exp(spread * ((double)random_below(seed, 2001) / 1000 - 1));
}

/* The first `early` samples are around `first`, and the rest around `then`. */
static enum verdict judge(double first, int early, double then, double spread, int samples,
                          uint64_t seed) {
    struct evidence evidence = {0};
    for (int i = 0; i < samples && !evidence.verdict; i++)
        evidence_add(&evidence, rule, noisy(i < early ? first : then, spread, &seed));
    evidence_close(&evidence, rule);
    evidence_free(&evidence);
    return evidence.verdict;
}

TEST(the_sign_test_interval_matches_the_binomial_table) {
    double values[20];
    for (int i = 0; i < 20; i++)
        values[i] = (i * 7) % 20 + 1;
    struct interval interval = median_interval(values, 20, 0.05);
    assert_true(interval.median == 10.5 && interval.low == 6 && interval.high == 15);
    interval = median_interval(values, 6, 0.05);
    assert_true(interval.low == 1 && interval.high == 6);
    assert_true(isinf(median_interval(values, 5, 0.05).high));
    assert_true(median_or_range(values, 5).high == 5);
}

TEST(clear_changes_get_their_verdicts) {
    assert_int_equal(judge(1, 0, 1.10, 0.02, 100, 1), VERDICT_SLOWER);
    assert_int_equal(judge(1, 0, 1.02, 0.02, 100, 1), VERDICT_UNCHANGED);
    assert_int_equal(judge(1, 0, 0.80, 0.02, 100, 1), VERDICT_FASTER);
}

TEST(a_slowdown_needs_a_fresh_rerun) {
    assert_int_equal(judge(2, 19, 1, 0.02, 100, 1), VERDICT_UNCHANGED);
    assert_int_equal(judge(1, 0, 2, 0.02, 20, 1), VERDICT_UNDECIDED);
}

TEST(too_few_samples_decide_nothing) {
    assert_int_equal(judge(1, 0, 1, 0.001, 0, 1), VERDICT_UNDECIDED);
    assert_int_equal(judge(1, 0, 1, 0.001, 8, 1), VERDICT_UNDECIDED);
    assert_int_equal(judge(1, 0, 1, 0.001, 9, 1), VERDICT_UNCHANGED);
    assert_int_equal(judge(1, 0, 0.5, 0.001, 9, 1), VERDICT_UNDECIDED);
}

TEST(noise_around_the_threshold_is_no_regression) {
    for (uint64_t seed = 0; seed < 300; seed++)
        assert_int_not_equal(judge(1, 0, 1.05, 0.3, 1000, seed), VERDICT_SLOWER);
}

TEST(a_slowdown_just_past_the_threshold_seldom_passes) {
    int passes = 0;
    for (uint64_t seed = 0; seed < 1000; seed++)
        passes += judge(1, 0, 1.051, 0.1, 1000, seed) == VERDICT_UNCHANGED;
    assert_in_range(passes, 0, 25);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sign_test_interval_matches_the_binomial_table),
        cmocka_unit_test(clear_changes_get_their_verdicts),
        cmocka_unit_test(a_slowdown_needs_a_fresh_rerun),
        cmocka_unit_test(too_few_samples_decide_nothing),
        cmocka_unit_test(noise_around_the_threshold_is_no_regression),
        cmocka_unit_test(a_slowdown_just_past_the_threshold_seldom_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
