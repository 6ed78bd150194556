/* Random calls of every built-in kernel against the reference, under random strategies. */
#include <stdlib.h>
#include <sys/mman.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/random.h"
#include "kernels/ceiling.h"
#include "kernels/variants.h"
#include "reference/reference.h"
#include "unit.h"

enum { ARENA = 1 << 20, GUARD = 1 << 16, MARGIN = 128, OPERANDS = 5 };

static uint64_t seed = 1;
static char *arenas[OPERANDS]; /* each between two unreadable ranges */

static ptrdiff_t below(ptrdiff_t bound) {
    return (ptrdiff_t)random_below(&seed, (uint64_t)bound);
}

static int map_arenas(void **state) {
    (void)state;
    for (int k = 0; k < OPERANDS; k++) {
        char *all = mmap(NULL, ARENA + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        arenas[k] = all + GUARD;
        if (all == MAP_FAILED || mprotect(arenas[k], ARENA, PROT_READ | PROT_WRITE) != 0)
            return -1;
    }
    return 0;
}

/* Flush against a guard, or at any alignment. */
static char *place(int arena, ptrdiff_t span) {
    ptrdiff_t slack = below(2) ? 0 : below(MARGIN);
    return arenas[arena] + (below(2) ? slack : ARENA - span - slack);
}

static void fill_randomly(char *p, ptrdiff_t bytes) {
    for (ptrdiff_t i = 0; i < bytes; i++)
        p[i] = (char)random_next(&seed);
}

static size_t random_threshold(void) {
    return below(2) ? (size_t)1 << below(18) : SIZE_MAX;
}

static struct strategy random_strategy(void) {
    struct strategy strategy = *strategy_at((int)below(strategy_count()));
    strategy.streaming_bytes = random_threshold();
    strategy.fronts_bytes = random_threshold();
    strategy.cached_from = random_threshold();
    strategy.fronts = 1 << below(3);
    return strategy;
}

/* Runs both kernels from the same state, and compares the output and its surroundings. */
static bool agree(kbench_kernel *kernel, kbench_kernel *reference, char **args,
                  const ptrdiff_t *dims, const ptrdiff_t *steps, char *lowest, ptrdiff_t span) {
    static char before[ARENA], expected[ARENA];
    char *arena = arenas[0];
    for (int k = 1; k < OPERANDS; k++)
        arena = lowest >= arenas[k] && lowest <= arenas[k] + ARENA ? arenas[k] : arena;
    char *from = lowest - arena < MARGIN ? arena : lowest - MARGIN;
    char *to = arena + ARENA - (lowest + span) < MARGIN ? arena + ARENA : lowest + span + MARGIN;
    size_t size = (size_t)(to - from);
    memcpy(before, from, size);
    reference(args, dims, steps, NULL);
    memcpy(expected, from, size);
    memcpy(from, before, size);
    struct strategy strategy = random_strategy();
    kernel(args, dims, steps, &strategy);
    return memcmp(from, expected, size) == 0;
}

/* Floats lie near 1, so that sums round, with about one special value in `rarity`. */
static uint64_t random_element(const struct dtype *part, ptrdiff_t rarity) {
    uint64_t bits = random_next(&seed), sign = bits & sign_bit(part),
             infinity = infinity_bits(part);
    if (!is_float(part))
        return bits;
    if (below(rarity) != 0)
        return sign | ((infinity >> 1 & infinity) + (bits >> 3) % (8 * quiet_bit(part)));
    const uint64_t specials[] = {0, 0, 1, infinity, infinity - 1, infinity | bits, bits, bits};
    return sign | specials[below(8)];
}

static ptrdiff_t random_step(ptrdiff_t size, bool output) {
    ptrdiff_t step = below(3) ? size * (1 + below(below(2) ? 3 : 14)) : below(5 * size);
    step = output && step < size ? size : step;
    return below(3) ? step : -step;
}

static void set_default_fills(char **args, const struct dtype *part) {
    store_bits(args[1], part->size, 0);
    store_bits(args[2], part->size, infinity_bits(part) - 1);
    store_bits(args[3], part->size, sign_bit(part) | (infinity_bits(part) - 1));
}

static void check_call(const struct variant *variant, kbench_kernel *kernel,
                       const struct formula *op, const struct dtype *dtype) {
    const ptrdiff_t longest[] = {10, 140, 140, 700, op->reduction ? 9000 : 12000 / dtype->size};
    ptrdiff_t n = below(longest[below(5)]) + formula_needs_elements(op), steps[OPERANDS] = {0},
              span = 0;
    ptrdiff_t rarity = (ptrdiff_t)1 << below(16);
    bool dense = below(2), converts = op->kind == KIND_CONVERSION;
    char *args[OPERANDS], *lowest = NULL;
    memcpy(args, arenas, sizeof args);
    for (int k = 0; k <= op->inputs; k++) {
        const struct dtype *type = formula_operand_dtype(op, dtype, k);
        bool output = k == op->inputs;
        bool scalar = output ? op->reduction != NULL : below(op->inputs > 1 ? 3 : 20) == 0;
        scalar |= op->kind == KIND_NAN_TO_NUM && k > 0 && !output;
        steps[k] = scalar                   ? 0
                   : dense || below(3) == 0 ? type->size
                                            : random_step(type->size, output);
        n = labs(steps[k]) * n > ARENA / 2 ? 1000 : n;
        ptrdiff_t reach = (n > 0 ? n - 1 : 0) * labs(steps[k]);
        span = reach + type->size;
        lowest = place(k, span);
        args[k] = steps[k] < 0 ? lowest + reach : lowest;
        for (ptrdiff_t at = 0; at + type->part->size <= span; at += type->part->size)
            store_bits(lowest + at, type->part->size, random_element(type->part, rarity));
    }
    if (op->kind == KIND_NAN_TO_NUM && below(2))
        set_default_fills(args, dtype->part);
    if (steps[0] == steps[op->inputs] && !op->reduction && !converts && below(3) == 0)
        args[0] = args[op->inputs];
    if (!agree(kernel, reference_kernel(op, dtype), args, &n, steps, lowest, span))
        fail_msg("%s %s %s: n %td, steps %td to %td", variant->name, op->name, dtype->name, n,
                 steps[0], steps[op->inputs]);
    struct ceiling_job job = {op->reduction ? CEILING_REDUCTION : CEILING_ELEMENTWISE, op->inputs,
                              dtype->size, (int)below(ceiling_ways()),
                              formula_operand_dtype(op, dtype, op->inputs)->size};
    ceiling_loop(args, &n, steps, &job); /* it must stay inside the guards too */
}

/* The overlaps of NumPy's reduce and accumulate. Half of the float arrays have a zero as their
 * maximum or minimum, since then the order shows. */
static void check_feedback(const struct variant *variant, kbench_kernel *kernel,
                           const struct formula *op, const struct dtype *dtype) {
    const ptrdiff_t size = dtype->size, longest[] = {10, 140, 700, 3000};
    ptrdiff_t n = below(longest[below(4)]), rarity = (ptrdiff_t)1 << below(16);
    ptrdiff_t in_step = below(2) ? size : size * (below(9) - 3);
    ptrdiff_t out_step = below(2) ? 0 : below(2) ? size : random_step(size, true);
    ptrdiff_t steps[] = {out_step, in_step, out_step};
    ptrdiff_t reach = (n > 0 ? n - 1 : 0) * labs(in_step), span = n * labs(out_step) + size;
    char *in = place(1, reach + size), *lowest = place(2, span);
    bool one_sign = is_float(dtype) && below(2);
    uint64_t sign = below(2) ? sign_bit(dtype) : 0;
    for (ptrdiff_t at = 0; at <= reach; at += size) {
        uint64_t bits = random_element(dtype, one_sign ? 1 << 20 : rarity);
        if (one_sign)
            bits = below(40) ? (bits & ~sign_bit(dtype)) | sign : bits & sign_bit(dtype);
        store_bits(in + at, dtype->size, bits | (is_float(dtype) ? 0 : 1)); /* or products are 0 */
    }
    fill_randomly(lowest, span);
    char *first = out_step < 0 ? lowest + span - size : lowest;
    store_bits(first, dtype->size, random_element(dtype, 8));
    char *args[] = {first, in_step < 0 ? in + reach : in, first + out_step};
    if (out_step != 0 && below(4) == 0)
        args[1] = args[2], steps[1] = out_step;
    if (!agree(kernel, reference_kernel(op, dtype), args, &n, steps, lowest, span))
        fail_msg("%s %s %s: n %td, steps %td fed back at %td", variant->name, op->name, dtype->name,
                 n, steps[1], out_step);
}

static void check_repeat(const struct variant *variant) {
    ptrdiff_t chunk = below(2) ? 1 << below(5) : below(below(4) ? 34 : 300);
    ptrdiff_t most = (ptrdiff_t)2 << below(8), outer = below(3) ? 1 : below(below(2) ? 6 : 80);
    ptrdiff_t n = below(1 + (1 << (10 + below(8))) / (most * (chunk + 1) * (1 + outer / 4)));
    ptrdiff_t counted = below(2) ? 1 : n,
              steps[] = {0, counted == 1 && below(4) + n != 1 ? 0 : 8, 0};
    int64_t *counts = (int64_t *)(arenas[1] + ARENA) - counted;
    ptrdiff_t rarity = below(4) ? 1 : 8 << below(4);
    for (ptrdiff_t i = 0; i < counted; i++)
        counts[i] = below(rarity) ? 0 : below(most + 1);
    steps[1] = counted == n ? steps[1] : 0;
    ptrdiff_t dims[] = {outer, n, chunk, 0}, bytes = 0;
    assert_int_equal(kbench_repeat_size(outer, n, chunk, counts, counted, &dims[3], &bytes), 0);
    char *args[] = {place(0, outer * n * chunk), (char *)counts, place(2, bytes)};
    fill_randomly(args[0], outer * n * chunk);
    if (!agree(variant_kernel(variant, "repeat"), reference_kernel(FORMULA(repeat), DTYPE(u8)),
               args, dims, steps, args[2], bytes))
        fail_msg("%s repeat: %td x %td x %td, total %td, count step %td", variant->name, outer, n,
                 chunk, dims[3], steps[1]);
    struct ceiling_job job = {CEILING_REPEAT, 2, (int)chunk, (int)below(ceiling_ways()), 0};
    ceiling_loop(args, dims, steps, &job);
}

static void check_variant(const struct variant *variant) {
    for (int round = 0; round < 3000; round++)
        check_repeat(variant);
    for (const struct formula *op = FORMULA(repeat) + 1; op < formulas + FORMULA_COUNT; op++) {
        for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++) {
            if (!formula_has_dtype(op, dtype))
                continue;
            char *name = kernel_name(op, dtype);
            kbench_kernel *kernel = variant_kernel(variant, name);
            free(name);
            for (int round = 0; round < (op->reduction || op->kind == KIND_CONVERSION ? 200 : 100);
                 round++)
                check_call(variant, kernel, op, dtype);
            for (int round = 0; round < 200 && op->kind == KIND_BINARY; round++)
                check_feedback(variant, kernel, op, dtype);
        }
    }
}

TEST(kernels_match_the_reference) {
    for (int i = 0; i < variant_count(); i++) {
        const char *missing = variant_missing_feature(variant_at(i));
        if (missing)
            print_message("skipped %s: this CPU lacks %s\n", variant_at(i)->name, missing);
        else
            check_variant(variant_at(i));
    }
}

/* Rounding by way of f32 goes wrong just beside a tie. The answers here owe nothing to the
 * reference. */
static void check_ties(kbench_kernel *kernel, const struct dtype *half, const struct dtype *from) {
    const ptrdiff_t n = (ptrdiff_t)infinity_bits(half), steps[] = {from->size, 2};
    const uint16_t *out = (uint16_t *)arenas[1];
    for (int side = -1; side <= 1; side++) {
        for (ptrdiff_t i = 0; i < n; i++) {
            double value = element_to_double(half, (uint64_t)i);
            double gap = element_to_double(half, i | 1) - element_to_double(half, i & ~1);
            uint64_t bits, nudge = (uint64_t)1 << below(from->fraction_bits - 12);
            element_from_double((value + gap / 2) * (i % 3 ? 1 : -1), from, &bits);
            store_bits(arenas[0] + i * from->size, from->size, bits + (uint64_t)side * nudge);
        }
        kernel(arenas, &n, steps, (void *)&plain_strategy);
        for (ptrdiff_t i = 0; i < n; i++)
            assert_int_equal(out[i], (i + (side ? side > 0 : i & 1)) | (i % 3 ? 0 : 0x8000));
    }
}

TEST(conversions_round_once_beside_every_tie) {
    for (const struct formula *op = FORMULA(to_f16); op <= FORMULA(to_bf16); op++)
        for (const struct dtype *from = DTYPE(f32); from <= DTYPE(f64); from++) {
            const struct dtype *half = formula_operand_dtype(op, from, 1);
            AUTO_FREE char *name = kernel_name(op, from);
            check_ties(reference_kernel(op, from), half, from);
            for (int i = 0; i < variant_count(); i++)
                if (!variant_missing_feature(variant_at(i)))
                    check_ties(variant_kernel(variant_at(i), name), half, from);
        }
}

TEST(the_ceiling_writes_the_whole_output) {
    enum { N = 30000, EDGE = 64 };
    for (int round = 0; round < 4 * ceiling_ways(); round++) {
        const int size = round % 4 == 3 ? 2 : 1; /* of the output's items */
        ptrdiff_t n = N / size, steps[] = {1 + round % 4 % 3, size};
        struct ceiling_job job = {CEILING_ELEMENTWISE, 1, 1, round / 4, size};
        if (!ceiling_way_suits(&job, &(ptrdiff_t){1 << 30}, steps))
            continue;
        char *args[] = {arenas[0], arenas[1] + round};
        memset(arenas[0], 1, 3 * (size_t)N);
        memset(args[1], 0, N + 1);
        ceiling_loop(args, &n, steps, &job);
        assert_null(memchr(args[1] + EDGE, 0, N - 2 * EDGE));
        assert_int_equal(args[1][N], 0);
    }
}

TEST(the_ceiling_moves_the_bytes_in_place_too) {
    enum { N = 30000, EDGE = 64, BEFORE = 2 };
    for (int way = 0; way < ceiling_ways(); way++) {
        memset(arenas[0], BEFORE, N);
        ceiling_loop((char *[]){arenas[0], arenas[0]}, &(ptrdiff_t){N}, (ptrdiff_t[]){1, 1},
                     &(struct ceiling_job){CEILING_ELEMENTWISE, 1, 1, way, 0});
        assert_null(memchr(arenas[0] + EDGE, BEFORE, N - 2 * EDGE));
    }
}

TEST(kbench_isa_caps_the_dispatch) {
    unsetenv("KBENCH_ISA");
    const struct variant *best = variant_dispatched();
    assert_null(variant_missing_feature(best));
    for (int i = 0; i < variant_count(); i++) {
        setenv("KBENCH_ISA", variant_at(i)->name, 1);
        assert_ptr_equal(variant_dispatched(), variant_at(i) < best ? variant_at(i) : best);
    }
    setenv("KBENCH_ISA", "PORTABLE", 1);
    assert_string_equal(variant_dispatched()->name, "portable");
    setenv("KBENCH_ISA", "no such thing", 1);
    assert_ptr_equal(variant_dispatched(), best);
}

TEST(kbench_strategy_forces_a_strategy) {
    unsetenv("KBENCH_STRATEGY");
    const struct strategy *own = strategy_default();
    for (int i = 0; i < strategy_count(); i++) {
        setenv("KBENCH_STRATEGY", strategy_at(i)->name, 1);
        assert_ptr_equal(strategy_default(), strategy_at(i));
    }
    setenv("KBENCH_STRATEGY", "plain", 1);
    assert_ptr_equal(strategy_default(), &plain_strategy);
    setenv("KBENCH_STRATEGY", "zen3", 1);
    assert_int_equal(strategy_default()->fronts, 4);
    setenv("KBENCH_STRATEGY", "no such thing", 1);
    assert_ptr_equal(strategy_default(), own);
}

TEST(unknown_kernels_are_null) {
    assert_null(variant_kernel(variant_at(0), "sqrt_i32"));
    assert_null(variant_kernel(variant_at(0), "ceiling"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_match_the_reference),
        cmocka_unit_test(conversions_round_once_beside_every_tie),
        cmocka_unit_test(the_ceiling_writes_the_whole_output),
        cmocka_unit_test(the_ceiling_moves_the_bytes_in_place_too),
        cmocka_unit_test(kbench_isa_caps_the_dispatch),
        cmocka_unit_test(kbench_strategy_forces_a_strategy),
        cmocka_unit_test(unknown_kernels_are_null),
    };
    return cmocka_run_group_tests(tests, map_arenas, NULL);
}
