#include "unit.h"

#include "core/memory.h"
#include "harness/case_name.h"
#include "harness/contract.h"

static struct contract parsed(const char *words) {
    struct contract contract = {0};
    assert_succeeds(contract_parse(words, &contract));
    return contract;
}

static bool allows(const char *words, const char *name) {
    struct test_case c;
    assert_succeeds(case_parse(name, NULL, &c));
    return contract_allows_case(parsed(words), &c);
}

TEST(words_come_back_in_one_spelling) {
    AUTO_FREE char *words = contract_words(parsed(" ULP=3,aligned  Flags,,ulp=1"));
    assert_string_equal(words, "aligned=64 flags ulp=3");
    assert_null(contract_words(parsed("ulp=0")));
}

TEST(bad_words_are_named) {
    struct contract contract = {0};
    assert_fails_with(contract_parse("aligned=24", &contract), "power of two");
    assert_fails_with(contract_parse("ulp=-1", &contract), "ulp takes a number");
    assert_fails_with(contract_parse("flags=1", &contract), "takes no value");
    assert_fails_with(contract_parse("scalar-bounds array-bounds", &contract), "nothing to check");
}

TEST(looser_means_any_new_concession) {
    assert_true(contract_is_looser(parsed("ulp=2"), parsed("ulp=1 flags")));
    assert_true(contract_is_looser(parsed("aligned=64"), parsed("aligned=32")));
    assert_true(contract_is_looser(parsed("flags"), parsed("order")));
    assert_false(contract_is_looser(parsed("flags"), parsed("flags order")));
}

TEST(each_layout_word_rules_out_its_own_layouts) {
    assert_false(allows("contiguous", "add/f32/n:9/stride:1:0"));
    assert_false(allows("contiguous", "sqrt/f32/n:9/out:-1"));
    assert_true(allows("contiguous", "sqrt/f32/n:9/offset:1"));
    assert_true(allows("contiguous", "nan_to_num/c64/n:9"));
    assert_true(allows("contiguous", "sum/f32/n:9"));
    assert_true(allows("contiguous scalar-bounds", "clip/f32/n:9"));
    assert_false(allows("scalar-bounds", "clip/f32/n:9/stride:1:0:1"));
    assert_false(allows("array-bounds", "clip/f32/n:9"));
    assert_false(allows("item-aligned", "sqrt/f32/n:9/stride:6B"));
    assert_true(allows("item-aligned", "sqrt/f32/n:9/stride:-3/offset:4"));
    assert_false(allows("item-aligned", "repeat/f32/n:9/count:3/offset:2"));
    assert_false(allows("aligned=32", "sqrt/f32/n:9/offset:16"));
    assert_true(allows("aligned=32", "sqrt/f32/n:9/offset:32"));
    assert_false(allows("not-in-place", "sqrt/f32/n:9/inplace:x"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_come_back_in_one_spelling), cmocka_unit_test(bad_words_are_named),
        cmocka_unit_test(looser_means_any_new_concession),
        cmocka_unit_test(each_layout_word_rules_out_its_own_layouts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
