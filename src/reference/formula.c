#include "reference/formula.h"

#include <strings.h>

#include "core/memory.h"
#include "core/text.h"

#define SHAPE_UNARY(op) 1, {"x"}, NULL
#define SHAPE_BINARY(op) 2, {"a", "b"}, NULL
#define SHAPE_CLIP(op) 3, {"x", "lo", "hi"}, NULL
#define SHAPE_NAN_TO_NUM(op) 4, {"x", "nan", "posinf", "neginf"}, NULL
#define SHAPE_CONVERSION SHAPE_UNARY
#define SHAPE_REDUCTION(op) 1, {"x"}, &formulas[FORMULA_##op]

#define DTYPE_BIT(op, kind, dtype) | 1U << DTYPE_##dtype /* NOLINT(bugprone-macro-parentheses) */
#define OP_ROW(op, kind, set, aliases)                                                             \
    {#op, KIND_##kind, 0 KBENCH_##set(DTYPE_BIT, op, kind), aliases, SHAPE_##kind(op), NULL},

const struct formula formulas[FORMULA_COUNT] = {
    {"repeat", KIND_REPEAT, (1U << DTYPE_COUNT) - 1, "", 2, {"src", "counts"}, NULL, NULL},
    KBENCH_OPS(OP_ROW)};

const struct formula *formula_find(const char *name) {
    for (const struct formula *op = formulas; op < formulas + FORMULA_COUNT; op++)
        if (strcasecmp(name, op->name) == 0)
            return op;
    struct nearest nearest = {.typed = name};
    for (const struct formula *op = formulas; op < formulas + FORMULA_COUNT; op++) {
        AUTO_FREE char *spellings = format_text("%s %s", op->name, op->aliases);
        for (char *rest = spellings, *word; (word = next_field(&rest, " ")) && *word;) {
            if (strcasecmp(name, word) == 0)
                return op;
            nearest_offer(&nearest, word);
        }
    }
    set_unknown_failure(&nearest, "op");
    return NULL;
}

bool formula_check_dtype(const struct formula *op, const struct dtype *dtype) {
    if (formula_has_dtype(op, dtype))
        return true;
    AUTO_FREE char *names = NULL;
    for (const struct dtype *other = dtypes; other < dtypes + DTYPE_COUNT; other++)
        if (formula_has_dtype(op, other))
            append_text(&names, "%s%s", names ? ", " : "", other->name);
    return FAIL("%s has no %s kernel; it takes %s", op->text ? op->text : op->name, dtype->name,
                names);
}

const struct dtype *formula_operand_dtype(const struct formula *op, const struct dtype *dtype,
                                          int operand) {
    if (operand == op->inputs && op->reduction == FORMULA(sum) && is_integer(dtype))
        return dtype->kind == 'i' ? DTYPE(i64) : DTYPE(u64);
    if (operand == op->inputs && op->kind == KIND_CONVERSION)
        return dtype_find(op->name + strlen("to_"));
    if (operand == 0 || operand == op->inputs)
        return dtype;
    return op->kind == KIND_REPEAT ? DTYPE(i64) : dtype->part;
}

char *kernel_name(const struct formula *op, const struct dtype *dtype) {
    return op->kind == KIND_REPEAT ? copy_text(op->name)
                                   : format_text("%s_%s", op->name, dtype->name);
}
