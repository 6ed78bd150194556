/* Recursive descent, with Python's precedence. A value becomes one of the expression's nodes only
 * when an op on arrays takes it, so numbers fold first and nothing unused is kept. */
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <strings.h>

#include "codegen/expression.h"
#include "core/memory.h"
#include "core/text.h"

struct parser {
    struct expression *expression;
    const char *at;
    int depth;
};

struct name {
    char text[MAX_NAME_LENGTH + 1];
};

#define REFUSE(parser, column, ...)                                                                \
    (set_failure(__VA_ARGS__), expression_blame((parser)->expression, column), false)

static bool parse_sum(struct parser *parser, struct node *value);
static bool parse_signed(struct parser *parser, struct node *value);

static int next_column(struct parser *parser) {
    parser->at += strspn(parser->at, " ");
    return (int)(parser->at - parser->expression->text);
}

static bool take(struct parser *parser, const char *token) {
    next_column(parser);
    bool found = strncmp(parser->at, token, strlen(token)) == 0;
    parser->at += found ? strlen(token) : 0;
    return found;
}

static bool unexpected(struct parser *parser, const char *wanted) {
    int column = next_column(parser);
    if (!*parser->at)
        return REFUSE(parser, column, "expected %s, but the expression ends", wanted);
    if (!isascii(*parser->at))
        return REFUSE(parser, column, "expected %s, not a character outside ASCII", wanted);
    return REFUSE(parser, column, "expected %s, not '%c'", wanted, *parser->at);
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (text[length] == '_' || (length ? isalnum : isalpha)((unsigned char)text[length]))
        length++;
    return length;
}

static bool take_name(struct parser *parser, const char *wanted, struct name *name) {
    int column = next_column(parser);
    size_t length = name_length(parser->at);
    if (length == 0)
        return unexpected(parser, wanted);
    if (length > MAX_NAME_LENGTH)
        return REFUSE(parser, column, "a name has at most %d characters", MAX_NAME_LENGTH);
    *(char *)mempcpy(name->text, parser->at, length) = '\0';
    parser->at += length;
    return true;
}

static bool same_node(const struct node *a, const struct node *b) {
    return a->kind == b->kind && a->input == b->input && a->op == b->op &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0 &&
           a->number.kind == b->number.kind && a->number.integer == b->number.integer &&
           load_bits(&a->number.real, 8) == load_bits(&b->number.real, 8);
}

static bool keep(struct parser *parser, const struct node *value, int *index) {
    struct expression *expression = parser->expression;
    if (value->kind == NODE_NONE)
        return REFUSE(parser, value->column, "None can only be a bound or a fill");
    if (value->kind == NODE_CALL && value->op->reduction)
        return REFUSE(parser, value->column, "%s must be the outermost call", value->op->name);
    for (*index = 0; *index < expression->count; ++*index)
        if (same_node(&expression->nodes[*index], value))
            return true;
    if (expression->count == MAX_NODES)
        return REFUSE(parser, value->column, "more than %d ops, numbers and inputs", MAX_NODES);
    expression->nodes[expression->count++] = *value;
    return true;
}

static bool apply(struct parser *parser, const struct formula *op, int column,
                  const struct node *operands, struct node *value) {
    struct number numbers[MAX_ARITY];
    int known = 0;
    for (; known < op->inputs && operands[known].kind == NODE_NUMBER; known++)
        numbers[known] = operands[known].number;
    if (known == op->inputs && !op->reduction) {
        int first = operands[0].column < column ? operands[0].column : column;
        *value = (struct node){.kind = NODE_NUMBER, .column = first};
        return number_apply(op, numbers, &value->number) ||
               expression_blame(parser->expression, column);
    }
    struct node call = {.kind = NODE_CALL, .column = column, .op = op};
    for (int k = 0; k < op->inputs; k++)
        if (!keep(parser, &operands[k], &call.operands[k]))
            return false;
    *value = call;
    return true;
}

/* Which operand a keyword names, or 0. */
static int keyword_operand(const struct formula *op, const char *keyword) {
    const char *bound = after_prefix(keyword, "a_") ? keyword + 2 : keyword;
    if (op->kind == KIND_CLIP)
        return strcmp(bound, "min") == 0 ? 1 : 2 * (strcmp(bound, "max") == 0);
    for (int k = 1; k < op->inputs && op->kind == KIND_NAN_TO_NUM; k++)
        if (strcmp(keyword, op->input_names[k]) == 0)
            return k;
    return 0;
}

static bool too_many_arguments(struct parser *parser, const struct formula *op, int column) {
    if (op->kind == KIND_NAN_TO_NUM)
        return REFUSE(parser, column, "%s takes its fills as nan=, posinf= and neginf=", op->name);
    if (formula_needs_elements(op))
        return REFUSE(parser, column, "%s reduces one whole array; %simum compares two", op->name,
                      op->name);
    return REFUSE(parser, column, "%s takes %d argument%s", op->name, op->inputs,
                  op->inputs > 1 ? "s" : "");
}

/* `given` has a bit for each operand seen so far. */
static bool parse_argument(struct parser *parser, const struct formula *op, struct node *operands,
                           unsigned *given) {
    int column = next_column(parser), operand = __builtin_popcount(*given);
    const char *after_name = parser->at + name_length(parser->at);
    if (after_name > parser->at && after_name[strspn(after_name, " ")] == '=') {
        struct name keyword;
        if (!take_name(parser, "a keyword", &keyword) || !take(parser, "="))
            return false;
        operand = keyword_operand(op, keyword.text);
        if (operand == 0)
            return REFUSE(parser, column, "%s takes no %s= here", op->name, keyword.text);
    } else if (operand >= (op->kind == KIND_NAN_TO_NUM ? 1 : op->inputs)) {
        return too_many_arguments(parser, op, column);
    }
    if (*given >> operand & 1)
        return REFUSE(parser, column, "this argument of %s is given twice", op->name);
    *given |= 1U << operand;
    return parse_sum(parser, &operands[operand]);
}

static bool apply_clip(struct parser *parser, const struct formula *op, int column,
                       struct node *operands, struct node *value) {
    bool low = operands[1].kind != NODE_NONE, high = operands[2].kind != NODE_NONE;
    *value = operands[0];
    if (low && high)
        return apply(parser, op, column, operands, value);
    operands[1] = operands[low ? 1 : 2];
    return low == high ||
           apply(parser, low ? FORMULA(maximum) : FORMULA(minimum), column, operands, value);
}

static bool parse_call(struct parser *parser, const char *name, int column, struct node *value) {
    static const struct number fills[] = {
        {NUMBER_INTEGER, 0, 0}, {NUMBER_LARGEST, 0, DBL_MAX}, {NUMBER_LARGEST, 0, -DBL_MAX}};
    const struct formula *op = formula_find(name);
    if (!op)
        return expression_blame(parser->expression, column);
    if (op->kind == KIND_REPEAT)
        return REFUSE(parser, column, "repeat cannot be part of an expression");
    if (op->kind == KIND_CONVERSION)
        return REFUSE(parser, column, "an expression has one dtype throughout; run %s as an --op",
                      op->name);
    struct node operands[MAX_ARITY] = {0};
    unsigned given = 0;
    while (!take(parser, ")")) {
        if (!parse_argument(parser, op, operands, &given))
            return false;
        if (!take(parser, ",") && *parser->at != ')')
            return unexpected(parser, "',' or ')'");
    }
    for (int k = 0; k < (op->kind == KIND_BINARY ? 2 : 1); k++)
        if (!(given >> k & 1))
            return REFUSE(parser, next_column(parser) - 1, "%s needs another argument", op->name);
    for (int k = 1; k < MAX_ARITY && op->kind == KIND_NAN_TO_NUM; k++)
        if (operands[k].kind == NODE_NONE)
            operands[k] = (struct node){NODE_NUMBER, column, .number = fills[k - 1]};
    return op->kind == KIND_CLIP ? apply_clip(parser, op, column, operands, value)
                                 : apply(parser, op, column, operands, value);
}

static bool name_input(struct parser *parser, struct name name, struct node *value) {
    struct formula *op = &parser->expression->op;
    value->kind = NODE_INPUT;
    for (; value->input < op->inputs; value->input++)
        if (strcmp(op->input_names[value->input], name.text) == 0)
            return true;
    if (op->inputs == MAX_INPUTS)
        return REFUSE(parser, value->column, "more than %d inputs", MAX_INPUTS);
    op->input_names[value->input] =
        memcpy(parser->expression->input_names[op->inputs++], name.text, sizeof name.text);
    return true;
}

static bool parse_named(struct parser *parser, struct node *value) {
    static const struct {
        const char *name;
        double value;
        bool bare; /* e alone is an input, as in a + b + c + d + e */
    } constants[] = {
        {"nan", NAN, true}, {"inf", INFINITY, true}, {"pi", M_PI, true}, {"e", M_E, false}};
    bool prefixed = take(parser, "np.") || take(parser, "numpy.");
    int column = next_column(parser);
    struct name name = {0};
    if (!take_name(parser, prefixed ? "a name" : "a number, a name or '('", &name))
        return false;
    if (take(parser, "("))
        return parse_call(parser, name.text, column, value);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (strcasecmp(name.text, constants[i].name) == 0 && (prefixed || constants[i].bare)) {
            value->kind = NODE_NUMBER;
            value->number = (struct number){.kind = NUMBER_REAL, .real = constants[i].value};
            return true;
        }
    if (prefixed)
        return REFUSE(parser, column, "%s is not a call, nor nan, inf, pi or e", name.text);
    if (strcmp(name.text, "True") == 0 || strcmp(name.text, "False") == 0)
        return REFUSE(parser, column, "expressions have no booleans; write 1 or 0");
    return strcasecmp(name.text, "None") == 0 || name_input(parser, name, value);
}

static bool parse_atom(struct parser *parser, struct node *value) {
    *value = (struct node){.column = next_column(parser)};
    if (take(parser, "("))
        return parse_sum(parser, value) && (take(parser, ")") || unexpected(parser, "')'"));
    if (!isdigit((unsigned char)parser->at[*parser->at == '.']))
        return parse_named(parser, value);
    value->kind = NODE_NUMBER;
    return number_scan(&parser->at, &value->number) ||
           expression_blame(parser->expression, value->column);
}

/* NumPy itself turns three powers of an array into ops that kbench has. */
static bool parse_power(struct parser *parser, struct node *value) {
    struct node exponent;
    if (!parse_atom(parser, value))
        return false;
    int column = next_column(parser);
    if (!take(parser, "**"))
        return true;
    if (!parse_signed(parser, &exponent))
        return false;
    if (exponent.kind == NODE_NUMBER && value->kind == NODE_NUMBER)
        return number_power(value->number, exponent.number, &value->number) ||
               expression_blame(parser->expression, column);
    const struct formula *powers[] = {FORMULA(square), FORMULA(sqrt), FORMULA(reciprocal)};
    const char *exponents[] = {"2", "0.5", "-1"};
    for (size_t i = 0; i < COUNT_OF(exponents) && exponent.kind == NODE_NUMBER; i++)
        if (strcmp(number_label(exponent.number).text, exponents[i]) == 0)
            return apply(parser, powers[i], column, value, value);
    return REFUSE(parser, column, "the powers of an array are **2, **0.5 and **-1");
}

static bool parse_signed(struct parser *parser, struct node *value) {
    int column = next_column(parser);
    if (parser->depth++ > MAX_EXPRESSION_DEPTH)
        return REFUSE(parser, column, "nested more than %d deep", MAX_EXPRESSION_DEPTH);
    bool parsed;
    if (take(parser, "-"))
        parsed =
            parse_signed(parser, value) && apply(parser, FORMULA(negative), column, value, value);
    else
        parsed = take(parser, "+") ? parse_signed(parser, value) : parse_power(parser, value);
    parser->depth--;
    return parsed;
}

/* Operands joined from the left by either of two signs. */
static bool parse_chain(struct parser *parser, struct node *value, const char *signs,
                        const struct formula *first, const struct formula *second,
                        bool (*parse_operand)(struct parser *, struct node *)) {
    if (!parse_operand(parser, value))
        return false;
    for (;;) {
        int column = next_column(parser);
        if (*parser->at != signs[0] && *parser->at != signs[1])
            return true;
        const struct formula *op = *parser->at++ == signs[0] ? first : second;
        struct node operands[MAX_ARITY] = {*value};
        if (!parse_operand(parser, &operands[1]) || !apply(parser, op, column, operands, value))
            return false;
    }
}

static bool parse_product(struct parser *parser, struct node *value) {
    return parse_chain(parser, value, "*/", FORMULA(multiply), FORMULA(divide), parse_signed);
}

static bool parse_sum(struct parser *parser, struct node *value) {
    return parse_chain(parser, value, "+-", FORMULA(add), FORMULA(subtract), parse_product);
}

static bool parse_whole(struct parser *parser) {
    struct node value;
    int last;
    if (!parse_sum(parser, &value))
        return false;
    if (*parser->at)
        return unexpected(parser, "+, -, * or /");
    if (parser->expression->op.inputs == 0)
        return REFUSE(parser, 0, "an expression needs a named input, such as x");
    if (value.kind != NODE_CALL || !value.op->reduction)
        return keep(parser, &value, &last);
    parser->expression->op.reduction = value.op;
    return true;
}

struct expression *expression_parse(const char *text) {
    struct expression *expression = allocate(1, sizeof *expression);
    text = after_bom((char *)text);
    size_t length = strnlen(text, MAX_EXPRESSION_LENGTH);
    for (size_t i = 0; i < length; i++) { /* so that it shows on one line, above its caret */
        unsigned char letter = (unsigned char)text[i];
        expression->text[i] = (char)(isspace(letter) ? ' ' : iscntrl(letter) ? '?' : letter);
    }
    struct parser parser = {expression, expression->text, 0};
    if (text[length] ? REFUSE(&parser, (int)length, "longer than %zu characters", length)
                     : parse_whole(&parser)) {
        expression_finish(expression);
        return expression;
    }
    free(expression);
    return NULL;
}
