#include "codegen/lower.h"
#include "codegen/passes.h"
#include "core/memory.h"
#include "core/text.h"
#include "engine/trial.h"
#include "ir_interpreter.h"
#include "ops/registry.h"
#include "unit.h"

static void assert_prints(struct program *program, const char *expected) {
    struct text_stream text;
    ir_print(text_open(&text), program);
    AUTO_FREE char *printed = text_close(&text);
    assert_string_equal(printed, expected);
    ir_free(program);
}

TEST(scalars_leave_the_loop) {
    AUTO_FREE struct expression *expression = expression_parse("max(x * (a + 1))");
    struct program program = lower_expression(expression, DTYPE(i8), (ptrdiff_t[]){-2, 0, 0});
    assert_prints(&program, "vectors of i8; steps: x -2, a 0, out 0\n"
                            "r1 = dims[0]\n"
                            "r2 = a[0]\n"
                            "r3 = 1\n"
                            "r4 = add(r2, r3)\n"
                            "r5 = accumulator of max, identity -128\n"
                            "for r6 < r1:\n"
                            "    r7 = x[r6]\n"
                            "    r8 = multiply(r7, r4)\n"
                            "    r9 = max(r8)\n"
                            "    r5 = max(r5, r9)\n"
                            "out[0] = r5\n");
}

TEST(a_small_repeat_becomes_straight_line_code) {
    struct program program = lower_repeat(4, 2);
    assert_succeeds(run_passes(&program, 1, IN_TURN));
    assert_prints(&program, "vectors of u32; steps: src 4, counts 0, out 4\n"
                            "r1 = dims[0]\n"
                            "for r2 < r1:\n"
                            "    r3 = src[r2]\n"
                            "    r4 = spread(r3, 2)[0]\n"
                            "    out[2 * r2] = r4\n"
                            "    r5 = spread(r3, 2)[1]\n"
                            "    out[2 * r2 + 1] = r5\n");
}

static void assert_repeats(struct program program, struct stage *stage, int unroll) {
    struct invocation call;
    trial_prepare_outputs(stage);
    stage_prepare_call(stage, &(struct kernel){0}, &call);
    assert_succeeds(run_passes(&program, unroll, IN_TURN));
    const ptrdiff_t steps[] = {program.steps[0], call.steps[1], program.steps[2]};
    /* Unless it is one lane, each row is one vector. */
    ir_interpret(&program, call.args, call.dims, steps, program.one_lane ? 1 : call.dims[1]);
    assert_true(view_matches(stage->placed[2], stage->solution.answers[2]));
    ir_free(&program);
}

TEST(repeat_matches_the_reference_however_it_is_specialised) {
    const int64_t counts[] = {NOT_FIXED, 0, 1, 3, 17, 64, 65};
    for (int64_t chunk = 1; chunk <= 24; chunk++)
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            struct test_case c = case_default(OP(repeat, u8), 1000 * chunk);
            c.sizes[SIZE_OUTER] = 5;
            c.sizes[SIZE_CHUNK] = chunk;
            c.counts = i ? (struct counts){COUNTS_SHARED, counts[i], counts[i]}
                         : (struct counts){COUNTS_RANGE, 0, 9};
            static struct stage stage;
            assert_succeeds(stage_set_case(&stage, &c, c.n, &(struct contract){0}));
            assert_repeats(lower_repeat(chunk, counts[i]), &stage, 1 << chunk % 5);
            assert_repeats(lower_repeat(NOT_FIXED, NOT_FIXED), &stage, 1 << chunk % 5);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_leave_the_loop),
        cmocka_unit_test(a_small_repeat_becomes_straight_line_code),
        cmocka_unit_test(repeat_matches_the_reference_however_it_is_specialised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
