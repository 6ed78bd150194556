#include "codegen/expression.h"
#include "core/memory.h"
#include "unit.h"

static struct label name_of(const char *text) {
    AUTO_FREE struct expression *expression = expression_parse(text);
    struct label label;
    memcpy(label.text, expression->op.name, sizeof expression->name);
    return label;
}

static uint64_t bits_of_number(const char *text, const struct dtype *dtype) {
    AUTO_FREE struct expression *expression = expression_parse(text);
    uint64_t bits;
    assert_succeeds(number_bits(expression->nodes[expression->count - 2].number, dtype, &bits));
    return bits;
}

TEST(a_name_never_changes) {
    assert_string_equal(name_of("sum(x*y)").text, "expr_82a44599352a");
    assert_string_equal(name_of("clip(nan_to_num(x)*a+b,0,1)").text, "expr_11f173673bef");
}

TEST(a_name_follows_the_meaning) {
    assert_string_equal(name_of("x*(1+1)").text, name_of("np.multiply(x, 2)").text);
    assert_string_not_equal(name_of("x*2").text, name_of("x*2.0").text);
    assert_string_not_equal(name_of("x+nan").text, name_of("x+-nan").text);
    assert_string_not_equal(name_of("clip(x,a,b)").text, name_of("clip(x,max=b,min=a)").text);
}

TEST(numbers_round_once_to_the_dtype) {
    assert_int_equal(bits_of_number("x + (1 + 2**-11 + 2**-30)", DTYPE(f16)), 0x3c01);
    assert_int_equal(bits_of_number("x + 70000", DTYPE(f16)), 0x7c00);
    assert_int_equal(bits_of_number("x + -nan", DTYPE(f32)), 0xffc00000);
    assert_int_equal(bits_of_number("x + (2**53 + 2**29 + 1)", DTYPE(f32)), 0x5a000000);
    assert_int_equal(bits_of_number("x + (2**64 - 1)", DTYPE(u64)), UINT64_MAX);
    assert_int_equal(bits_of_number("x + -128", DTYPE(i8)), 0x80);
    assert_int_equal(bits_of_number("nan_to_num(x)", DTYPE(f16)), 0xfbff);
    assert_int_equal(bits_of_number("nan_to_num(x)", DTYPE(f64)), 0xffefffffffffffff);
}

TEST(integers_refuse_what_would_leave_the_dtype) {
    const char *cases[][2] = {{"x / y", "column 3: divide has no u8"},
                              {"x * 2.0", "column 5: 2.0 is a float"},
                              {"x + -1", "column 5: u8 cannot hold -1"},
                              {"nan_to_num(x)", "nan_to_num has no u8"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE struct expression *expression = expression_parse(cases[i][0]);
        assert_true(formula_has_dtype(&expression->op, DTYPE(f32)));
        assert_false(formula_has_dtype(&expression->op, DTYPE(u8)));
        assert_fails_with(expression_check_dtype(expression, DTYPE(u8)), cases[i][1]);
        assert_fails_with(expression_check_dtype(expression, DTYPE(c64)), "not c64");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_never_changes),
        cmocka_unit_test(a_name_follows_the_meaning),
        cmocka_unit_test(numbers_round_once_to_the_dtype),
        cmocka_unit_test(integers_refuse_what_would_leave_the_dtype),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
