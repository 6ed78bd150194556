#include "codegen/passes.h"
#include "core/random.h"
#include "ir_builder.h"
#include "ir_interpreter.h"
#include "unit.h"

enum { ITEMS = 256, LANES = 2, MOST_LIVE = 64 };

struct memory {
    int32_t arrays[ARG_COUNT][ITEMS * LANES];
};

static void run(const struct program *p, struct memory *memory, ptrdiff_t n, ptrdiff_t lanes) {
    assert_succeeds(ir_validate(p));
    char *args[] = {(char *)memory->arrays[0], (char *)memory->arrays[1],
                    (char *)memory->arrays[2]};
    ir_interpret(p, args, (ptrdiff_t[]){n, n / 3}, p->steps, lanes);
}

/* out[0] after a run on a = 1, 2, 3... and b = 1, 1, 1... */
static int32_t result(const struct program *p, ptrdiff_t n) {
    struct memory memory = {0};
    for (int i = 0; i < ITEMS; i++)
        memory.arrays[ARG_A][i] = i + 1, memory.arrays[ARG_B][i] = 1;
    run(p, &memory, n, 1);
    return memory.arrays[ARG_OUT][0];
}

static int count_of(const struct program *p, enum ir_code code) {
    int count = 0;
    for (int i = 0; i < p->count; i++)
        count += p->items[i].code == code;
    return count;
}

enum { FOLD_LOOP = 3, RUN_TIME = -1 };

/* out[0] = start op arg[0] op arg[1] ... */
static struct program fold(const struct formula *op, uint64_t start, int arg, int64_t length) {
    struct program p = new_program(DTYPE(i32));
    struct ir_index n = dim(&p, 0);
    int total = accumulator(&p, op, 0, constant(&p, start));
    update(&p, total, load(&p, arg, ir_register(loop(&p, length < 0 ? n : at(length)))));
    end(&p);
    store(&p, ARG_OUT, at(0), total);
    return p;
}

TEST(loops_of_one_or_none_go_with_their_ranges) {
    for (int length = 0; length < 3; length++) {
        struct program p = fold(FORMULA(add), 10, ARG_A, length);
        remove_unit_loops(&p);
        assert_int_equal(count_of(&p, IR_LOOP), length == 2);
        assert_true(length != 1 || ir_is_constant(p.items[FOLD_LOOP].index));
        assert_int_equal(result(&p, 0), 10 + length * (length + 1) / 2);
        ir_free(&p);
    }
}

TEST(constant_loops_expand_up_to_the_factor) {
    const int cases[][3] = {{8, 8, 0}, {9, 8, 1}, {64, 100, 0}, {65, 100, 1}, {RUN_TIME, 64, 1}};
    for (int i = 0; i < 5; i++) {
        struct program p = fold(FORMULA(add), 10, ARG_B, cases[i][0]);
        expand_constant_loops(&p, cases[i][1]);
        assert_int_equal(count_of(&p, IR_LOOP), cases[i][2]);
        assert_int_equal(result(&p, 5), 10 + (cases[i][0] < 0 ? 5 : cases[i][0]));
        ir_free(&p);
    }
}

static struct program nest_in_registers(int depth, int64_t length) {
    struct program p = new_program(DTYPE(i32));
    int total = accumulator(&p, FORMULA(add), 0, 0), one = constant(&p, 1);
    for (int i = 0; i < depth; i++)
        loop(&p, at(length));
    update(&p, total, one);
    for (int i = 0; i < depth; i++)
        end(&p);
    store(&p, ARG_OUT, at(0), total);
    return p;
}

TEST(loops_that_touch_only_registers_expand_past_the_factor) {
    for (int length = 64; length <= 65; length++) {
        struct program p = nest_in_registers(1, length);
        expand_constant_loops(&p, 2);
        assert_int_equal(count_of(&p, IR_LOOP), length - 64);
        assert_int_equal(result(&p, 0), length);
        ir_free(&p);
    }
}

TEST(inner_loops_expand_first_until_the_budget_is_spent) {
    struct program p = nest_in_registers(3, 20);
    expand_constant_loops(&p, 64);
    assert_int_equal(count_of(&p, IR_LOOP), 1);
    assert_int_equal(count_of(&p, IR_UPDATE), 400);
    assert_string_equal(p.notes, "# declined to unroll by 20: 8003 ops, of a budget of 5000\n");
    unroll_loop(&p, 2, 16, IN_TURN);
    assert_non_null(strstr(p.notes, "declined to unroll by 16"));
    assert_int_equal(count_of(&p, IR_UPDATE), 400);
    assert_int_equal(result(&p, 0), 8000);
    ir_free(&p);
}

TEST(the_start_counts_once_at_every_length) {
    for (int factor = 2; factor <= 16; factor *= 2)
        for (enum accumulation way = IN_TURN; way <= INDEPENDENT; way++) {
            struct program p = fold(FORMULA(add), 10, ARG_B, RUN_TIME);
            unroll_loop(&p, FOLD_LOOP, factor, way);
            assert_null(p.notes);
            assert_int_equal(count_of(&p, IR_LOAD), factor + 1);
            assert_int_equal(count_of(&p, IR_ACCUMULATOR), way == INDEPENDENT ? factor + 1 : 1);
            assert_int_equal(count_of(&p, IR_CALL), way == IN_TURN ? 0 : factor - 1);
            assert_int_equal(result(&p, 32), 42);
            for (int n = 0; n < 40; n++)
                assert_int_equal(result(&p, n), 10 + n);
            ir_free(&p);
        }
}

TEST(a_constant_length_has_a_remainder_only_if_it_needs_one) {
    for (int length = 8; length < 12; length++) {
        struct program p = fold(FORMULA(add), 0, ARG_A, length);
        unroll_loop(&p, FOLD_LOOP, 4, GROUPED);
        assert_int_equal(count_of(&p, IR_LOOP), length == 8 ? 1 : 2);
        assert_int_equal(result(&p, 0), length * (length + 1) / 2);
        ir_free(&p);
    }
}

TEST(an_op_that_is_not_associative_keeps_its_order) {
    struct program p = fold(FORMULA(subtract), 100, ARG_A, RUN_TIME);
    unroll_loop(&p, FOLD_LOOP, 4, INDEPENDENT);
    assert_non_null(strstr(p.notes, "declined to regroup subtract"));
    assert_int_equal(result(&p, 9), 55);
    ir_free(&p);
}

TEST(floats_regroup_only_where_the_bits_stay_or_order_is_relaxed) {
    struct program p = new_program(DTYPE(f32));
    assert_int_equal(freest_accumulation(&p, FORMULA(sum)), IN_TURN);
    assert_int_equal(freest_accumulation(&p, FORMULA(max)), GROUPED);
    p.any_order = true;
    assert_int_equal(freest_accumulation(&p, FORMULA(sum)), INDEPENDENT);
    assert_int_equal(freest_accumulation(&p, FORMULA(multiply)), IN_TURN);
}

TEST(an_empty_body_survives_every_pass) {
    struct program p = new_program(DTYPE(i32));
    loop(&p, dim(&p, 0));
    loop(&p, at(7));
    end(&p);
    end(&p);
    store(&p, ARG_OUT, at(0), constant(&p, 5));
    assert_succeeds(run_passes(&p, 8, INDEPENDENT));
    assert_int_equal(result(&p, 11), 5);
    ir_free(&p);
}

TEST(a_load_sees_the_store_before_it) {
    struct program p = new_program(DTYPE(i32));
    int i = loop(&p, dim(&p, 0));
    int sum = call(&p, FORMULA(add), load(&p, ARG_A, plus(i, 0)), load(&p, ARG_A, plus(i, 1)));
    store(&p, ARG_A, plus(i, 1), sum);
    end(&p);
    store(&p, ARG_OUT, at(0), load(&p, ARG_A, at(9)));
    assert_succeeds(run_passes(&p, 4, GROUPED));
    assert_int_equal(result(&p, 9), 55);
    ir_free(&p);
}

TEST(independent_copies_take_each_step_together) {
    struct program p = new_program(DTYPE(i32));
    p.independent = true;
    int i = loop(&p, dim(&p, 0));
    store(&p, ARG_A, plus(i, 0), call(&p, FORMULA(square), load(&p, ARG_A, plus(i, 0)), 0));
    end(&p);
    store(&p, ARG_OUT, at(0),
          call(&p, FORMULA(add), load(&p, ARG_A, at(6)), load(&p, ARG_A, at(8))));
    assert_succeeds(run_passes(&p, 8, IN_TURN));
    const enum ir_code steps[] = {IR_LOAD, IR_CALL, IR_STORE};
    for (int k = 0; k < 24; k++)
        assert_int_equal(p.items[2 + k].code, steps[k / INTERLEAVED % 3]);
    assert_int_equal(result(&p, 9), 49 + 81);
    ir_free(&p);
}

/* What is in scope while a random program is written. Blocks take it by value. */
struct live {
    int values[MOST_LIVE], accumulators[MOST_LIVE], loops[4];
    int value_count, accumulator_count, depth;
};

static int any_of(uint64_t *seed, const int *items, int count) {
    return items[random_below(seed, (uint64_t)count)];
}

static struct ir_index random_index(uint64_t *seed, const struct live *live) {
    struct ir_index index = at((int64_t)random_below(seed, 4));
    for (int k = 0; k < IR_TERMS && live->depth; k++)
        index.terms[k] = (struct ir_term){any_of(seed, live->loops, live->depth),
                                          (int64_t)random_below(seed, 3)};
    return index;
}

static void add_accumulator(struct program *p, uint64_t *seed, struct live *live, int from) {
    bool real = is_float(p->dtype);
    const struct formula *choices[] = {FORMULA(add), FORMULA(subtract), FORMULA(maximum),
                                       FORMULA(multiply)};
    const uint64_t identities[] = {real ? 0x80000000 : 0, 0, real ? 0xff800000 : 0x80000000,
                                   real ? 0x3f800000 : 1};
    uint64_t which = random_below(seed, 4);
    int reg = accumulator(p, choices[which], identities[which], random_below(seed, 2) ? from : 0);
    live->accumulators[live->accumulator_count++] = live->values[live->value_count++] = reg;
}

static void write_block(struct program *p, uint64_t *seed, struct live live) {
    for (uint64_t left = random_below(seed, 8); left > 0; left--) {
        int a = any_of(seed, live.values, live.value_count), arg = (int)random_below(seed, 3);
        uint64_t kind = random_below(seed, 8);
        if (kind == 0) {
            live.values[live.value_count++] = load(p, arg, random_index(seed, &live));
        } else if (kind == 1) {
            int b = any_of(seed, live.values, live.value_count);
            live.values[live.value_count++] =
                call(p, arg ? FORMULA(subtract) : FORMULA(minimum), a, b);
        } else if (kind == 2) {
            store(p, arg, random_index(seed, &live), a);
        } else if (kind == 3) {
            add_accumulator(p, seed, &live, a);
        } else if (kind < 6 || live.depth == 3) {
            int value = kind % 2 ? a : load(p, arg, random_index(seed, &live));
            update(p, any_of(seed, live.accumulators, live.accumulator_count), value);
        } else {
            struct live inner = live;
            struct ir_index lengths[] = {at((int64_t)random_below(seed, live.depth ? 4 : 20)),
                                         dim(p, live.depth > 0),
                                         plus(live.depth == 1 ? live.loops[0] : 0, -1)};
            inner.loops[inner.depth++] = loop(p, lengths[arg]);
            write_block(p, seed, inner);
            end(p);
        }
    }
}

static struct program random_program(uint64_t *seed) {
    struct program p = new_program(random_below(seed, 2) ? DTYPE(i32) : DTYPE(f32));
    struct live live = {.values = {load(&p, ARG_A, at(0))}, .value_count = 1};
    for (int i = 0; i < 3; i++)
        add_accumulator(&p, seed, &live, live.values[0]);
    write_block(&p, seed, live);
    for (int i = 0; i < 3; i++)
        store(&p, ARG_OUT, at(ITEMS - 1 - i), live.accumulators[i]);
    return p;
}

/* As floats, these are ordinary numbers among NaNs and zeros of both signs. */
static struct memory random_memory(uint64_t *seed) {
    struct memory memory;
    for (int arg = 0; arg < ARG_COUNT; arg++)
        for (int i = 0; i < ITEMS * LANES; i++) {
            uint32_t bits = (uint32_t)random_next(seed), kind = (uint32_t)random_below(seed, 32);
            bits = kind < 8 ? bits & 0x80000000 : (bits & 0x81ffffff) | 0x40000000;
            memory.arrays[arg][i] = (int32_t)(kind == 8 ? bits | 0x7f800000 : bits);
        }
    return memory;
}

static void random_pass(struct program *p, uint64_t *seed) {
    int factor = 2 << random_below(seed, 4), position = (int)random_below(seed, (uint64_t)p->count);
    while (position < p->count && p->items[position].code != IR_LOOP)
        position++;
    if (position < p->count)
        unroll_loop(p, position, factor, (enum accumulation)random_below(seed, 3));
    else if (factor == 2)
        remove_unit_loops(p);
    else
        expand_constant_loops(p, factor);
}

TEST(random_programs_store_the_same_after_every_pass) {
    int changed = 0;
    for (uint64_t first = 0; first < 1500; first++) {
        uint64_t seed = first;
        struct program p = random_program(&seed);
        const struct memory before = random_memory(&seed);
        struct memory expected = before;
        ptrdiff_t n = (ptrdiff_t)random_below(&seed, 21);
        run(&p, &expected, n, LANES);
        for (int pass = 0; pass < 4; pass++) {
            struct memory actual = before;
            int count = p.count;
            random_pass(&p, &seed);
            changed += p.count != count;
            run(&p, &actual, n, LANES);
            if (memcmp(&actual, &expected, sizeof actual) != 0)
                fail_msg("program %d differs after pass %d", (int)first, pass);
        }
        ir_free(&p);
    }
    assert_true(changed > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_of_one_or_none_go_with_their_ranges),
        cmocka_unit_test(constant_loops_expand_up_to_the_factor),
        cmocka_unit_test(loops_that_touch_only_registers_expand_past_the_factor),
        cmocka_unit_test(inner_loops_expand_first_until_the_budget_is_spent),
        cmocka_unit_test(the_start_counts_once_at_every_length),
        cmocka_unit_test(a_constant_length_has_a_remainder_only_if_it_needs_one),
        cmocka_unit_test(an_op_that_is_not_associative_keeps_its_order),
        cmocka_unit_test(floats_regroup_only_where_the_bits_stay_or_order_is_relaxed),
        cmocka_unit_test(an_empty_body_survives_every_pass),
        cmocka_unit_test(a_load_sees_the_store_before_it),
        cmocka_unit_test(independent_copies_take_each_step_together),
        cmocka_unit_test(random_programs_store_the_same_after_every_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
