/* Ops that kbench has never heard of, registered at run time, get the whole engine. */
#include "unit.h"

#include "arch/machine.h"
#include "core/memory.h"
#include "core/text.h"
#include "timing/measure.h"
#include "verify/cases.h"
#include "verify/verify.h"

/* Each is right with no data, and otherwise has its fault. */
#define KERNEL(name)                                                                               \
    static void name(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *faulty)

static int16_t i16_at(char **args, const ptrdiff_t *steps, int operand, ptrdiff_t i) {
    return (int16_t)load_bits(args[operand] + i * steps[operand], 2);
}

/* The fault: in a tail after 32 elements, it takes equal for less. */
KERNEL(less) {
    for (ptrdiff_t i = 0; i < dims[0]; i++) {
        int16_t a = i16_at(args, steps, 0, i), b = i16_at(args, steps, 1, i);
        args[2][i * steps[2]] = (char)(a < b || (faulty && i >= 32 && a == b));
    }
}

/* The fault: the second output's step is taken to be the first's. */
KERNEL(split) {
    for (ptrdiff_t i = 0; i < dims[0]; i++) {
        uint16_t x = (uint16_t)i16_at(args, steps, 0, i);
        bool confused = faulty && steps[1] == 1 && steps[2] == 8;
        args[1][i * steps[1]] = (char)(x >> 8);
        store_bits(args[2] + i * (confused ? 4 : steps[2]), 4, x & 0xff);
    }
}

/* The fault: after a block of four rows, the last column is left out. */
KERNEL(row_sums) {
    (void)steps;
    ptrdiff_t columns = dims[0], rows = dims[1];
    for (ptrdiff_t row = 0; row < rows; row++) {
        uint64_t sum = 0;
        for (ptrdiff_t i = 0; i < columns - (faulty && row >= 4); i++)
            sum += (uint8_t)args[0][row * columns + i];
        store_bits(args[1] + 4 * row, 4, sum);
    }
}

static struct operand array(const char *name, enum role role, const struct dtype *dtype) {
    return (struct operand){name, role, dtype, 1, {{SIZE_LENGTH, 1, .over = 1}}, .strided = true};
}

static struct results verified(struct impl *impl, const struct op *op, const struct call *probe) {
    struct results results = {0};
    verify_kernels(&(struct verification){{&impl, 1},
                                          &(struct subject){op, NULL},
                                          !probe,
                                          DEPTH_QUICK,
                                          .jobs = 2,
                                          .probes = probe,
                                          .probe_count = probe != NULL},
                   &results);
    assert_true(results_with_status(&results, STATUS_REFUSED) == 0 && results.count > 0);
    return results;
}

static struct impl *impl_for(const struct op *op, bool faulty) {
    struct impl *impl = impl_create(faulty ? "faulty" : "right", IMPL_PLUGIN);
    struct kernel kernel = {.op = op, .function = op->reference};
    kernel.function.data = faulty ? impl : NULL;
    impl_add(impl, kernel);
    return impl;
}

static void assert_timed(const struct op *op, struct impl *right) {
    struct impl_list impls = {(struct impl *[]){reference_impl(), right}, 2};
    struct test_case c = case_default(op, 1000);
    struct results results = {0};
    struct goldens goldens;
    assert_succeeds(goldens_load(&goldens, NULL));
    check_case(&c, impls, &goldens, &results);
    assert_true(measure_case(&c, impls, results, 0.001) > 0);
    assert_int_equal(results_with_status(&results, STATUS_OK), 2);
    assert_true(results.items[1].ns.median > 0 && results.items[1].of_ceiling > 0);
    assert_string_equal(results.items[0].hash.hex, results.items[1].hash.hex);
    results_free(&results);
    goldens_free(&goldens);
}

/* `smallest` is how the shrunk call must be described. */
static void assert_judged(const struct op *description, const char *smallest) {
    const struct op *op = op_register(description);
    struct impl *right = impl_for(op, false), *faulty = impl_for(op, true);
    struct results good = verified(right, op, NULL), bad = verified(faulty, op, NULL);
    assert_int_equal(results_with_status(&good, STATUS_FAILED), 0);
    assert_true(results_with_status(&good, STATUS_OK) >= 6);

    struct call probe = {0};
    for (const struct result *it = bad.items; it < bad.items + bad.count; it++)
        if (it->status == STATUS_FAILED && strstr(it->detail, smallest))
            assert_succeeds(probe_parse(strrchr(it->replay, ' ') + 1, &probe));
    if (!probe.op)
        fail_msg("no failure of %s has '%s'", op->name, smallest);
    struct results replayed = verified(faulty, op, &probe), mended = verified(right, op, &probe);
    assert_int_equal(replayed.items[0].status, STATUS_FAILED);
    assert_int_equal(mended.items[0].status, STATUS_OK);
    assert_timed(op, right);
    results_free(&good);
    results_free(&bad);
    results_free(&replayed);
    results_free(&mended);
}

TEST(a_comparison_that_gives_bool) {
    assert_judged(&(struct op){.name = "less",
                               .dtype = DTYPE(i16),
                               .operands = {array("a", ROLE_INPUT, DTYPE(i16)),
                                            array("b", ROLE_INPUT, DTYPE(i16)),
                                            array("out", ROLE_OUTPUT, DTYPE(bool))},
                               .count = 3,
                               .sizes = {{.name = "n"}},
                               .size_count = 1,
                               .reference.address = less,
                               .judge = JUDGE_EXACT,
                               .elementwise = true},
                  "Smallest failing call: n = 33; contiguous and aligned.");
}

TEST(an_op_with_two_outputs) {
    assert_judged(&(struct op){.name = "split",
                               .dtype = DTYPE(u16),
                               .operands = {array("x", ROLE_INPUT, DTYPE(u16)),
                                            array("high", ROLE_OUTPUT, DTYPE(u8)),
                                            array("low", ROLE_OUTPUT, DTYPE(u32))},
                               .count = 3,
                               .sizes = {{.name = "n"}},
                               .size_count = 1,
                               .reference.address = split,
                               .judge = JUDGE_EXACT,
                               .elementwise = true},
                  "Smallest failing call: n = 2; low has a step of 8 bytes.");
}

TEST(a_row_wise_op) {
    const struct dimension columns = {SIZE_LENGTH, 1, .over = 1}, rows = {1, 1, .over = 1};
    assert_judged(
        &(struct op){
            .name = "row_sums",
            .dtype = DTYPE(u8),
            .operands = {{"x", ROLE_INPUT, DTYPE(u8), 2, {rows, columns}, .strided = false},
                         {"sums", ROLE_OUTPUT, DTYPE(u32), 1, {rows}, .strided = false}},
            .count = 2,
            .sizes = {{.name = "columns"}, {"rows", .dim = 1, .usual = 3}},
            .size_count = 2,
            .reference.address = row_sums,
            .judge = JUDGE_EXACT},
        "Smallest failing call: columns = 1; rows = 5; contiguous and aligned.");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_comparison_that_gives_bool),
                                       cmocka_unit_test(an_op_with_two_outputs),
                                       cmocka_unit_test(a_row_wise_op)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
