/* The quick ways to a math function's value must agree with MPFR alone. */
#include "unit.h"

#include <math.h>

#include "arch/machine.h"
#include "call/math_inputs.h"
#include "core/number.h"
#include "judge/accuracy.h"
#include "ops/registry.h"
#include "reference/math_functions.h"

enum { SAMPLE = 40 * ARGUMENT_RUN, STEP = 7 };

static uint64_t bits_of(const struct op *op, double value) {
    uint64_t bits = 0;
    element_from_double(value, op->dtype, &bits);
    return bits;
}

static uint64_t reference(const struct op *op, uint64_t a, uint64_t b) {
    uint64_t values[3] = {a, b, 0};
    int out = op->output;
    char *args[3] = {(char *)&values[0], (char *)&values[1]};
    args[out] = (char *)&values[2];
    math_reference(args, (ptrdiff_t[]){1}, (ptrdiff_t[]){0, 0, 0}, op->reference.data);
    return values[2];
}

static double result(const struct op *op, double a, double b) {
    return element_to_double(op->dtype, reference(op, bits_of(op, a), bits_of(op, b)));
}

static void check_inputs(const struct op *op, const uint64_t *inputs) {
    struct exact_value estimate = exact_estimate(op->math, inputs);
    uint64_t quick = reference(op, inputs[0], inputs[1]);
    struct exact_value settled = exact_settle(op->math, inputs);
    uint64_t rounded = exact_round(op->dtype, settled);
    double doubt, no_doubt;
    bool agree =
        bits_are_nan(op->dtype, rounded) ? bits_are_nan(op->dtype, quick) : quick == rounded;
    if (bits_are_finite(op->dtype, rounded)) {
        double rough = exact_distance(op->dtype, estimate, rounded ^ 1, &doubt);
        double fine = exact_distance(op->dtype, settled, rounded ^ 1, &no_doubt);
        agree &= fabs(rough - fine) <= doubt + 0x1p-40 && no_doubt == 0 &&
                 exact_distance(op->dtype, settled, rounded, &no_doubt) <= 0.5;
    }
    if (!agree)
        fail_msg("%s/%s at %a, %a", op->name, op->dtype->name,
                 element_to_double(op->dtype, inputs[0]), element_to_double(op->dtype, inputs[1]));
}

TEST(estimates_lie_within_their_doubt_and_round_as_mpfr_does) {
    const enum pattern patterns[] = {PATTERN_NEIGHBOURS, PATTERN_CROSS};
    int count = this_machine()->emulated ? SAMPLE / 8 : SAMPLE, ops = 0;
    for (const struct math_function *function = math_functions; function->name; function++)
        EACH_OP (op, family_find(function->name)) {
            for (int p = 0; p < 2; p++) {
                static char values[2][SAMPLE * 8];
                int size = op->dtype->size;
                EACH_INPUT (i, op)
                    pattern_fill(&(struct series){op, op->dtype, patterns[p], 1, i, 0}, 0, count,
                                 values[i]);
                for (int k = 0; k < count; k += p && op->inputs == 2 ? 1 : STEP)
                    check_inputs(op,
                                 (uint64_t[]){load_bits(values[0] + k * size, size),
                                              load_bits(values[op->inputs - 1] + k * size, size)});
            }
            ops++;
        }
    assert_true(ops >= 28 * 3);
}

TEST(known_answers) {
    assert_true(result(OP(sinh, f32), 89, 0) == 2.2448064e38F);
    assert_true(result(OP(sinh, f32), 89.5, 0) == INFINITY);
    assert_true(result(OP(tanh, f64), 0.8, 0) == 0.664036770267849);
    assert_true(result(OP(power, f32), -3, 3) == -27);
    assert_true(result(OP(pow, f64), -INFINITY, -0x1p63) == 0);
    assert_true(result(OP(rsqrt, f16), -0.0, 0) == -INFINITY);
    assert_true(result(OP(sigmoid, f64), -745, 0) == 0x1p-1074);
    assert_true(result(OP(arctan2, f64), 0, -1) == M_PI);
    assert_true(result(OP(cos, f64), 0x1.6ac5b262ca1ffp+849, 0) == -0x1.14ae72e6ba22fp-61);
}

TEST(exact_ties_go_to_even) {
    assert_true(result(OP(exp2, f32), -150, 0) == 0);
    assert_true(result(OP(pow, f32), 4097, 2) == 16785408); /* 16785409 */
    assert_true(result(OP(pow, f16), 15, 3) == 3376);       /* 3375 */
    assert_true(result(OP(pow, f64), 0x1p27 - 1, 2) == 0x1p54 - 0x1p28);
}

TEST(nans_are_the_same_everywhere) {
    assert_int_equal(reference(OP(log, f32), 0xbf800000, 0), 0xffc00000);
    assert_int_equal(reference(OP(log, f16), 0x7c01, 0), 0x7e01);
    assert_int_equal(reference(OP(pow, f32), 0x7f800001, 0), 0x3f800000);
}

static double ulps_off(const struct op *op, double input, double output, double tolerance) {
    double errors[MEASURES];
    measure_from_exact_value(op->math, (uint64_t[]){bits_of(op, input), 0}, bits_of(op, output),
                             &(struct contract){WORD_ULP, .ulps = tolerance}, NULL, errors);
    return errors[MEASURE_ULP];
}

/* No double can tell sin(1e-30) from 1e-30, or cos(1e-30) from 1. */
TEST(an_error_at_the_tolerance_falls_on_its_true_side) {
    assert_true(ulps_off(OP(sin, f32), 0x1.8p-100, 0x1.800002p-100, 1) > 1);
    assert_true(ulps_off(OP(sin, f32), 0x1.8p-100, 0x1.7ffffep-100, 1) < 1);
    assert_true(ulps_off(OP(tan, f64), 0x1.8p-100, 0x1.7ffffffffffffp-100, 1) > 1);
    assert_true(ulps_off(OP(cos, f32), 0x1p-100, 0x1.000002p0, 1.5) > 2);
    assert_true(ulps_off(OP(exp, f32), 0x1p-100, 0x1.000002p0, 1.5) < 1.001);
}

/* Each run of floats crosses from one result to another, or into NaNs or the other sign. */
TEST(a_run_of_floats_gets_the_results_of_each_alone) {
    enum { RUN = 2048 };
    const uint32_t middles[] = {0,          0x33800000, 0x3f800000, 0x3fc90fdb,
                                0x42b17218, 0x7f800000, 0x80000000, 0xc2cff1b5};
    for (const struct math_function *function = math_functions; function->name; function++)
        EACH_OP (op, family_find(function->name))
            for (size_t m = 0; op->dtype == DTYPE(f32) && op->inputs == 1 && m < 8; m++) {
                uint32_t inputs[RUN], outputs[RUN];
                for (uint32_t i = 0; i < RUN; i++)
                    inputs[i] = middles[m] + i - 700;
                inputs[RUN - 9] = 0x3e000000;
                math_reference((char *[]){(char *)inputs, (char *)outputs}, (ptrdiff_t[]){RUN},
                               (ptrdiff_t[]){4, 4}, op->reference.data);
                for (int i = RUN - 2; i >= 0; i -= STEP)
                    assert_int_equal(outputs[i], reference(op, inputs[i], 0));
            }
}

TEST(an_error_never_reads_as_within_a_tolerance_that_it_breaks) {
    assert_string_equal(error_label(0.501637).text, "0.5016");
    assert_string_equal(error_label(1).text, "1");
    assert_string_equal(error_label(3.5000001).text, "just over 3.5");
    assert_string_equal(error_label(INFINITY).text, "infinite");
}

TEST(a_needed_tolerance_is_rounded_up) {
    assert_true(tolerance_for(0.50164) == 0.502);
    assert_true(tolerance_for(2) == 2);
    assert_true(tolerance_for(9.991e-8) == 1e-7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_lie_within_their_doubt_and_round_as_mpfr_does),
        cmocka_unit_test(known_answers),
        cmocka_unit_test(exact_ties_go_to_even),
        cmocka_unit_test(nans_are_the_same_everywhere),
        cmocka_unit_test(an_error_at_the_tolerance_falls_on_its_true_side),
        cmocka_unit_test(a_run_of_floats_gets_the_results_of_each_alone),
        cmocka_unit_test(an_error_never_reads_as_within_a_tolerance_that_it_breaks),
        cmocka_unit_test(a_needed_tolerance_is_rounded_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
