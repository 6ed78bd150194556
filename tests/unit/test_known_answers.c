/* Answers taken from NumPy, as literals, on the reference and every variant that runs here. */
#include "unit.h"

#include "core/memory.h"
#include "load/impl.h"
#include "ops/registry.h"

/* Long enough to fill several vectors and leave a tail. */
enum { LENGTH = 261 };

struct answer {
    const struct formula *op;
    const struct dtype *dtype;
    uint64_t inputs[4];
    uint64_t expected;
    bool array_bounds;
};

#define ANSWER(op, dtype, expected, ...)                                                           \
    { FORMULA(op), DTYPE(dtype), {__VA_ARGS__}, expected, false }

static const struct answer answers[] = {
    ANSWER(sqrt, f32, 0x3fb504f3, 0x40000000),
    ANSWER(sqrt, f32, 0x1a3504f3, 0x00000001),
    ANSWER(sqrt, f32, 0x7f800000, 0x7f800000),
    ANSWER(sqrt, f32, 0xffc00000, 0xbf800000),
    ANSWER(sqrt, f32, 0x80000000, 0x80000000),
    ANSWER(negative, f32, 0xff800033, 0x7f800033),
    ANSWER(negative, f64, 0x8000000000000000, 0),
    ANSWER(rint, f64, 0x4000000000000000, 0x4004000000000000), /* 2.5 gives 2 */
    ANSWER(rint, f64, 0x8000000000000000, 0xbfe0000000000000), /* -0.5 gives -0 */
    ANSWER(rint, f64, 0x4330000000000001, 0x4330000000000001),
    ANSWER(ceil, f16, 0x8000, 0xb800),
    ANSWER(ceil, f32, 0x80000000, 0xbf000000),
    ANSWER(ceil, f64, 0x8000000000000000, 0xbfe0000000000000),
    ANSWER(rad2deg, f32, 0x42652ee0, 0x3f800000),
    ANSWER(rad2deg, f64, 0x404ca5dc1a63c1f8, 0x3ff0000000000000),
    ANSWER(deg2rad, f16, 0x44b6, 0x5c38),
    ANSWER(deg2rad, f32, 0x3c8efa35, 0x3f800000),
    ANSWER(deg2rad, f64, 0x3f91df46a2529d39, 0x3ff0000000000000),
    ANSWER(square, f16, 0x0001, 0x09a9),
    ANSWER(square, f16, 0x0000, 0x09a8),
    ANSWER(nan_to_num, f16, 0x0000, 0x7e00, 0, 0x7bff, 0xfbff),
    ANSWER(nan_to_num, f16, 0x7bff, 0x7c00, 0, 0x7bff, 0xfbff),
    ANSWER(nan_to_num, f16, 0xfbff, 0xfc00, 0, 0x7bff, 0xfbff),
    ANSWER(nan_to_num, f16, 0x3e00, 0x3e00, 0, 0x7bff, 0xfbff),
    /* With nan=inf and posinf=7, the infinity that replaces a NaN is not replaced in turn. */
    ANSWER(nan_to_num, f32, 0x7f800000, 0x7fc00000, 0x7f800000, 0x40e00000, 0xff7fffff),
    ANSWER(nan_to_num, f32, 0x40e00000, 0x7f800000, 0x7f800000, 0x40e00000, 0xff7fffff),
    ANSWER(maximum, f16, 0x8000, 0x8000, 0),
    ANSWER(maximum, f32, 0, 0x80000000, 0),
    ANSWER(maximum, u32, 0xfffffffb, 0xfffffffb, 3),
    ANSWER(clip, f32, 0x7fc00000, 0x7fc00000, 0xbf800000, 0x3f800000),
    ANSWER(clip, f32, 0x3f800000, 0x41200000, 0xbf800000, 0x3f800000),
    ANSWER(clip, f32, 0x40000000, 0, 0x40800000, 0x40000000),
    ANSWER(clip, i32, 2, 0, 4, 2),
    ANSWER(clip, f32, 0x80000000, 0x80000000, 0, 0x3f800000),
    {FORMULA(clip), DTYPE(f32), {0x80000000, 0, 0x3f800000}, 0, .array_bounds = true},
    ANSWER(abs, i32, 0x80000000, 0x80000000),
};

static struct impl_list impls;

static void call(struct impl *impl, const struct test_case *c, char **args) {
    struct function function = impl_kernel(impl, c).function;
    ((kbench_kernel *)function.address)(args, (ptrdiff_t[]){c->n}, c->steps, function.data);
}

static void check_answer(const struct answer *answer, struct impl *impl, int length) {
    static char arrays[5][8 * LENGTH];
    struct test_case c =
        case_default(family_find(answer->op->name)->ops[answer->dtype->id], length);
    int size = c.op->dtype->size, out = c.op->inputs;
    if (answer->array_bounds)
        c.steps[1] = c.steps[2] = size;
    for (int i = 0; i <= out; i++)
        for (int j = 0; j < length; j++)
            store_bits(arrays[i] + j * size, size, i < out ? answer->inputs[i] : ~answer->expected);
    call(impl, &c, (char *[]){arrays[0], arrays[1], arrays[2], arrays[3], arrays[4]});
    for (int j = 0; j < length; j++)
        if (load_bits(arrays[out] + j * size, size) != answer->expected)
            fail_msg("answer %td (%s) on %s at %d", answer - answers, c.op->name, impl->name, j);
}

TEST(elementwise_answers) {
    for (size_t i = 0; i < impls.count; i++)
        for (size_t j = 0; j < COUNT_OF(answers); j++) {
            check_answer(&answers[j], impls.items[i], 1);
            check_answer(&answers[j], impls.items[i], LENGTH);
        }
}

static void check_sum(const struct dtype *dtype, void *values, int64_t n, uint64_t expected) {
    struct test_case c = case_default(family_find("sum")->ops[dtype->id], n);
    for (size_t i = 0; i < impls.count; i++) {
        uint64_t sum = 0;
        call(impls.items[i], &c, (char *[]){values, (char *)&sum});
        assert_int_equal(sum, expected);
    }
}

TEST(sums) {
    static float tenths[1000003];
    for (size_t i = 0; i < COUNT_OF(tenths); i++)
        tenths[i] = 0.1F;
    check_sum(DTYPE(f32), tenths, COUNT_OF(tenths), 0x47c35028);
    check_sum(DTYPE(f16), (uint16_t[]){0x7b53, 0x7b53, 0xfb53}, 3, 0x7b53); /* 60000 */
    uint8_t bytes[300];
    memset(bytes, 255, sizeof bytes);
    check_sum(DTYPE(u8), bytes, COUNT_OF(bytes), 76500);
}

TEST(bad_repeats) {
    ptrdiff_t total, bytes;
    assert_int_equal(kbench_repeat_size(1, 3, 8, (int64_t[]){-1, -1, 2}, 3, &total, &bytes),
                     KBENCH_NEGATIVE_COUNT);
    assert_int_equal(kbench_repeat_size(1, 4, 1, (int64_t[]){(int64_t)1 << 62}, 1, &total, &bytes),
                     KBENCH_OVERFLOW);
    assert_int_equal(kbench_repeat_size(1, 1, 4, (int64_t[]){(int64_t)1 << 62}, 1, &total, &bytes),
                     KBENCH_OVERFLOW);
    assert_int_equal(kbench_repeat_size(1, 3, 8, (int64_t[]){1, 2}, 2, &total, &bytes),
                     KBENCH_WRONG_NUMBER_OF_COUNTS);
}

int main(void) {
    APPEND(impls.items, impls.count, reference_impl());
    for (int i = 0; i < variant_count(); i++)
        if (!variant_missing_feature(variant_at(i)))
            APPEND(impls.items, impls.count, built_in_impl(variant_at(i)));
    const struct CMUnitTest tests[] = {cmocka_unit_test(elementwise_answers),
                                       cmocka_unit_test(sums), cmocka_unit_test(bad_repeats)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
