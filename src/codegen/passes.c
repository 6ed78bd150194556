#include "codegen/passes.h"

#include "core/memory.h"
#include "core/text.h"

/* Copies a program, with fresh registers. A pass writes one loop of it differently. */
struct rewrite {
    struct program *from;
    struct program to;
    struct ir_index *bindings; /* what each old register stands for in the copy */
    int loop, end;
};

static struct ir_index bound_index(const struct rewrite *rewrite, struct ir_index index) {
    for (struct ir_term *term = index.terms; term < index.terms + IR_TERMS; term++) {
        index.offset += term->scale * rewrite->bindings[term->reg].offset;
        term->reg = rewrite->bindings[term->reg].terms[0].reg;
    }
    return index;
}

static int bound(const struct rewrite *rewrite, int reg) {
    return rewrite->bindings[reg].terms[0].reg;
}

static void copy_instruction(struct rewrite *rewrite, struct instruction it) {
    for (int k = 0; k < MAX_ARITY; k++)
        it.operands[k] = bound(rewrite, it.operands[k]);
    it.index = bound_index(rewrite, it.index);
    rewrite->bindings[it.result] = ir_register(ir_append(&rewrite->to, it));
}

static void copy_range(struct rewrite *rewrite, int begin, int end) {
    for (int i = begin; i < end; i++)
        copy_instruction(rewrite, rewrite->from->items[i]);
}

static struct rewrite start_rewrite(struct program *program, int loop) {
    struct rewrite rewrite = {program, *program,
                              allocate(program->registers + 1, sizeof(struct ir_index)), loop,
                              ir_loop_end(program, loop)};
    rewrite.to.items = NULL;
    rewrite.to.count = rewrite.to.registers = 0;
    copy_range(&rewrite, 0, loop);
    return rewrite;
}

static void finish_rewrite(struct rewrite *rewrite, int64_t copies) {
    struct program *program = rewrite->from, *to = &rewrite->to;
    copy_range(rewrite, rewrite->end + 1, program->count);
    free(rewrite->bindings);
    if (to->count > IR_BUDGET) {
        append_text(&program->notes, "# declined to unroll by %d: %d ops, of a budget of %d\n",
                    (int)copies, to->count, IR_BUDGET);
        free(to->items);
        return;
    }
    free(program->items);
    program->items = to->items;
    program->count = to->count;
    program->registers = to->registers;
}

/* Negative unless the length is constant. */
static int64_t iterations(const struct instruction *loop) {
    int64_t length = loop->index.offset > 0 ? loop->index.offset : 0;
    return ir_is_constant(loop->index) ? (length - ir_loop_start(loop, length)) / loop->step : -1;
}

static void expand(struct program *program, int position) {
    const struct instruction loop = program->items[position];
    struct rewrite rewrite = start_rewrite(program, position);
    int64_t first = ir_loop_start(&loop, loop.index.offset);
    for (int64_t i = 0; i < iterations(&loop); i++) {
        rewrite.bindings[loop.result] = (struct ir_index){.offset = first + i * loop.step};
        copy_range(&rewrite, position + 1, rewrite.end);
    }
    finish_rewrite(&rewrite, iterations(&loop));
}

static bool touches_memory(const struct program *program, int loop) {
    for (int i = ir_loop_end(program, loop); i > loop; i--)
        if (program->items[i].code == IR_LOAD || program->items[i].code == IR_STORE)
            return true;
    return false;
}

/* Going backwards takes inner loops first, and leaves the earlier positions as they were. */
static void expand_loops(struct program *program, int longest, int longest_in_registers) {
    for (int i = program->count - 1; i >= 0; i--) {
        int64_t length = program->items[i].code == IR_LOOP ? iterations(&program->items[i]) : -1;
        if (length >= 0 && length <= (touches_memory(program, i) ? longest : longest_in_registers))
            expand(program, i);
    }
}

void remove_unit_loops(struct program *program) {
    expand_loops(program, 1, 1);
}

void expand_constant_loops(struct program *program, int factor) {
    expand_loops(program, factor < LONGEST_EXPANDED ? factor : LONGEST_EXPANDED, LONGEST_EXPANDED);
}

enum accumulation freest_accumulation(const struct program *program, const struct formula *op) {
    bool adds = op == FORMULA(sum) || op == FORMULA(add);
    bool selects = op == FORMULA(max) || op == FORMULA(min) || op == FORMULA(maximum) ||
                   op == FORMULA(minimum);
    if (!is_float(program->dtype))
        return adds || selects || op == FORMULA(multiply) ? INDEPENDENT : IN_TURN;
    /* Which NaN or zero is selected depends on the order, though not on the grouping. */
    return selects ? GROUPED : adds && program->any_order ? INDEPENDENT : IN_TURN;
}

static int mentions(const struct rewrite *rewrite, int reg) {
    int count = 0;
    for (int i = rewrite->loop; i < rewrite->end; i++) {
        const struct instruction *it = &rewrite->from->items[i];
        count += it->result == reg;
        for (int k = 0; k < MAX_ARITY; k++)
            count += it->operands[k] == reg;
    }
    return count;
}

/* An update in the loop's own body, and the registers that stand for it in each copy. */
struct reduction {
    enum accumulation accumulation;
    int parts[MOST_UNROLLED];
};

static enum accumulation choose_accumulation(const struct rewrite *rewrite,
                                             const struct instruction *update,
                                             enum accumulation wanted) {
    struct program *program = rewrite->from;
    if (update->code != IR_UPDATE || mentions(rewrite, update->operands[0]) > 1 ||
        ir_definition(program, update->operands[0])->type == IR_INDEX ||
        ir_definition(program, update->operands[1])->code == IR_ACCUMULATOR)
        return IN_TURN;
    enum accumulation freest = freest_accumulation(program, update->op);
    if (freest >= wanted)
        return wanted;
    append_text(&program->notes, "# declined to %s %s: that would change the bits\n",
                freest == GROUPED ? "reorder" : "regroup", update->op->name);
    return freest;
}

static void update_by_tree(struct rewrite *rewrite, struct instruction update, int *parts,
                           int count) {
    enum ir_type type = ir_definition(rewrite->from, update.operands[0])->type;
    for (; count > 1; count /= 2)
        for (int k = 0; k < count; k += 2)
            parts[k / 2] =
                ir_append(&rewrite->to, (struct instruction){IR_CALL, type, .op = update.op,
                                                             .operands = {parts[k], parts[k + 1]}});
    update.operands[0] = bound(rewrite, update.operands[0]);
    update.operands[1] = parts[0];
    ir_append(&rewrite->to, update);
}

static void join_reductions(struct rewrite *rewrite, struct reduction *reductions, int factor,
                            enum accumulation accumulation) {
    for (int i = rewrite->loop + 1; i < rewrite->end; i++)
        if (reductions[i].accumulation == accumulation)
            update_by_tree(rewrite, rewrite->from->items[i], reductions[i].parts, factor);
}

/* A reduction for each position in the program. Declares the independent accumulators. */
static struct reduction *plan_reductions(struct rewrite *rewrite, int factor,
                                         enum accumulation wanted) {
    const struct program *program = rewrite->from;
    struct reduction *reductions = allocate(program->count, sizeof *reductions);
    for (int i = rewrite->loop + 1; i < rewrite->end; i++) {
        const struct instruction *it = &program->items[i];
        reductions[i].accumulation = choose_accumulation(rewrite, it, wanted);
        for (int copy = 0; copy < factor && reductions[i].accumulation == INDEPENDENT; copy++) {
            struct instruction accumulator = *ir_definition(program, it->operands[0]);
            accumulator.operands[0] = 0; /* the start value counts once, in the original */
            reductions[i].parts[copy] = ir_append(&rewrite->to, accumulator);
        }
        if (it->code == IR_LOOP)
            i = ir_loop_end(program, i);
    }
    return reductions;
}

static void copy_body(struct rewrite *rewrite, struct reduction *reductions, int copy) {
    for (int i = rewrite->loop + 1; i < rewrite->end; i++) {
        struct instruction it = rewrite->from->items[i];
        if (reductions[i].accumulation == IN_TURN) {
            copy_instruction(rewrite, it);
        } else if (reductions[i].accumulation == GROUPED) {
            reductions[i].parts[copy] = bound(rewrite, it.operands[1]);
        } else {
            it.operands[0] = reductions[i].parts[copy];
            it.operands[1] = bound(rewrite, it.operands[1]);
            ir_append(&rewrite->to, it);
        }
    }
}

void unroll_loop(struct program *program, int loop, int factor, enum accumulation accumulation) {
    struct instruction remainder = program->items[loop], unrolled = remainder;
    remainder.after = unrolled.step *= factor;
    if (unrolled.after % unrolled.step) {
        append_text(&program->notes, "# declined to unroll by %d: the loop is shorter\n", factor);
        return;
    }
    struct rewrite rewrite = start_rewrite(program, loop);
    AUTO_FREE struct reduction *reductions = plan_reductions(&rewrite, factor, accumulation);
    copy_instruction(&rewrite, unrolled);
    for (int copy = 0; copy < factor; copy++) {
        rewrite.bindings[unrolled.result].offset = copy * remainder.step;
        copy_body(&rewrite, reductions, copy);
    }
    join_reductions(&rewrite, reductions, factor, GROUPED);
    copy_instruction(&rewrite, program->items[rewrite.end]);
    join_reductions(&rewrite, reductions, factor, INDEPENDENT);
    if (iterations(&remainder) != 0) {
        copy_instruction(&rewrite, remainder);
        copy_range(&rewrite, loop + 1, rewrite.end + 1);
    }
    finish_rewrite(&rewrite, factor);
}

void interleave_copies(struct program *program, int loop) {
    if (!program->independent)
        return;
    struct instruction *body = &program->items[loop + 1];
    int length = ir_loop_end(program, loop) - loop - 1, copies = (int)program->items[loop].step;
    int each = length / copies, together = copies < INTERLEAVED ? copies : INTERLEAVED;
    AUTO_FREE struct instruction *old = allocate(length, sizeof *old);
    memcpy(old, body, length * sizeof *old);
    for (int i = 0; i < length; i++) {
        int within = i % (each * together);
        body[i] = old[i - within + within % together * each + within / together];
    }
}

static bool still_valid(const struct program *program, const char *stage) {
    return ir_validate(program) || FAIL("the IR is invalid after %s: %s", stage, last_failure());
}

bool run_passes(struct program *program, int factor, enum accumulation accumulation) {
    if (!still_valid(program, "lowering"))
        return false;
    remove_unit_loops(program);
    if (!still_valid(program, "removing loops"))
        return false;
    /* A vector's shuffle is cheap only once its position is a constant. */
    expand_constant_loops(program, program->one_lane ? MOST_UNROLLED : LONGEST_EXPANDED);
    if (!still_valid(program, "expanding loops"))
        return false;
    int last = program->count - 1;
    while (last >= 0 && program->items[last].code != IR_LOOP)
        last--;
    if (last < 0 || factor == 1)
        return true;
    unroll_loop(program, last, factor, accumulation);
    if (!still_valid(program, "unrolling"))
        return false;
    interleave_copies(program, last);
    return still_valid(program, "interleaving");
}
