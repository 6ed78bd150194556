/* Runs the IR on the scalar reference, so that a pass can be tested without a compiler. */
#pragma once

#include "codegen/ir.h"
#include "core/half.h"
#include "core/memory.h"
#include "reference/reference.h"

/* An index, a partial or a scalar value is in `bits`, with a step of 0. */
struct slot {
    uint64_t bits;
    char *lanes;
    ptrdiff_t step;
    int size;
};

struct state {
    const struct program *program;
    char **args;
    const ptrdiff_t *dims, *steps;
    ptrdiff_t lanes;
    struct slot *slots;
};

static char *lane_at(struct slot *slot, ptrdiff_t lane) {
    return slot->step ? slot->lanes + lane * slot->step : (char *)&slot->bits;
}

static void copy_lanes(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, int size,
                       ptrdiff_t lanes) {
    if (to_step == size && from_step == size)
        memcpy(to, from, (size_t)(lanes * size));
    else
        for (ptrdiff_t i = 0; i < lanes; i++)
            copy_item(to + i * to_step, from + i * from_step, size);
}

static void fill_slot(const struct state *state, struct slot *slot, const char *from,
                      ptrdiff_t step) {
    slot->step = step ? slot->size : 0;
    slot->bits = 0;
    copy_lanes(lane_at(slot, 0), slot->size, from, step, slot->size, step ? state->lanes : 1);
}

static int64_t index_value(const struct state *state, struct ir_index index) {
    int64_t value = index.offset;
    for (int k = 0; k < IR_TERMS; k++)
        value += index.terms[k].scale * (int64_t)state->slots[index.terms[k].reg].bits;
    return value;
}

static uint64_t reduce_lanes(const struct formula *op, const struct dtype *dtype, void *at,
                             ptrdiff_t step, ptrdiff_t n) {
    uint64_t result = 0;
    reference_kernel(op, dtype)((char *[]){at, (char *)&result}, &n, (ptrdiff_t[]){step, 0}, NULL);
    return result;
}

static const struct dtype *ir_partial_dtype(const struct formula *reduction,
                                            const struct dtype *dtype) {
    return reduction == FORMULA(sum) && dtype == DTYPE(f16)
               ? DTYPE(f32)
               : formula_operand_dtype(reduction, dtype, 1);
}

static uint64_t ir_join(const struct formula *reduction, const struct dtype *dtype, uint64_t a,
                        uint64_t b) {
    return reduce_lanes(reduction, ir_partial_dtype(reduction, dtype), (uint64_t[]){a, b}, sizeof a,
                        2);
}

static uint64_t partial_of(const struct state *state, const struct formula *op,
                           struct slot *value) {
    const struct dtype *dtype = state->program->dtype;
    if (op != FORMULA(sum) || dtype != DTYPE(f16))
        return reduce_lanes(op, dtype, lane_at(value, 0), value->step, state->lanes);
    AUTO_FREE float *wide = allocate((size_t)state->lanes, sizeof *wide);
    for (ptrdiff_t i = 0; i < state->lanes; i++)
        wide[i] = half_to_float(dtype, load_bits(lane_at(value, i), dtype->size));
    return reduce_lanes(op, DTYPE(f32), wide, sizeof *wide, state->lanes);
}

static void call_elementwise(const struct state *state, const struct instruction *it,
                             struct slot *result) {
    const struct formula *op = it->op;
    struct slot operands[MAX_ARITY]; /* copied, since the result may be one of them */
    ptrdiff_t steps[MAX_OPERANDS], step = 0;
    bool fills_vary = false; /* the kernel takes scalar fills only */
    for (int k = 0; k < op->inputs; k++) {
        operands[k] = state->slots[it->operands[k]];
        step |= steps[k] = operands[k].step;
        fills_vary |= op->kind == KIND_NAN_TO_NUM && k > 0 && steps[k];
    }
    result->step = step;
    steps[op->inputs] = result->size;
    ptrdiff_t lanes = step ? state->lanes : 1, at_once = fills_vary ? 1 : lanes;
    for (ptrdiff_t lane = 0; lane < lanes; lane += at_once) {
        char *args[MAX_OPERANDS];
        for (int k = 0; k <= op->inputs; k++)
            args[k] = lane_at(k < op->inputs ? &operands[k] : result, lane);
        reference_kernel(op, state->program->dtype)(args, &at_once, steps, NULL);
    }
}

static void run_call(const struct state *state, const struct instruction *it, struct slot *result) {
    struct slot *a = &state->slots[it->operands[0]], *b = &state->slots[it->operands[1]];
    if (!result->lanes && !it->op->reduction)
        result->bits = a->bits + b->bits;
    else if (!it->op->reduction)
        call_elementwise(state, it, result);
    else if (it->operands[1])
        result->bits = ir_join(it->op, state->program->dtype, a->bits, b->bits);
    else
        result->bits = partial_of(state, it->op, a);
}

static void access_memory(const struct state *state, const struct instruction *it) {
    struct slot *slot = &state->slots[it->code == IR_LOAD ? it->result : it->operands[0]];
    ptrdiff_t lanes = slot->lanes ? state->lanes : 1, step = state->steps[it->arg];
    char *at = state->args[it->arg] + index_value(state, it->index) * lanes * step;
    if (it->code == IR_LOAD)
        fill_slot(state, slot, at, slot->lanes ? step : 0);
    else
        copy_lanes(at, step, lane_at(slot, 0), slot->step, slot->size, lanes);
}

static void run_spread(const struct state *state, const struct instruction *it,
                       struct slot *result) {
    ptrdiff_t first = index_value(state, it->index) * state->lanes;
    result->step = result->size;
    for (ptrdiff_t i = 0; i < state->lanes; i++)
        copy_item(lane_at(result, i),
                  lane_at(&state->slots[it->operands[0]], (first + i) / (ptrdiff_t)it->bits),
                  result->size);
}

static void run_start(const struct state *state, const struct instruction *it,
                      struct slot *result) {
    struct slot given = {.bits = it->bits};
    struct slot *from = it->operands[0] ? &state->slots[it->operands[0]] : &given;
    if (it->type == IR_PARTIAL && !it->operands[0])
        result->bits = partial_of(state, it->op, from);
    else
        fill_slot(state, result, lane_at(from, 0), from->step);
}

static void run_range(const struct state *state, int begin, int end) {
    for (int i = begin; i < end; i++) {
        const struct instruction *it = &state->program->items[i];
        struct slot *result = &state->slots[it->code == IR_UPDATE ? it->operands[0] : it->result];
        if (it->code == IR_LOOP) {
            int last = ir_loop_end(state->program, i);
            int64_t length = index_value(state, it->index);
            for (int64_t at = ir_loop_start(it, length); at + it->step <= length; at += it->step) {
                result->bits = (uint64_t)at;
                run_range(state, i + 1, last);
            }
            i = last;
        } else if (it->code == IR_CALL || it->code == IR_UPDATE) {
            run_call(state, it, result);
        } else if (it->code == IR_LOAD || it->code == IR_STORE) {
            access_memory(state, it);
        } else if (it->code == IR_SPREAD) {
            run_spread(state, it, result);
        } else if (it->code == IR_DIM) {
            result->bits = (uint64_t)state->dims[it->arg];
        } else {
            run_start(state, it, result);
        }
    }
}

/* Every value has `lanes` lanes. What comes from constants and from args with step 0 alone stays a
 * scalar, as it would in NumPy, which matters to clip. */
static void ir_interpret(const struct program *program, char **args, const ptrdiff_t *dims,
                         const ptrdiff_t *steps, ptrdiff_t lanes) {
    const struct dtype *dtype = program->dtype;
    size_t registers = (size_t)program->registers + 1, bytes = (size_t)(lanes * dtype->size);
    AUTO_FREE struct slot *slots = allocate(registers, sizeof *slots);
    AUTO_FREE char *memory = allocate(registers, bytes);
    for (const struct instruction *it = program->items; it < program->items + program->count; it++)
        slots[it->result] = (struct slot){
            .lanes = it->type == IR_VALUE ? memory + (size_t)it->result * bytes : NULL,
            .size = it->type == IR_VALUE     ? dtype->size
                    : it->type == IR_PARTIAL ? ir_partial_dtype(it->op, dtype)->size
                                             : DTYPE(i64)->size};
    run_range(&(struct state){program, args, dims, steps, lanes, slots}, 0, program->count);
}
