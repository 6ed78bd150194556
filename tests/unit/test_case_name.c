#include "unit.h"

#include "call/case_name.h"
#include "core/memory.h"
#include "core/random.h"
#include "engine/dump.h"
#include "ops/registry.h"

static void assert_canonical(const char *typed, const char *expected) {
    struct test_case c;
    assert_succeeds(case_parse(typed, &c));
    AUTO_FREE char *name = case_name(&c, NULL);
    assert_string_equal(name, expected);
}

TEST(a_case_has_one_name) {
    assert_canonical("SQRT/Float32/n:100k/stride:8B", "sqrt/f32/n:100000/stride:2");
    assert_canonical("absolute/i8/n:5/seed:0/data:ordinary/stride:1", "abs/i8/n:5");
    assert_canonical("add/f32/n:5/seed:7/stride:2:2/offset:1:1:1",
                     "add/f32/n:5/stride:2/offset:1/seed:7");
    assert_canonical("clip/f16/n:5/stride:2:0:0", "clip/f16/n:5/stride:2");
    assert_canonical("clip/f16/n:5/stride:1:1:1", "clip/f16/n:5/stride:1:1:1");
    assert_canonical("add/f64/n:5/inplace:b/stride:0:-12B", "add/f64/n:5/stride:0:-12B/inplace:b");
    assert_canonical("repeat/f32/n:9/count:0..7/chunk:12B", "repeat/f32/n:9/chunk:3/count:0..7");
}

TEST(cases_outside_the_contract_are_refused) {
    struct test_case c;
    assert_fails_with(case_parse("sqrt/i32/n:1", &c), "sqrt has no i32");
    assert_fails_with(case_parse("sqrt/f23/n:1", &c), "did you mean 'f32'");
    assert_fails_with(case_parse("sqrt/f32", &c), "starts like");
    assert_fails_with(case_parse("max/f32/n:0", &c), "empty");
    assert_fails_with(case_parse("sqrt/f32/n:1/out:3B", &c), "at least one item");
    assert_fails_with(case_parse("add/f32/n:1/stride:0/inplace:a", &c), "at least one item");
    assert_fails_with(case_parse("sqrt/f32/n:1/stride:1:2", &c), "takes 1, not 2");
    assert_fails_with(case_parse("sum/f32/n:1/inplace:x", &c), "takes no 'inplace'");
    assert_fails_with(case_parse("repeat/u8/n:1/count:-1", &c), "negative");
    assert_fails_with(case_parse("repeat/u8/n:1/count:0..0", &c), "ends above 0");
    assert_fails_with(case_parse("repeat/f32/n:1/chunk:6B", &c), "whole f32 items");
    assert_fails_with(case_parse("sqrt/f32/n:0..5000", &c), "stops at 4096");
}

static struct test_case random_case(uint64_t *seed) {
    static const char *const settings[][2] = {
        {"stride", "-3"},    {"stride", "5B"},    {"stride", "0:2"}, {"stride", "1:0:7B"},
        {"out", "-2"},       {"offset", "3"},     {"offset", "1:2"}, {"inplace", "x"},
        {"inplace", "b"},    {"data", "special"}, {"data", "zeros"}, {"seed", "99"},
        {"count", "sparse"}, {"count", "2..5"},   {"count", "0"},    {"chunk", "3"},
        {"outer", "4"},      {"n", "0..9"}};
    const struct family *family = random_below(seed, 4)
                                      ? family_at(random_below(seed, family_count()))
                                      : family_find("repeat");
    const struct op *op = family->ops[random_below(seed, DTYPE_COUNT)];
    if (!op)
        return random_case(seed);
    struct test_case c = case_default(op, (int64_t)random_below(seed, 99));
    for (int i = 0; i < 6; i++) {
        const char *const *setting = settings[random_below(seed, COUNT_OF(settings))];
        struct test_case changed = c;
        if (case_set(&changed, setting[0], setting[1]))
            c = changed;
    }
    return case_check(&c) ? c : random_case(seed);
}

static struct hash answer_hash(const struct test_case *c) {
    static struct stage stage;
    struct hasher *hasher = hasher_start();
    EACH_LENGTH (n, c) {
        assert_succeeds(stage_set_case(&stage, c, n, &(struct contract){0}));
        stage_show_answer(&stage);
        stage_hash_into(&stage, hasher);
    }
    return hasher_finish(hasher);
}

TEST(a_name_fixes_the_output) {
    uint64_t seed = 3;
    for (int i = 0; i < 2000; i++) {
        struct test_case c = random_case(&seed), parsed;
        AUTO_FREE char *name = case_name(&c, NULL);
        assert_canonical(name, name);
        assert_succeeds(case_parse(name, &parsed));
        assert_string_equal(answer_hash(&c).hex, answer_hash(&parsed).hex);
    }
}

TEST(hashes_are_canonical_xxh128) {
    assert_string_equal(hash_bytes("abc", 3).hex, "06b05ab6733a618578af5f94892f3950");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_case_has_one_name),
        cmocka_unit_test(cases_outside_the_contract_are_refused),
        cmocka_unit_test(a_name_fixes_the_output),
        cmocka_unit_test(hashes_are_canonical_xxh128),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
