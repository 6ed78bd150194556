#include "unit.h"

#include <stdlib.h>

#include "core/memory.h"
#include "report/run_summary.h"

TEST(one_interrupted_round_does_not_swamp_the_uncertainty) {
    struct result items[] = {
        {.case_name = "abs/f32/n:9", .impl = "quick", .ns = {100, 97, 9000}},
        {.case_name = "abs/f32/n:9", .impl = "slow", .ns = {200, 193, 208}},
    };
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    print_speed_summary(out, &(struct results){items, COUNT_OF(items)});
    fclose(out);
    assert_non_null(strstr(text, "2.00 ± 0.10 times faster than slow"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_interrupted_round_does_not_swamp_the_uncertainty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
