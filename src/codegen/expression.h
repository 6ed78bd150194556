/* An expression over the op table, in NumPy's syntax. To the rest of kbench it is one more op. */
#pragma once

#include "codegen/python_number.h"

enum {
    MAX_EXPRESSION_LENGTH = 4096,
    MAX_EXPRESSION_DEPTH = 64,
    MAX_NODES = 256,
    MAX_NAME_LENGTH = 32,
    MAX_ARITY = 4
};

struct node {
    enum { NODE_NONE, NODE_INPUT, NODE_NUMBER, NODE_CALL } kind;
    int column; /* from 0 */
    int input;
    struct number number;
    const struct formula *op;
    int operands[MAX_ARITY]; /* earlier nodes */
};

struct expression {
    struct formula op;
    struct node nodes[MAX_NODES]; /* no two alike; the last is what op.reduction, if any, takes */
    int count;
    char name[24];
    char input_names[MAX_INPUTS][MAX_NAME_LENGTH + 1];
    char text[MAX_EXPRESSION_LENGTH + 1];
};

/* Released with free(). On failure it is NULL, and the message has a caret under the cause. */
struct expression *expression_parse(const char *text);

/* A copy of the expression behind an op, or an op of the table written as one. Not for repeat. */
struct expression *expression_of(const struct formula *op);

/* Fails with a caret under the first op or number that the dtype rules out. */
bool expression_check_dtype(const struct expression *expression, const struct dtype *dtype);

/* In calls alone, with numbers folded: "sum(multiply(x, 0.5))". To be freed. */
char *expression_spell(const struct expression *expression);

/* For the parser. Adds the column and a caret to the last failure, and is false. */
bool expression_blame(const struct expression *expression, int column);

/* Takes those off again, for a caller that has the text in a longer line. Is false. */
bool expression_unblame(int *column);

/* For the parser. Gives the op its name and dtypes, once the nodes are there. */
void expression_finish(struct expression *expression);
