/* Ops, as described by the table in kbench.h. */
#pragma once

#include "core/dtypes.h"
#include "kbench.h"

enum { MAX_INPUTS = 8, MAX_OPERANDS = MAX_INPUTS + 1 };

enum op_kind {
    KIND_UNARY,
    KIND_BINARY,
    KIND_CLIP,
    KIND_NAN_TO_NUM,
    KIND_REDUCTION,
    KIND_REPEAT,
    KIND_EXPRESSION /* made at run time; its args are its named inputs, then the output */
};

#define OP_ID(name, ...) OP_##name,
enum op_id { OP_repeat, KBENCH_OPS(OP_ID) OP_COUNT };
#undef OP_ID

struct op {
    const char *name;
    enum op_kind kind;
    unsigned dtypes; /* a bit for each enum dtype_id */
    const char *aliases;
    int inputs; /* the output is args[inputs] */
    const char *input_names[MAX_INPUTS];
    const struct op *reduction; /* sum, max or min where the output is one element, else NULL */
    const char *text;           /* of an expression, as typed; NULL for an op of the table */
};

extern const struct op ops[OP_COUNT];

#define OP(name) (&ops[OP_##name])

/* By name or alias, in any letter case. Fails with the nearest name. */
const struct op *op_find(const char *name);

static inline bool op_has_dtype(const struct op *op, const struct dtype *dtype) {
    return op->dtypes >> dtype->id & 1;
}

/* Fails with the dtypes that the op does have. */
bool op_check_dtype(const struct op *op, const struct dtype *dtype);

static inline bool op_is_elementwise(const struct op *op) {
    return !op->reduction && op->kind != KIND_REPEAT;
}

/* max and min have no answer for an empty input. */
static inline bool op_needs_elements(const struct op *op) {
    return op->reduction && op->reduction != OP(sum);
}

/* The dtype of args[operand], where it differs: fills, counts and widened sums. */
const struct dtype *operand_dtype(const struct op *op, const struct dtype *dtype, int operand);

static inline const char *operand_name(const struct op *op, int operand) {
    return operand == op->inputs ? "out" : op->input_names[operand];
}

/* The export's name without "kbench_": "sqrt_f32", or "repeat" for any dtype. To be freed. */
char *kernel_name(const struct op *op, const struct dtype *dtype);
