#include "codegen/ir.h"
#include "core/error.h"
#include "core/memory.h"

struct scope {
    const struct program *program;
    const struct instruction **visible; /* by register */
    bool *defined;
};

static const struct instruction *look_up(const struct scope *scope, int reg) {
    return reg > 0 && reg <= scope->program->registers ? scope->visible[reg] : NULL;
}

static bool check_index(const struct scope *scope, const struct instruction *it) {
    for (int k = 0; k < IR_TERMS; k++) {
        int reg = it->index.terms[k].reg;
        const struct instruction *term = look_up(scope, reg);
        if (reg && (!term || term->type != IR_INDEX))
            return FAIL("r%d is not an index in scope", reg);
        /* A remainder works out its length again, after the unrolled loop has run. */
        if (reg && it->code == IR_LOOP && term->code == IR_ACCUMULATOR)
            return FAIL("a length may not be an accumulator");
    }
    return true;
}

static bool check_operands(const struct scope *scope, const struct instruction *it, int arity,
                           enum ir_type type) {
    if (ir_arity(it) != arity)
        return FAIL("it takes %d operands", arity);
    for (int k = 0; k < arity; k++) {
        const struct instruction *operand = look_up(scope, it->operands[k]);
        if (!operand || operand->code == IR_LOOP)
            return FAIL("r%d is not an operand in scope", it->operands[k]);
        if (type != IR_VOID && operand->type != type)
            return FAIL("r%d has the wrong type", it->operands[k]);
    }
    return true;
}

static bool check_op(const struct scope *scope, const struct instruction *it) {
    if (!it->op || it->op->kind == KIND_REPEAT)
        return FAIL("it needs an op");
    if (it->type == IR_INDEX)
        return (it->code == IR_ACCUMULATOR && it->op == FORMULA(add)) ||
               FAIL("an index only adds up");
    if (it->type != (it->op->reduction ? IR_PARTIAL : IR_VALUE))
        return FAIL("%s gives another type", it->op->name);
    return formula_check_dtype(it->op, scope->program->dtype);
}

static bool check_call(const struct scope *scope, const struct instruction *it) {
    return it->op->reduction && ir_arity(it) == 2
               ? check_operands(scope, it, 2, IR_PARTIAL)
               : check_operands(scope, it, it->op->inputs, IR_VALUE);
}

static bool check_update(const struct scope *scope, const struct instruction *it) {
    const struct instruction *target = look_up(scope, it->operands[0]);
    return target && target->code == IR_ACCUMULATOR && target->op == it->op
               ? check_operands(scope, it, 2, target->type)
               : FAIL("r%d is not an accumulator of this op", it->operands[0]);
}

static bool check_instruction(const struct scope *scope, const struct instruction *it) {
    int args = it->code == IR_DIM ? IR_DIMS : scope->program->op->inputs + 1;
    if (it->arg < 0 || it->arg >= args)
        return FAIL("there is no arg %d", it->arg);
    switch (it->code) {
    case IR_CALL:
        return check_op(scope, it) && check_call(scope, it);
    case IR_ACCUMULATOR:
        return check_op(scope, it) && check_operands(scope, it, ir_arity(it) > 0, it->type) &&
               (it->op->reduction || it->op->inputs == 2 || FAIL("its op must take two operands"));
    case IR_UPDATE:
        return check_update(scope, it);
    case IR_SPREAD:
        return check_operands(scope, it, 1, IR_VALUE) && (it->bits || FAIL("its count is 0"));
    case IR_STORE:
        return check_operands(scope, it, 1, IR_VOID);
    case IR_LOOP:
        return (it->type == IR_INDEX && it->step > 0 && it->after >= 0 &&
                it->after % it->step == 0) ||
               FAIL("its steps do not tile its length");
    default:
        return check_operands(scope, it, 0, IR_VOID);
    }
}

static bool define(struct scope *scope, const struct instruction *it) {
    bool gives_nothing = it->code == IR_STORE || it->code == IR_UPDATE || it->code == IR_END;
    if (gives_nothing != (it->type == IR_VOID) || gives_nothing != !it->result)
        return FAIL("its result does not suit it");
    if (it->result < 0 || it->result > scope->program->registers || scope->defined[it->result])
        return FAIL("r%d is not a fresh register", it->result);
    scope->defined[it->result] = !gives_nothing;
    scope->visible[it->result] = it;
    return true;
}

bool ir_validate(const struct program *program) {
    if (program->count > IR_BUDGET)
        return FAIL("%d ops are over the budget of %d", program->count, IR_BUDGET);
    AUTO_FREE const struct instruction **visible = allocate(program->registers + 1, sizeof(void *));
    AUTO_FREE bool *defined = allocate(program->registers + 1, sizeof *defined);
    AUTO_FREE int *loops = allocate(program->count, sizeof *loops);
    struct scope scope = {program, visible, defined};
    int depth = 0;
    for (int i = 0; i < program->count; i++) {
        const struct instruction *it = &program->items[i];
        if (!check_index(&scope, it) || !check_instruction(&scope, it) || !define(&scope, it))
            return FAIL("instruction %d: %s", i, last_failure());
        if (it->code == IR_LOOP)
            loops[depth++] = i;
        if (it->code != IR_END)
            continue;
        if (depth == 0)
            return FAIL("instruction %d: it ends no loop", i);
        for (int inside = loops[--depth]; inside < i; inside++)
            visible[program->items[inside].result] = NULL;
    }
    return depth == 0 || FAIL("instruction %d: the loop has no end", loops[depth - 1]);
}
