#include "unit.h"

#include <math.h>

#include "call/admission.h"
#include "call/case_name.h"
#include "call/confinement.h"
#include "call/specials.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/random.h"
#include "ops/registry.h"

/* It lasts for two more calls. */
static const struct contract *parsed(const char *words) {
    static struct contract contracts[3];
    static int turn;
    struct contract *contract = &contracts[turn++ % 3];
    *contract = (struct contract){0};
    assert_succeeds(contract_parse(words, contract));
    return contract;
}

static bool allows(const char *words, const char *name) {
    struct test_case c;
    assert_succeeds(case_parse(name, &c));
    return !contract_objections_to_case(parsed(words), &c);
}

TEST(words_come_back_in_one_spelling) {
    AUTO_FREE char *words = contract_words(parsed(" ULP=3,aligned  Flags,,ulp=1"), ~0U);
    assert_string_equal(words, "aligned=64 flags ulp=3");
    AUTO_FREE char *more = contract_words(
        parsed(
            "x=0..255 Rel=1e-6 domain=-2..1e6 domain=-1..inf multiple-of=4 multiple-of=6 max-n=1k"),
        ~0U);
    assert_string_equal(more, "max-n=1000 multiple-of=12 domain=-1..1000000 rel=1e-06 x=0..255");
    assert_null(contract_words(parsed("ulp=0"), ~0U));
}

TEST(cpu_features_have_many_spellings_and_imply_others) {
    const char *const spellings[][2] = {
        {"cpu=FMA+avx2+sse4_1", "cpu=avx2+fma"},
        {"cpu=avx512_vbmi2 cpu=avx512vl+avx2", "cpu=avx512vl+avx512vbmi2"},
        {"cpu=x86-64-v3", "cpu=avx2+fma+f16c+bmi+bmi2+lzcnt+movbe"},
        {"cpu=asimddp+asimdhp+neon", "cpu=fp16+dotprod"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        AUTO_FREE char *words = contract_words(parsed(spellings[i][0]), ~0U);
        assert_string_equal(words, spellings[i][1]);
    }
    assert_true(contract_is_looser(parsed("cpu=avx2"), parsed("cpu=sse4.1")));
    assert_false(contract_is_looser(parsed("cpu=sse4.1"), parsed("cpu=avx2")));
    assert_true(allows("cpu=sse2", "add/f32/n:9") != allows("cpu=neon", "add/f32/n:9"));
}

TEST(bad_words_are_named) {
    struct contract contract = {0};
    assert_fails_with(contract_parse("cpu=avx2+fmaa", &contract), "unknown CPU feature 'fmaa'");
    assert_fails_with(contract_parse("cpu=avx2+", &contract), "as in cpu=avx2+fma");
    assert_fails_with(contract_parse("cpu", &contract), "as in cpu=avx2+fma");
    assert_fails_with(contract_parse("aligned=24", &contract), "power of two");
    assert_fails_with(contract_parse("ulp=-1", &contract), "ulp takes a number");
    assert_fails_with(contract_parse("flags=1", &contract), "takes no value");
    assert_fails_with(contract_parse("scalar-bounds array-bounds", &contract), "nothing to check");
}

TEST(looser_means_any_new_concession) {
    assert_true(contract_is_looser(parsed("ulp=2"), parsed("ulp=1 flags")));
    assert_true(contract_is_looser(parsed("aligned=64"), parsed("aligned=32")));
    assert_true(contract_is_looser(parsed("flags"), parsed("order")));
    assert_true(contract_is_looser(parsed("domain=0..1"), parsed("domain=0..2")));
    assert_true(contract_is_looser(parsed("max-n=9"), parsed("max-n=10")));
    assert_true(contract_is_looser(parsed(""), parsed("ufunc")));
    assert_false(contract_is_looser(parsed("ufunc"), parsed("")));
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
    assert_true(allows("contiguous-output", "sqrt/f32/n:9/stride:-3"));
    assert_false(allows("contiguous-output", "sqrt/f32/n:9/out:2"));
    assert_true(allows("positive-strides", "add/f32/n:9/stride:2/out:3"));
    assert_false(allows("positive-strides", "add/f32/n:9/stride:1:-1"));
    assert_false(allows("min-n=10", "sqrt/f32/n:9"));
    assert_false(allows("min-n=2", "repeat/u8/n:9/count:3"));
    assert_false(allows("max-n=8", "sqrt/f32/n:9"));
    assert_false(allows("multiple-of=2", "sqrt/f32/n:9"));
    assert_true(allows("min-n=9 max-n=9 multiple-of=3", "sqrt/f32/n:9"));
}

TEST(confined_values_lie_in_the_range_and_others_stay) {
    const struct {
        const char *words;
        double low, high;
    } ranges[] = {{"domain=-0.1..0.3", -0.1, 0.3},
                  {"finite", -0x1.fffffffffffffp1023, 0x1.fffffffffffffp1023},
                  {"x=3..100", 3, 100},
                  {"no-nans", -INFINITY, INFINITY}};
    uint64_t seed = 1;
    for (size_t r = 0; r < COUNT_OF(ranges); r++)
        for (int id = DTYPE_f16; id <= (r == 2 ? DTYPE_u64 : DTYPE_f64); id++)
            for (int i = 0; i < 2000; i++) {
                const struct dtype *dtype = &dtypes[id];
                const struct specials *specials = specials_of(dtype);
                uint64_t before = (i < specials->count ? specials->values[i] : random_next(&seed)) &
                                  all_bits(dtype),
                         bits = before;
                double was = element_to_double(dtype, before);
                contract_confine(parsed(ranges[r].words), &(struct operand){"x", .dtype = dtype},
                                 (struct view){(char *)&bits, 0, 1, dtype});
                double value = element_to_double(dtype, bits);
                assert_true(value >= ranges[r].low && value <= ranges[r].high);
                assert_int_equal(bits == before, was >= ranges[r].low && was <= ranges[r].high);
            }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_come_back_in_one_spelling),
        cmocka_unit_test(bad_words_are_named),
        cmocka_unit_test(confined_values_lie_in_the_range_and_others_stay),
        cmocka_unit_test(cpu_features_have_many_spellings_and_imply_others),
        cmocka_unit_test(looser_means_any_new_concession),
        cmocka_unit_test(each_layout_word_rules_out_its_own_layouts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
