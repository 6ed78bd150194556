#include "unit.h"

#include "call/case_name.h"
#include "core/memory.h"
#include "core/threads.h"
#include "engine/stage.h"

static struct view input_of(struct stage *stage, const char *name) {
    struct test_case c;
    assert_succeeds(case_parse(name, &c));
    assert_succeeds(stage_set_case(stage, &c, c.n, &(struct contract){0}));
    return stage->solution.inputs[0];
}

TEST(a_period_repeats_the_first_of_the_stated_values) {
    const char *names[] = {"abs/f32/n:1000", "abs/f16/n:1000/stride:-3/data:nans",
                           "sqrt/f64/n:1000/inplace:x", "abs/f32/n:5"};
    static struct stage whole = {.plain = true}, repeated = {.plain = true, .period = 7};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct view stated = input_of(&whole, names[i]);
        assert_true(view_matches(input_of(&repeated, names[i]), view_slice(stated, 0, 7)));
    }
    stage_release(&whole);
    stage_release(&repeated);
}

static void count_visits(void *visits, int64_t from, int64_t length) {
    for (int64_t i = from; i < from + length; i++)
        ((char *)visits)[i]++;
}

/* A run cannot show a missing piece: it works the answer out again when the hashes differ. */
TEST(threads_share_a_long_job_with_no_gap_or_overlap) {
    enum { LENGTH = 9000001 };
    static char visits[LENGTH + 1];
    work_in_pieces(LENGTH, 3, count_visits, visits);
    assert_int_equal(strspn(visits, "\1"), LENGTH);
    assert_int_equal(visits[LENGTH], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_long_job_with_no_gap_or_overlap),
        cmocka_unit_test(a_period_repeats_the_first_of_the_stated_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
