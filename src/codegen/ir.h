/* The loop IR: a flat list of instructions, in which each loop runs up to its own IR_END.
 *
 * A value is a vector of lanes, and loads and stores count in whole vectors. How many lanes there
 * are is no part of a program, and depends on the ISA that it is compiled for.
 * A register is set once and lasts to the end of its loop. Only accumulators change. */
#pragma once

#include <stdio.h>

#include "codegen/expression.h"

enum { IR_BUDGET = 5000, IR_TERMS = 2, IR_DIMS = 4 };

#define ANY_STEP PTRDIFF_MIN

enum ir_type {
    IR_VOID,
    IR_INDEX,  /* a 64-bit count or position */
    IR_VALUE,  /* lanes of the program's dtype */
    IR_PARTIAL /* a reduction of some elements, not yet rounded to the output's dtype */
};

enum ir_code {
    IR_CONSTANT,    /* `bits` */
    IR_DIM,         /* dims[arg] */
    IR_LOAD,        /* args[arg][index] */
    IR_STORE,       /* args[arg][index] = operand */
    IR_CALL,        /* op(operands). A reduction takes one value, or joins two partials */
    IR_SPREAD,      /* vector number `index` of the operand with each lane `bits` times over */
    IR_ACCUMULATOR, /* of `op`, whose identity is `bits`. It starts as that, or as its operand */
    IR_UPDATE,      /* the first operand, an accumulator, becomes op(itself, the second) */
    IR_LOOP,        /* while result + step <= index */
    IR_END
};

/* The offset plus a multiple of each register. Registers count from 1, and 0 is none. */
struct ir_index {
    int64_t offset;
    struct ir_term {
        int reg;
        int64_t scale;
    } terms[IR_TERMS];
};

struct instruction {
    enum ir_code code;
    enum ir_type type; /* of the result */
    int result;
    const struct formula *op;
    int operands[MAX_ARITY];
    uint64_t bits;
    int arg;
    struct ir_index index;
    int64_t step;
    int64_t after; /* a remainder starts at the last multiple of this in its length; others at 0 */
};

struct program {
    const struct formula *op; /* names the args */
    const struct dtype *dtype;
    ptrdiff_t steps[MAX_OPERANDS]; /* in bytes, as far as they are known */
    bool one_lane;                 /* compiled to single elements, not vectors */
    bool any_order;                /* a float sum may be regrouped */
    bool independent;              /* no iteration reads or writes what another writes */
    struct instruction *items;
    int count, registers;
    char *notes; /* a line for each thing that a pass declined to do, or NULL */
};

/* Gives the result a fresh register, and returns that. */
int ir_append(struct program *program, struct instruction instruction);
void ir_free(struct program *program);

static inline struct ir_index ir_register(int reg) {
    return (struct ir_index){.terms = {{reg, 1}}};
}

static inline bool ir_is_constant(struct ir_index index) {
    return !index.terms[0].reg && !index.terms[1].reg;
}

static inline int64_t ir_loop_start(const struct instruction *loop, int64_t length) {
    return loop->after ? length - length % loop->after : 0;
}

int ir_arity(const struct instruction *instruction);

/* The position of the IR_END of the loop at `loop`. */
int ir_loop_end(const struct program *program, int loop);

/* The instruction that sets a register, or NULL. */
const struct instruction *ir_definition(const struct program *program, int reg);

/* A bit for each input that is known to be a scalar. */
unsigned ir_scalars(const struct program *program);

/* Fails with the position and the rule that it breaks. */
bool ir_validate(const struct program *program);

void ir_print(FILE *stream, const struct program *program);

/* "2 * r1 + 3", which is also C. */
struct label ir_index_label(struct ir_index index);
