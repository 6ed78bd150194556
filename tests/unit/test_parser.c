#include "codegen/expression.h"
#include "core/memory.h"
#include "core/random.h"
#include "core/text.h"
#include "unit.h"

static void assert_means(const char *text, const char *meaning) {
    AUTO_FREE struct expression *expression = expression_parse(text);
    assert_succeeds(expression);
    AUTO_FREE char *spelt = expression_spell(expression);
    assert_string_equal(spelt, meaning);
}

static void assert_refused(const char *text, int column, const char *words) {
    assert_fails_with(expression_parse(text), words);
    AUTO_FREE char *caret = format_text("\n  %s\n  %*s", text, column, "^");
    assert_string_equal(strchr(last_failure(), '\n'), caret);
}

static char *repeated(const char *before, int times, const char *middle, const char *after) {
    char *text = NULL;
    for (int i = 0; i < 2 * times + 1; i++)
        append_text(&text, "%s", i < times ? before : i == times ? middle : after);
    return text;
}

TEST(precedence_is_pythons) {
    assert_means("a + b*c", "add(a, multiply(b, c))");
    assert_means("a - b - c", "subtract(subtract(a, b), c)");
    assert_means("a / b * c", "multiply(divide(a, b), c)");
    assert_means("-a * +b", "multiply(negative(a), b)");
    assert_means("-x**2", "negative(square(x))");
    assert_means("x**-1 + x**0.5", "add(reciprocal(x), sqrt(x))");
    assert_means("x * 2 * 3", "multiply(multiply(x, 2), 3)");
    assert_means("2 * 3 * x", "multiply(6, x)");
}

TEST(numpy_spellings_work) {
    assert_means("np.sum(numpy.absolute(x))", "sum(abs(x))");
    assert_means("\xef\xbb\xbf\tSQRT( x ,)\r\n", "sqrt(x)");
    assert_means("e + np.e + np.pi", "add(add(e, 2.718281828459045), 3.141592653589793)");
    assert_means("x + 1_000 + 0x1e+1", "add(add(add(x, 1000), 30), 1)");
    assert_means("x + .5e+1 + 2.", "add(add(x, 5.0), 2.0)");
}

TEST(clip_and_nan_to_num_take_keywords_and_none) {
    assert_means("clip(x, a_max=1, a_min=0)", "clip(x, 0, 1)");
    assert_means("clip(x, 0, None)", "maximum(x, 0)");
    assert_means("clip(x, max=y)", "minimum(x, y)");
    assert_means("clip(x*x, None, None)", "multiply(x, x)");
    assert_means("nan_to_num(x)", "nan_to_num(x, nan=0, posinf=None, neginf=None)");
    assert_means("nan_to_num(x, neginf=-1, nan=y)", "nan_to_num(x, nan=y, posinf=None, neginf=-1)");
}

TEST(numbers_alone_are_computed_as_python_would) {
    assert_means("x + -0", "add(x, 0)");
    assert_means("x + -0.0", "add(x, -0.0)");
    assert_means("x + 0/-1", "add(x, -0.0)");
    assert_means("x + (0.1 + 0.2)", "add(x, 0.30000000000000004)");
    assert_means("x + (2**53 + 1 - 2**53)", "add(x, 1)");
    assert_means("x + (2**53 + 1) / 3", "add(x, 3002399751580331.0)");
    assert_means("x + -(2**64 - 1)", "add(x, -18446744073709551615)");
    assert_means("x + 2**-2**2", "add(x, 0.0625)");
    assert_means("x + (-1)**1001", "add(x, -1)");
    assert_means("x + sqrt(2) + abs(-3)", "add(add(x, 1.4142135623730951), 3)");
    assert_means("x + (inf - inf) + 1e999", "add(add(x, -nan), inf)");
}

TEST(inputs_come_in_order_and_common_parts_once) {
    AUTO_FREE struct expression *expression = expression_parse("(y + x) * (y + x)");
    assert_int_equal(expression->op.inputs, 2);
    assert_string_equal(expression->op.input_names[0], "y");
    assert_int_equal(expression->count, 4);
}

TEST(a_caret_marks_the_cause) {
    assert_refused("", 1, "the expression ends");
    assert_refused("x + * y", 5, "not '*'");
    assert_refused("x y", 3, "not 'y'");
    assert_refused("(x + y", 7, "expected ')'");
    assert_refused("x // 2", 4, "not '/'");
    assert_refused("x \xc3\x97 y", 3, "outside ASCII");
    assert_refused("1 + sqr(x)", 5, "did you mean 'sqrt'");
    assert_refused("1 + sum(x)", 5, "outermost");
    assert_refused("max(x, 0)", 8, "maximum compares two");
    assert_refused("sum(x, axis=0)", 8, "no axis=");
    assert_refused("round(x, 2)", 10, "takes 1 argument");
    assert_refused("maximum(x)", 10, "another argument");
    assert_refused("nan_to_num(x, 0)", 15, "nan=");
    assert_refused("clip(x, 0, min=1)", 12, "twice");
    assert_refused("repeat(x, 3)", 1, "repeat");
    assert_refused("x + None", 5, "None");
    assert_refused("x * True", 5, "booleans");
    assert_refused("x + np.tau", 8, "tau");
    assert_refused("x + 1/0", 6, "division by zero");
    assert_refused("x + (-8)**0.5", 9, "finite real");
    assert_refused("x + 10**40", 7, "2**100");
    assert_refused("x ** 3", 3, "**2");
    assert_refused("x + 010", 5, "start with 0");
    assert_refused("x + 2j", 5, "not a number");
    assert_refused("1 + 2", 1, "named input");
}

TEST(limits_hold_exactly) {
    for (int over = 0; over < 2; over++) {
        char *texts[] = {repeated("(", MAX_EXPRESSION_DEPTH + over, "x", ")"),
                         repeated("", MAX_NODES - 1 + over, "x", "+x"),
                         repeated("", MAX_EXPRESSION_LENGTH - 1 + over, "x", " "),
                         repeated("", MAX_NAME_LENGTH - 1 + over, "x", "x"),
                         copy_text(over ? "a+b+c+d+e+f+g+h+i" : "a+b+c+d+e+f+g+h")};
        for (size_t i = 0; i < sizeof texts / sizeof(char *); i++) {
            AUTO_FREE struct expression *expression = expression_parse(texts[i]);
            assert_int_equal(expression == NULL, over);
            free(texts[i]);
        }
    }
}

TEST(what_parses_means_the_same_when_spelt_out) {
    static const char *const words[] = {"x", "y",    "2",     "0.1",  "nan", "None", "+",
                                        "-", "*",    "/",     "**",   "(",   ")",    ")",
                                        ",", "abs(", "clip(", "sum(", " ",   "max="};
    uint64_t seed = 1;
    int parsed = 0;
    for (int i = 0; i < 20000; i++) {
        AUTO_FREE char *text = copy_text("");
        for (uint64_t left = random_below(&seed, 8); left > 0; left--)
            append_text(&text, "%s", words[random_below(&seed, sizeof words / sizeof(char *))]);
        AUTO_FREE struct expression *expression = expression_parse(text);
        if (!expression)
            continue;
        AUTO_FREE char *spelt = expression_spell(expression);
        assert_means(spelt, spelt);
        parsed++;
    }
    assert_true(parsed > 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(precedence_is_pythons),
        cmocka_unit_test(numpy_spellings_work),
        cmocka_unit_test(clip_and_nan_to_num_take_keywords_and_none),
        cmocka_unit_test(numbers_alone_are_computed_as_python_would),
        cmocka_unit_test(inputs_come_in_order_and_common_parts_once),
        cmocka_unit_test(a_caret_marks_the_cause),
        cmocka_unit_test(limits_hold_exactly),
        cmocka_unit_test(what_parses_means_the_same_when_spelt_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
