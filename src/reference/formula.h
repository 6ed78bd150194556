/* What kbench itself can compute, for any dtype: a row of the table in kbench.h, or an expression
 * made of those. */
#pragma once

#include "core/dtypes.h"
#include "kbench.h"

enum { MAX_INPUTS = 8, MAX_OPERANDS = 12 };

enum formula_kind {
    KIND_UNARY,
    KIND_BINARY,
    KIND_CLIP,
    KIND_NAN_TO_NUM,
    KIND_REDUCTION,
    KIND_CONVERSION,
    KIND_REPEAT,
    KIND_EXPRESSION /* made at run time; its args are its named inputs, then the output */
};

#define FORMULA_ID(name, ...) FORMULA_##name,
enum formula_id { FORMULA_repeat, KBENCH_OPS(FORMULA_ID) FORMULA_COUNT };
#undef FORMULA_ID

struct formula {
    const char *name;
    enum formula_kind kind;
    unsigned dtypes; /* a bit for each enum dtype_id */
    const char *aliases;
    int inputs; /* the output is args[inputs] */
    const char *input_names[MAX_INPUTS];
    const struct formula
        *reduction;   /* sum, max or min where the output is one element, else NULL */
    const char *text; /* of an expression, as typed; NULL for an op of the table */
};

extern const struct formula formulas[FORMULA_COUNT];

#define FORMULA(name) (&formulas[FORMULA_##name])

/* By name or alias, in any letter case. Fails with the nearest name. */
const struct formula *formula_find(const char *name);

static inline bool formula_has_dtype(const struct formula *op, const struct dtype *dtype) {
    return op->dtypes >> dtype->id & 1;
}

/* Fails with the dtypes that the op does have. */
bool formula_check_dtype(const struct formula *op, const struct dtype *dtype);

static inline bool formula_is_elementwise(const struct formula *op) {
    return !op->reduction && op->kind != KIND_REPEAT;
}

/* max and min have no answer for an empty input. */
static inline bool formula_needs_elements(const struct formula *op) {
    return op->reduction && op->reduction != FORMULA(sum);
}

/* The dtype of args[operand], where it differs: fills, counts, widened sums and conversions. */
const struct dtype *formula_operand_dtype(const struct formula *op, const struct dtype *dtype,
                                          int operand);

static inline const char *formula_operand_name(const struct formula *op, int operand) {
    return operand == op->inputs ? "out" : op->input_names[operand];
}

/* The export's name without "kbench_": "sqrt_f32", or "repeat" for any dtype. To be freed. */
char *kernel_name(const struct formula *op, const struct dtype *dtype);
