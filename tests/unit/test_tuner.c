#include "timing/tuner.h"
#include "unit.h"

static struct timed_choice timed(double low, double median, size_t code_bytes) {
    return (struct timed_choice){.choice = {.built_in = code_bytes == 0},
                                 .code_bytes = code_bytes,
                                 .passed = true,
                                 .finalist = true,
                                 .ratio = {median, low, 2 * median - low}};
}

static ptrdiff_t pick(struct timed_choice *ranked, size_t count, bool generated) {
    const struct timed_choice *picked =
        tuning_pick(&(struct tuning){.choices = ranked, .count = count}, generated);
    return picked ? picked - ranked : -1;
}

TEST(a_tie_goes_to_the_smaller_code) {
    struct timed_choice ranked[] = {timed(1, 1, 900), timed(0.99, 1.005, 500),
                                    timed(1.04, 1.05, 100)};
    assert_int_equal(pick(ranked, 3, false), 1);
}

TEST(noise_does_not_excuse_a_slow_pick) {
    struct timed_choice ranked[] = {timed(1, 1, 900), timed(0.9, 1.04, 100)};
    assert_int_equal(pick(ranked, 2, false), 0);
}

TEST(the_built_in_kernel_wins_a_tie_but_is_never_emitted) {
    struct timed_choice tied[] = {timed(1, 1, 900), timed(1, 1.005, 0)};
    assert_int_equal(pick(tied, 2, false), 1);
    assert_int_equal(pick(tied, 2, true), 0);
    struct timed_choice ahead[] = {timed(1, 1, 0), timed(1.29, 1.3, 900), timed(1.29, 1.305, 500)};
    assert_int_equal(pick(ahead, 3, true), 2);
}

TEST(a_candidate_that_failed_is_never_picked) {
    struct timed_choice ranked[] = {timed(1, 1, 900), timed(1, 1, 100)};
    ranked[1].passed = ranked[1].finalist = false;
    assert_int_equal(pick(ranked, 2, false), 0);
    ranked[0].passed = ranked[0].finalist = false;
    assert_int_equal(pick(ranked, 2, false), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tie_goes_to_the_smaller_code),
        cmocka_unit_test(noise_does_not_excuse_a_slow_pick),
        cmocka_unit_test(the_built_in_kernel_wins_a_tie_but_is_never_emitted),
        cmocka_unit_test(a_candidate_that_failed_is_never_picked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
