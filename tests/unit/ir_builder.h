/* Shorthand for writing programs over three arrays: a, b and out. */
#pragma once

#include "codegen/ir.h"

enum { ARG_A, ARG_B, ARG_OUT, ARG_COUNT };

static inline struct program new_program(const struct dtype *dtype) {
    return (struct program){
        .op = FORMULA(add), .dtype = dtype, .steps = {dtype->size, dtype->size, dtype->size}};
}

static inline struct ir_index at(int64_t offset) {
    return (struct ir_index){.offset = offset};
}

static inline struct ir_index plus(int reg, int64_t offset) {
    return (struct ir_index){offset, {{reg, 1}}};
}

static inline struct ir_index dim(struct program *p, int which) {
    return ir_register(ir_append(p, (struct instruction){IR_DIM, IR_INDEX, .arg = which}));
}

static inline int loop(struct program *p, struct ir_index length) {
    return ir_append(p, (struct instruction){IR_LOOP, IR_INDEX, .index = length, .step = 1});
}

static inline void end(struct program *p) {
    ir_append(p, (struct instruction){.code = IR_END});
}

static inline int constant(struct program *p, uint64_t bits) {
    return ir_append(p, (struct instruction){IR_CONSTANT, IR_VALUE, .bits = bits});
}

static inline int load(struct program *p, int arg, struct ir_index index) {
    return ir_append(p, (struct instruction){IR_LOAD, IR_VALUE, .arg = arg, .index = index});
}

static inline void store(struct program *p, int arg, struct ir_index index, int value) {
    ir_append(p, (struct instruction){IR_STORE, .operands = {value}, .arg = arg, .index = index});
}

static inline int call(struct program *p, const struct formula *op, int a, int b) {
    return ir_append(p, (struct instruction){IR_CALL, IR_VALUE, .op = op, .operands = {a, b}});
}

static inline int accumulator(struct program *p, const struct formula *op, uint64_t identity,
                              int from) {
    return ir_append(p, (struct instruction){IR_ACCUMULATOR, IR_VALUE, .op = op, .operands = {from},
                                             .bits = identity});
}

static inline void update(struct program *p, int target, int value) {
    ir_append(p, (struct instruction){IR_UPDATE, .op = ir_definition(p, target)->op,
                                      .operands = {target, value}});
}
