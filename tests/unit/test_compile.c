/* Compiled kernels against the reference. KBENCH_TEST_EXPRESSIONS sets how many random
 * expressions each float dtype gets. */
#include "call/case_name.h"
#include "codegen/emit.h"
#include "codegen/lower.h"
#include "core/memory.h"
#include "core/random.h"
#include "core/text.h"
#include "engine/trial.h"
#include "load/generated.h"
#include "ops/built_in.h"
#include "temporary_cache.h"
#include "unit.h"

enum { BATCH = 25 };

static void write_term(char **text, uint64_t *seed, const struct dtype *dtype, int depth) {
    static const char *const leaves[] = {"x",   "y",    "z",    "x",    "y",   "1",
                                         "0",   "3",    "0.1",  "-0.0", "-1.", "1e30",
                                         "nan", "-nan", "-inf", "inf"};
    if (depth == 0 || random_below(seed, 8) == 0) {
        bool unusual = is_float(dtype) && random_below(seed, 3) == 0;
        append_text(text, "%s", leaves[random_below(seed, 8) + (unusual ? 8 : 0)]);
        return;
    }
    const struct formula *op = FORMULA(repeat);
    while (op == FORMULA(repeat) || op->reduction || op->kind == KIND_CONVERSION ||
           !formula_has_dtype(op, dtype) || (op->kind == KIND_UNARY && random_below(seed, 2)))
        op = &formulas[random_below(seed, FORMULA_COUNT)];
    for (int k = 0; k < op->inputs; k++) {
        bool fill = k > 0 && op->kind == KIND_NAN_TO_NUM;
        if (fill && random_below(seed, 4))
            continue;
        append_text(text, "%s%s%s", k ? ", " : op->name, fill ? op->input_names[k] : "",
                    fill ? "="
                    : k  ? ""
                         : "(");
        write_term(text, seed, dtype, k > 0 && op->inputs > 2 ? depth / 3 : depth - 1);
    }
    append_text(text, ")");
}

static const struct op *random_expression(uint64_t *seed, const struct dtype *dtype) {
    for (;;) {
        static const char *const outer[] = {"sum", "max", "min", "", "", "", "", ""};
        AUTO_FREE char *text = format_text("%s(", outer[random_below(seed, 8)]);
        write_term(&text, seed, dtype, 2 + (int)random_below(seed, 3));
        append_text(&text, ")");
        const struct family *family = register_expression(text);
        if (family && family->ops[dtype->id])
            return family->ops[dtype->id];
    }
}

static void shuffle_steps(struct test_case *c, uint64_t *seed) {
    static const int strides[] = {1, 1, 1, 1, 1, 1, 2, -1, 0, 0, 3, -17};
    for (int k = 0; k < c->op->inputs; k++)
        c->steps[k] = strides[random_below(seed, COUNT_OF(strides))] * c->op->dtype->size;
    if (c->op->elementwise)
        c->steps[c->op->inputs] = strides[random_below(seed, 8)] * c->op->dtype->size;
}

static void assert_agree(const struct test_case *c, kbench_kernel *function) {
    static struct stage stage;
    struct kernel kernel = {.op = c->op, .function.address = function};
    struct finding finding = {0};
    assert_succeeds(stage_set_case(&stage, c, c->n, &kernel.contract));
    if (!trial(&stage, &kernel, &finding))
        fail_msg("%s differs on %s", c->op->expression ?: "it", case_name(c, NULL));
}

static void check_expression(struct test_case tuned, kbench_kernel *kernel, uint64_t *seed) {
    static const enum data_kind kinds[] = {DATA_ORDINARY, DATA_SPECIAL, DATA_BITS, DATA_ZEROS};
    int out = tuned.op->inputs;
    for (int trial = 0; trial < 60; trial++) {
        struct test_case c = tuned;
        if (trial % 3 == 0)
            shuffle_steps(&c, seed);
        c.n = c.op->sizes[SIZE_LENGTH].least + (int64_t)random_below(seed, trial < 40 ? 70 : 9000);
        c.data = kinds[trial % 4];
        c.seed = (uint64_t)trial;
        int offset = (int)random_below(seed, 64);
        c.offsets[0] = c.offsets[out] =
            random_below(seed, 2) ? offset : offset & -c.op->dtype->size;
        if (random_below(seed, 2) && c.op->elementwise && c.steps[0] == c.steps[out])
            c.in_place = 0;
        assert_agree(&c, kernel);
    }
}

static void check_batch(const struct dtype *dtype, const struct variant *variant, size_t count,
                        uint64_t seed) {
    struct test_case cases[BATCH];
    struct recipe recipes[BATCH] = {0};
    struct compiled kernels[BATCH];
    for (size_t i = 0; i < count; i++) {
        cases[i] = case_default(random_expression(&seed, dtype), 0);
        shuffle_steps(&cases[i], &seed);
        recipes[i] = recipe_for(&cases[i], &(struct contract){0});
        recipes[i].unroll = 1 << random_below(&seed, 3);
        recipes[i].accumulation = (enum accumulation)random_below(&seed, 3);
        recipes[i].far = random_below(&seed, 2);
        recipes[i].streaming = recipe_can_stream(&recipes[i]) && random_below(&seed, 3) == 0;
    }
    assert_succeeds(compile_recipes(recipes, count, variant, kernels));
    for (size_t i = 0; i < count; i++) {
        check_expression(cases[i], kernels[i].call, &seed);
    }
}

/* The dispatched variant first, and then the others that run here in turn. */
static const struct variant *variant_for(uint64_t turn) {
    int count = (int)(variant_dispatched() - variant_at(0)) + 1;
    return variant_at(count - 1 - (int)(turn % (uint64_t)count));
}

TEST(random_float_expressions_match_the_reference) {
    const char *setting = getenv("KBENCH_TEST_EXPRESSIONS");
    int64_t count = 8;
    assert_succeeds(!setting || parse_integer(setting, &count));
    for (const struct dtype *dtype = DTYPE(f16); dtype <= DTYPE(f64); dtype++)
        for (int64_t done = 0; done < count; done += BATCH)
            check_batch(dtype, variant_for((uint64_t)done / BATCH),
                        (size_t)(count - done < BATCH ? count - done : BATCH),
                        (uint64_t)(done + dtype->id));
}

TEST(random_integer_expressions_match_the_reference) {
    bool all = getenv("KBENCH_TEST_EXPRESSIONS");
    for (const struct dtype *dtype = DTYPE(i8); dtype <= DTYPE(u64); dtype += all ? 1 : 6)
        check_batch(dtype, variant_for(dtype->id % 2), all ? BATCH : 6, dtype->id);
}

/* Its operands take 8 bytes an element, and no last cache is under 256 KiB. */
TEST(a_kernel_that_was_tuned_to_stream_does_so_only_in_long_calls) {
    struct test_case c = case_default(OP(negative, f32), 1000);
    struct recipe recipe = recipe_for(&c, &(struct contract){0});
    struct text_stream text;
    recipe.streaming = true;
    setenv("KBENCH_STRATEGY", "plain", 1);
    assert_succeeds(emit_kernel(text_open(&text), &recipe, "streaming"));
    setenv("KBENCH_STRATEGY", strategy_at(0)->name, 1);
    AUTO_FREE char *source = text_close(&text);
    const char *threshold = strstr(source, ".streaming_from = ");
    assert_non_null(threshold);
    assert_in_range(8 * strtoll(strchr(threshold, '=') + 1, NULL, 10), 1 << 18, INT32_MAX);
}

/* These clip before they round. A product may round to a zero of the other sign, so it does not. */
TEST(clipped_f16_arithmetic_matches_the_reference) {
    const char *texts[] = {"clip(x + y, 0, 1)", "clip(x - y, -0.0, -1)", "clip(0.5 - x, -inf, 0)",
                           "clip(x * y, 0, 1)", "clip(x + y, nan, 1)"};
    struct test_case cases[COUNT_OF(texts)];
    struct recipe recipes[COUNT_OF(texts)];
    struct compiled kernels[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        cases[i] = case_default(register_expression(texts[i])->ops[DTYPE_f16], 0);
        recipes[i] = recipe_for(&cases[i], &(struct contract){0});
    }
    assert_succeeds(compile_recipes(recipes, COUNT_OF(texts), variant_dispatched(), kernels));
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        check_expression(cases[i], kernels[i].call, &seed);
    }
}

TEST(repeats_match_the_reference_on_their_own_shape_and_others) {
    const struct counts counts[] = {{COUNTS_SHARED, 3, 3},
                                    {COUNTS_SHARED, 1, 1},
                                    {COUNTS_SHARED, 70, 70},
                                    {COUNTS_RANGE, 0, 7},
                                    {COUNTS_SHARED, 0, 0}};
    enum { COUNT = COUNT_OF(counts), KERNELS = 2 * COUNT };
    struct test_case cases[KERNELS];
    struct recipe recipes[KERNELS];
    struct compiled kernels[KERNELS];
    for (int i = 0; i < KERNELS; i++) {
        cases[i] = case_default(OP(repeat, u8), 0);
        cases[i].sizes[SIZE_CHUNK] = i < COUNT ? 2 : 6;
        cases[i].counts = counts[i % COUNT];
        cases[i].sizes[SIZE_OUTER] = 1 + i % 3;
        recipes[i] = recipe_for(&cases[i], &(struct contract){0});
    }
    assert_succeeds(compile_recipes(recipes, KERNELS, variant_dispatched(), kernels));
    for (int i = 0; i < KERNELS * KERNELS; i++)
        for (struct test_case c = cases[i % KERNELS]; c.n < 3000; c.n += 1 + c.n / 4)
            assert_agree(&c, kernels[i / KERNELS].call);
}

int main(void) {
    setenv("KBENCH_STRATEGY", strategy_at(0)->name, 1); /* so that short calls use every trick */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_float_expressions_match_the_reference),
        cmocka_unit_test(random_integer_expressions_match_the_reference),
        cmocka_unit_test(a_kernel_that_was_tuned_to_stream_does_so_only_in_long_calls),
        cmocka_unit_test(clipped_f16_arithmetic_matches_the_reference),
        cmocka_unit_test(repeats_match_the_reference_on_their_own_shape_and_others),
    };
    return cmocka_run_group_tests(tests, make_cache, remove_cache);
}
