#include "unit.h"

#include "call/case_name.h"
#include "core/memory.h"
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_period_repeats_the_first_of_the_stated_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
