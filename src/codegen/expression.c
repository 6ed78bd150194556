#include "codegen/expression.h"

#include <stdio.h>

#include "core/hash.h"
#include "core/memory.h"
#include "core/text.h"

static struct {
    int column;
    char cause[512];
} last_blamed;

bool expression_unblame(int *column) {
    *column = last_blamed.column;
    return FAIL("%s", last_blamed.cause);
}

bool expression_blame(const struct expression *expression, int column) {
    enum { SHOWN = 76 };
    last_blamed.column = column;
    snprintf(last_blamed.cause, sizeof last_blamed.cause, "%s", last_failure());
    int first = column < SHOWN ? 0 : column - SHOWN / 2;
    return FAIL("column %d: %s\n  %.*s\n  %*s", column + 1, last_failure(), SHOWN,
                expression->text + first, column - first + 1, "^");
}

bool expression_check_dtype(const struct expression *expression, const struct dtype *dtype) {
    if (!is_float(dtype) && !is_integer(dtype))
        return FAIL("kernels are generated for floats and integers, not %s", dtype->name);
    for (int i = 0; i < expression->count; i++) {
        const struct node *node = &expression->nodes[i];
        uint64_t bits;
        if (node->kind == NODE_CALL && !formula_check_dtype(node->op, dtype))
            return expression_blame(expression, node->column);
        /* A fill that nobody typed is not to blame: its op comes next. */
        if (node->kind == NODE_NUMBER && node->number.kind != NUMBER_LARGEST &&
            !number_bits(node->number, dtype, &bits))
            return expression_blame(expression, node->column);
    }
    return true;
}

static void spell(const struct expression *expression, int index, char **text) {
    const struct node *node = &expression->nodes[index];
    if (node->kind == NODE_INPUT) {
        append_text(text, "%s", expression->op.input_names[node->input]);
    } else if (node->kind == NODE_NUMBER) {
        append_text(text, "%s", number_label(node->number).text);
    } else {
        for (int k = 0; k < node->op->inputs; k++) {
            append_text(text, "%s%s", k ? "," : node->op->name, k ? " " : "(");
            if (k > 0 && node->op->kind == KIND_NAN_TO_NUM)
                append_text(text, "%s=", node->op->input_names[k]);
            spell(expression, node->operands[k], text);
        }
        append_text(text, ")");
    }
}

char *expression_spell(const struct expression *expression) {
    AUTO_FREE char *text = NULL;
    spell(expression, expression->count - 1, &text);
    const struct formula *reduction = expression->op.reduction;
    return reduction ? format_text("%s(%s)", reduction->name, text) : copy_text(text);
}

/* Case names and emitted files hold this name, so the spelling that it hashes never changes. */
void expression_finish(struct expression *expression) {
    struct formula *op = &expression->op;
    AUTO_FREE char *meaning = expression_spell(expression);
    for (int k = 0; k < op->inputs; k++)
        append_text(&meaning, " %s", op->input_names[k]);
    snprintf(expression->name, sizeof expression->name, "expr_%.12s",
             hash_bytes(meaning, strlen(meaning)).hex);
    op->name = expression->name;
    op->text = expression->text;
    op->kind = KIND_EXPRESSION;
    op->aliases = "";
    for (int id = 0; id < DTYPE_COUNT; id++)
        op->dtypes |= (unsigned)expression_check_dtype(expression, &dtypes[id]) << id;
}

struct expression *expression_of(const struct formula *op) {
    struct expression *expression = allocate(1, sizeof *expression);
    if (op->kind == KIND_EXPRESSION) {
        *expression = *(const struct expression *)op;
        return expression;
    }
    expression->op = *op;
    for (int k = 0; k < op->inputs; k++)
        expression->nodes[expression->count++] = (struct node){.kind = NODE_INPUT, .input = k};
    if (!op->reduction)
        expression->nodes[expression->count++] =
            (struct node){.kind = NODE_CALL, .op = op, .operands = {0, 1, 2, 3}};
    return expression;
}
