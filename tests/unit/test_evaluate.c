#include "codegen/interpret.h"
#include "codegen/lower.h"
#include "core/memory.h"
#include "harness/operands.h"
#include "reference/reference.h"
#include "unit.h"

/* The first element of the result. An input is an array of n, or a scalar if its step is 0. */
static uint64_t evaluate(const char *text, const struct dtype *dtype, ptrdiff_t n, void *x, void *y,
                         const ptrdiff_t *steps) {
    AUTO_FREE struct expression *expression = expression_parse(text);
    struct program program = lower_expression(expression, dtype, NULL);
    uint64_t out = 0;
    char *args[] = {x, y ? y : &out, (char *)&out};
    interpret_expression(args, &n, steps, &program);
    ir_free(&program);
    return out;
}

TEST(each_step_rounds_and_nothing_fuses) {
    uint16_t half = 0x6800; /* 2048, to which 1 adds nothing */
    assert_int_equal(evaluate("x + 1 + 1", DTYPE(f16), 1, &half, NULL, (ptrdiff_t[]){2, 2}),
                     0x6800);
    float single = 1 + 0x1p-12F;
    assert_int_equal(
        evaluate("x*x - (1 + 2**-11)", DTYPE(f32), 1, &single, NULL, (ptrdiff_t[]){4, 4}), 0);
}

TEST(clip_knows_when_computed_bounds_are_scalars) {
    float x = -0.0F, low = 0;
    assert_int_equal(evaluate("clip(x, 2*a, 1)", DTYPE(f32), 1, &x, &low, (ptrdiff_t[]){4, 0, 4}),
                     0x80000000);
    assert_int_equal(evaluate("clip(x, 2*a, 1)", DTYPE(f32), 1, &x, &low, (ptrdiff_t[]){4, 4, 4}),
                     0);
}

TEST(a_sum_gives_its_first_nan_even_after_making_one) {
    uint32_t x[5000] = {0x7f800000, 0xff800000};
    const ptrdiff_t steps[] = {4, 0};
    assert_int_equal(evaluate("sum(x)", DTYPE(f32), 5000, x, NULL, steps), 0xffc00000);
    x[3000] = 0x7f800123, x[4999] = 0x7fc00456;
    assert_int_equal(evaluate("sum(x)", DTYPE(f32), 5000, x, NULL, steps), 0x7fc00123);
}

static void assert_same_as_reference(const struct test_case *c) {
    AUTO_FREE struct expression *expression = expression_of(c->op);
    struct program program = lower_expression(expression, c->dtype, NULL);
    struct operands operands;
    assert_succeeds(operands_create(&operands, c));
    operands_call(&operands, (struct kernel){.call = interpret_expression, .data = &program});
    struct hash actual = view_hash(operands_output(&operands));
    operands_call(&operands, (struct kernel){.call = reference_kernel(c->op, c->dtype)});
    if (!hashes_equal(actual, view_hash(operands_output(&operands))))
        fail_msg("%s %s differs at n = %d", c->op->name, c->dtype->name, (int)c->n);
    operands_free(&operands);
    ir_free(&program);
}

TEST(every_op_alone_is_its_reference_across_blocks) {
    const int64_t lengths[] = {0, 1, 1024, 1025, 5003};
    const enum data_kind kinds[] = {DATA_ORDINARY, DATA_SPECIAL, DATA_ZEROS};
    for (const struct formula *op = FORMULA(repeat) + 1; op < ops + FORMULA_COUNT; op++)
        for (const struct dtype *dtype = DTYPE(f16); dtype <= DTYPE(u64); dtype++)
            for (size_t i = 0; i < 15 && formula_has_dtype(op, dtype); i++) {
                struct test_case c = case_default(op, dtype, lengths[i % 5]);
                c.data = kinds[i / 5];
                c.steps[0] *= i % 2 ? -3 : 1;
                assert_same_as_reference(&c);
            }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_rounds_and_nothing_fuses),
        cmocka_unit_test(clip_knows_when_computed_bounds_are_scalars),
        cmocka_unit_test(a_sum_gives_its_first_nan_even_after_making_one),
        cmocka_unit_test(every_op_alone_is_its_reference_across_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
