#include "unit.h"

#include "call/call.h"
#include "core/hash.h"
#include "core/memory.h"
#include "ops/registry.h"

TEST(names_come_back_unchanged) {
    const char *names[] = {
        "sqrt/f32/probe:0",
        ("clip/i8/probe:9/steps:-2:0:3:-2/at-end:5/gaps:0:1:2:3/in-place:0/first:7/seed:-1/"
         "prefill:256/data:edges/set:1:0:1:0x80/set:0:8:1:0xffffffffffffffff"),
        "repeat/u8/probe:5/outer:3/chunk:12/counts:1:0:7/set:1:4:1:0x400",
        "add/f32/probe:5/steps:0:4:0/in-place:0", "add/f32/probe:5/in-place:0/ahead:1"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct call probe;
        assert_succeeds(probe_parse(names[i], &probe));
        AUTO_FREE char *name = probe_name(&probe);
        assert_string_equal(name, names[i]);
    }
}

TEST(calls_outside_the_kernel_contract_are_refused) {
    const char *names[] = {"max/f32/probe:0",
                           "sqrt/f32/probe:-1",
                           "sqrt/f32/probe:4/steps:4:3",
                           "sqrt/f32/probe:4/steps:4:8/in-place:0",
                           "sqrt/f32/probe:4/in-place:1",
                           "sqrt/f32/probe:12001/steps:8589934592:4",
                           "sqrt/f32/probe:4/set:1:0:1:0",
                           "add/f32/probe:4/steps:4:-4:4/twins:3",
                           "add/f32/probe:4/beside:1/twins:3",
                           "add/f32/probe:4/in-place:1/twins:3",
                           "nan_to_num/f32/probe:4/steps:4:4:0:0:4",
                           "repeat/u8/probe:4/counts:0:-1:-1"};
    struct call probe;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_fails_with(probe_parse(names[i], &probe), "not a call");
    assert_fails_with(probe_parse("sqrt/f32/probe:4/steps:4", &probe), "takes 2 numbers");
}

/* A replay command must mean the same in every release. */
TEST(patterns_never_change) {
    struct hasher *hasher = hasher_start();
    const char *some[] = {"add", "clip", "max"};
    const enum pattern released[] = {
        PATTERN_ORDINARY, PATTERN_POSITIVE, PATTERN_MIXED, PATTERN_SIMPLE, PATTERN_CANCELLING,
        PATTERN_NEGATIVE, PATTERN_SPECIAL,  PATTERN_ZEROS, PATTERN_NANS,   PATTERN_BITS,
        PATTERN_CROSS,    PATTERN_EDGES,    PATTERN_HARD,  PATTERN_CLOSE,  PATTERN_TINY,
        PATTERN_SHUFFLED, PATTERN_COUNTING};
    for (size_t pattern = 0; pattern < COUNT_OF(released); pattern++)
        for (int id = DTYPE_f16; id <= DTYPE_u64; id++)
            for (int i = 0; i < 3 && id != DTYPE_bf16; i++) { /* which came later */
                char values[8 * 100];
                struct series series = {
                    family_find(some[i])->ops[id], &dtypes[id], released[pattern], 1, i % 2, 0};
                pattern_fill(&series, 70000, 100, values);
                hasher_add(hasher, values, 100 * (size_t)dtypes[id].size);
            }
    assert_string_equal(hasher_finish(hasher).hex, "774480a5b43e766760d2304f996def05");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_come_back_unchanged),
        cmocka_unit_test(calls_outside_the_kernel_contract_are_refused),
        cmocka_unit_test(patterns_never_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
