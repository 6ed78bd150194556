#include "ir_builder.h"
#include "unit.h"

enum { LENGTH, TOTAL, LOOP, LOAD, CALL, UPDATE, END, STORE };

static struct program sum_of_squares(void) {
    struct program p = new_program(DTYPE(i32));
    struct ir_index n = dim(&p, 0);
    int total = accumulator(&p, FORMULA(add), 0, 0);
    int x = load(&p, ARG_A, ir_register(loop(&p, n)));
    update(&p, total, call(&p, FORMULA(multiply), x, x));
    end(&p);
    store(&p, ARG_OUT, at(0), total);
    assert_succeeds(ir_validate(&p));
    return p;
}

#define assert_caught(change, words)                                                               \
    do {                                                                                           \
        struct program p = sum_of_squares();                                                       \
        struct instruction *it = p.items;                                                          \
        (void)it, (change);                                                                        \
        assert_fails_with(ir_validate(&p), words);                                                 \
        ir_free(&p);                                                                               \
    } while (0)

TEST(registers_must_be_fresh_and_in_scope) {
    assert_caught(it[STORE].operands[0] = it[CALL].result, "instruction 7: r5 is not an operand");
    assert_caught(it[STORE].index = ir_register(it[LOOP].result), "not an index in scope");
    assert_caught(it[CALL].operands[0] = it[CALL].result, "not an operand");
    assert_caught(it[CALL].operands[0] = 99, "not an operand");
    assert_caught(it[CALL].result = it[LOAD].result, "fresh");
    assert_caught(it[STORE].type = IR_VALUE, "result");
}

TEST(ops_and_types_must_agree) {
    assert_caught(it[CALL].operands[1] = it[LENGTH].result, "wrong type");
    assert_caught(it[CALL].op = FORMULA(abs), "takes 1 operands");
    assert_caught(it[CALL].op = FORMULA(divide), "no i32 kernel");
    assert_caught(it[CALL].op = FORMULA(sum), "another type");
    assert_caught(it[CALL].op = NULL, "needs an op");
    assert_caught(it[TOTAL].op = FORMULA(abs), "two operands");
    assert_caught(it[UPDATE].op = FORMULA(subtract), "not an accumulator of this op");
    assert_caught(it[UPDATE].operands[0] = it[LOAD].result, "not an accumulator");
    assert_caught(it[LOAD].arg = ARG_COUNT, "no arg 3");
}

TEST(loops_must_be_whole) {
    assert_caught(p.count = END, "no end");
    assert_caught(end(&p), "ends no loop");
    assert_caught(it[LOOP].step = 0, "tile");
    assert_caught((it[TOTAL].type = IR_INDEX, it[LOOP].index = ir_register(it[TOTAL].result)),
                  "may not be an accumulator");
}

TEST(the_budget_holds) {
    struct program p = new_program(DTYPE(u8));
    while (p.count < IR_BUDGET)
        constant(&p, 0);
    assert_succeeds(ir_validate(&p));
    constant(&p, 0);
    assert_fails_with(ir_validate(&p), "budget");
    ir_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(registers_must_be_fresh_and_in_scope),
        cmocka_unit_test(ops_and_types_must_agree),
        cmocka_unit_test(loops_must_be_whole),
        cmocka_unit_test(the_budget_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
