#include "codegen/evaluate.h"
#include <math.h>

#include "core/memory.h"
#include "core/random.h"
#include "reference/reference.h"
#include "unit.h"

/* The first element of the result. An input is an array of n, or a scalar if its step is 0. */
static uint64_t evaluate(const char *text, const struct dtype *dtype, ptrdiff_t n, void *x, void *y,
                         const ptrdiff_t *steps) {
    AUTO_FREE struct expression *expression = expression_parse(text);
    AUTO_FREE void *data = expression_reference_data(expression, dtype);
    uint64_t out = 0;
    char *args[] = {x, y ? y : &out, (char *)&out};
    evaluate_expression(args, &n, steps, data);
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

TEST(fills_may_be_arrays) {
    float x[] = {NAN, NAN, 4}, fills[] = {1, 2, 100};
    assert_int_equal(
        evaluate("sum(nan_to_num(x, nan=y))", DTYPE(f32), 3, x, fills, (ptrdiff_t[]){4, 4, 0}),
        load_bits(&(float){7}, 4));
}

enum { LONGEST = 5003, STRIDE = 3 };

/* Moderate values round at every step of a sum; any bits bring NaNs and infinities too. */
static void fill(char *at, const struct dtype *dtype, bool moderate, uint64_t *seed) {
    for (int i = 0; i < LONGEST * STRIDE; i++) {
        uint64_t bits = random_below(seed, UINT64_MAX);
        store_bits(at + i * dtype->size, dtype->size,
                   moderate ? bits & ~(sign_bit(dtype) >> 1) : bits);
    }
}

static void assert_same_as_reference(const struct formula *op, const struct dtype *dtype,
                                     ptrdiff_t n, bool moderate, uint64_t seed) {
    static char inputs[MAX_ARITY][8 * LONGEST * STRIDE], outputs[2][8 * LONGEST];
    AUTO_FREE struct expression *expression = expression_of(op);
    AUTO_FREE void *data = expression_reference_data(expression, dtype);
    char *args[MAX_ARITY + 1];
    ptrdiff_t steps[MAX_ARITY + 1];
    for (int k = 0; k < op->inputs; k++) {
        fill(inputs[k], dtype, moderate, &seed);
        bool backwards = n % 2, scalar = k > 0 && op->kind == KIND_NAN_TO_NUM;
        steps[k] = scalar ? 0 : (backwards ? -STRIDE : 1) * dtype->size;
        args[k] = inputs[k] + (backwards ? (LONGEST - 1) * STRIDE * dtype->size : 0);
    }
    memset(outputs, 0, sizeof outputs);
    steps[op->inputs] = op->reduction ? 0 : dtype->size;
    args[op->inputs] = outputs[0];
    evaluate_expression(args, &n, steps, data);
    args[op->inputs] = outputs[1];
    reference_kernel(op, dtype)(args, &n, steps, NULL);
    if (memcmp(outputs[0], outputs[1], sizeof *outputs) != 0)
        fail_msg("%s %s differs at n = %td", op->name, dtype->name, n);
}

TEST(every_op_alone_is_its_reference_across_blocks) {
    const ptrdiff_t lengths[] = {0, 1, 512, 513, 2000, LONGEST};
    for (const struct formula *op = FORMULA(repeat) + 1; op < FORMULA(to_f16); op++)
        for (const struct dtype *dtype = DTYPE(f16); dtype <= DTYPE(u64); dtype++)
            for (size_t i = 0; i < 2 * COUNT_OF(lengths) && formula_has_dtype(op, dtype); i++)
                assert_same_as_reference(op, dtype, lengths[i / 2], i % 2, i);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_rounds_and_nothing_fuses),
        cmocka_unit_test(clip_knows_when_computed_bounds_are_scalars),
        cmocka_unit_test(a_sum_gives_its_first_nan_even_after_making_one),
        cmocka_unit_test(fills_may_be_arrays),
        cmocka_unit_test(every_op_alone_is_its_reference_across_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
