#include "unit.h"

#include <stdlib.h>

#include "core/memory.h"
#include "report/run_summary.h"

static char *summary_of(struct result *items, size_t count) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    print_speed_summary(out, &(struct results){items, count});
    fclose(out);
    return text;
}

TEST(one_interrupted_round_does_not_swamp_the_uncertainty) {
    struct result items[] = {
        {.case_name = "abs/f32/n:9", .impl = "quick", .ns = {100, 97, 9000}},
        {.case_name = "abs/f32/n:9", .impl = "slow", .ns = {200, 193, 208}},
    };
    AUTO_FREE char *text = summary_of(items, COUNT_OF(items));
    assert_non_null(strstr(text, "2.00 ± 0.10 times faster than slow"));
}

TEST(a_case_that_only_the_reference_ran_is_not_rated) {
    struct result items[] = {
        {.case_name = "abs/f32/n:8", .impl = "scalar", .ns = {9, 9, 9}, .of_ceiling = 0.1},
        {.case_name = "abs/f32/n:9", .impl = "scalar", .ns = {9, 9, 9}, .of_ceiling = 0.1},
        {.case_name = "abs/f32/n:9", .impl = "mine", .ns = {1, 1, 1}, .of_ceiling = 0.95},
    };
    AUTO_FREE char *beside_a_kernel = summary_of(items, 3), *alone = summary_of(items, 1);
    assert_non_null(strstr(beside_a_kernel, "Every case that could be rated runs at 90%"));
    assert_non_null(strstr(alone, "10%  abs/f32/n:8, scalar"));
}

TEST(nothing_is_claimed_of_a_reduction_that_stopped_early) {
    struct result item = {.case_name = "max/f32/n:9000", .impl = "mine", .ns = {1, 1, 1}};
    AUTO_FREE char *text = summary_of(&item, 1);
    assert_null(strstr(text, "ceiling"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_interrupted_round_does_not_swamp_the_uncertainty),
        cmocka_unit_test(a_case_that_only_the_reference_ran_is_not_rated),
        cmocka_unit_test(nothing_is_claimed_of_a_reduction_that_stopped_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
