#include "manifest/signature.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>

#include "arch/value_loop.h"
#include "core/memory.h"
#include "core/number.h"
#include "engine/invoke.h"

/* Enough that a wrong advance from row to row shows, and few enough to keep calls cheap. */
enum { USUAL_ROWS = 3 };

struct reading {
    const struct document *source;
    const struct declaration *declaration;
    struct signature *signature;
    int sizes[MAX_SIZES]; /* the parameter that holds each */
    int size_count;
    bool holds_step[MAX_ARGUMENTS];
};

#define EACH_PARAMETER(it, declaration)                                                            \
    for (const struct c_parameter *it = (declaration)->parameters;                                 \
         it < (declaration)->parameters + (declaration)->count; it++)

static int parameter_named(const struct declaration *declaration, struct excerpt name) {
    EACH_PARAMETER(it, declaration)
    if (name.length && excerpts_equal(it->name, name))
        return (int)(it - declaration->parameters);
    return NONE;
}

static int size_named(const struct reading *reading, struct excerpt name) {
    int parameter = parameter_named(reading->declaration, name);
    for (int i = 0; i < MIN(reading->size_count, MAX_SIZES); i++)
        if (reading->sizes[i] == parameter)
            return i;
    return NONE;
}

static int64_t greatest_of(const struct dtype *dtype) {
    return (int64_t)MIN(all_bits(dtype) >> (dtype->kind == 'i'), (uint64_t)INT64_MAX);
}

/* The integer parameter that an extent names, or NONE and a failure. */
static int find_count(const struct reading *reading, struct excerpt name, const char *what) {
    int index = parameter_named(reading->declaration, name);
    if (index == NONE) {
        (void)REFUSE_AT(reading->source, name.at, "unknown %s '%.*s': no parameter has that name",
                        what, EXCERPT(name));
        return NONE;
    }
    const struct c_parameter *it = &reading->declaration->parameters[index];
    if (!it->rank && is_integer(it->type.dtype) && it->type.lanes == 1)
        return index;
    (void)REFUSE_AT(reading->source, name.at, "%.*s is not an integer, so it cannot be a %s",
                    EXCERPT(name), what);
    return NONE;
}

static bool add_size(struct reading *reading, struct excerpt name) {
    int index = find_count(reading, name, "size");
    if (index == NONE || size_named(reading, name) != NONE)
        return index != NONE;
    if (reading->declaration->parameters[index].value.length)
        return REFUSE_AT(reading->source, name.at, "%.*s is fixed, so write its value here",
                         EXCERPT(name));
    if (reading->size_count == MAX_SIZES)
        return REFUSE_AT(reading->source, name.at, "more than the limit of %d sizes", MAX_SIZES);
    reading->sizes[reading->size_count++] = index;
    if (excerpt_is(name, "n")) { /* which is the length in every name */
        reading->sizes[reading->size_count - 1] = reading->sizes[0];
        reading->sizes[0] = index;
    }
    return true;
}

/* The length is the size called n, or else the innermost of the first array. */
static bool find_sizes(struct reading *reading) {
    EACH_PARAMETER(it, reading->declaration) {
        if (it->name.length && parameter_named(reading->declaration, it->name) !=
                                   it - reading->declaration->parameters)
            return REFUSE_AT(reading->source, it->name.at, "two parameters are called %.*s",
                             EXCERPT(it->name));
        for (int i = it->rank - 1; i >= 0; i--)
            if ((it->shape[i].size.length && !add_size(reading, it->shape[i].size)) ||
                (it->shape[i].other.length && !add_size(reading, it->shape[i].other)))
                return false;
    }
    EACH_PARAMETER(it, reading->declaration) {
        int step = it->step.length ? find_count(reading, it->step, "step") : NONE;
        if (!it->step.length)
            continue;
        if (step == NONE)
            return false;
        if (it->rank > 1 || !it->shape[0].size.length)
            return REFUSE_AT(reading->source, it->step.at,
                             "only an array of one size takes a step; for rows with no gaps, "
                             "fix the parameter at a size, as in int lda = cols");
        if (size_named(reading, it->step) != NONE ||
            reading->declaration->parameters[step].value.length)
            return REFUSE_AT(reading->source, it->step.at, "%.*s is %s, so it cannot be a step",
                             EXCERPT(it->step),
                             size_named(reading, it->step) != NONE ? "a size" : "fixed");
        reading->holds_step[step] = true;
    }
    return true;
}

/* Where every array divides the length alike, as with bytes/4, kbench counts items. */
static int64_t length_unit(const struct reading *reading) {
    int64_t unit = 0;
    EACH_PARAMETER(it, reading->declaration)
    for (const struct written_dimension *d = it->shape; d < it->shape + it->rank; d++)
        if (size_named(reading, d->size) == SIZE_LENGTH ||
            size_named(reading, d->other) == SIZE_LENGTH)
            unit = d->times == 1 && !d->plus && !d->other.length && (!unit || unit == d->over)
                       ? d->over
                       : 1;
    return MAX(unit, 1);
}

static char *keep_name(struct signature *signature, int slot, struct excerpt name) {
    snprintf(signature->names[slot], sizeof signature->names[slot], "%.*s", EXCERPT(name));
    return signature->names[slot];
}

static void describe_sizes(const struct reading *reading) {
    struct signature *signature = reading->signature;
    struct op *op = &signature->op;
    op->size_count = MAX(reading->size_count, 1);
    op->sizes[SIZE_LENGTH] = (struct size){.name = "n", .multiple = 1};
    signature->prototype.length_unit = signature->implied.length_unit = length_unit(reading);
    for (int i = 0; i < reading->size_count; i++) {
        const struct c_parameter *it = &reading->declaration->parameters[reading->sizes[i]];
        int64_t most = greatest_of(it->type.dtype);
        if (i != SIZE_LENGTH)
            op->sizes[i] = (struct size){signature->names[MAX_OPERANDS + i], i, .multiple = 1,
                                         .usual = USUAL_ROWS, .most = most};
        else if (most < INT64_MAX)
            signature->implied.max_n = most;
        keep_name(signature, MAX_OPERANDS + i, it->name);
    }
}

/* A function without sizes is called once for each of n items, so its operands gain a dimension. */
static void describe_shape(const struct reading *reading, const struct c_parameter *parameter,
                           struct operand *operand) {
    struct signature *signature = reading->signature;
    if (signature->prototype.lanes && parameter->type.lanes == signature->prototype.lanes)
        operand->shape[operand->rank++] = (struct dimension){SIZE_LENGTH, 1, .over = 1};
    for (const struct written_dimension *it = parameter->shape;
         it < parameter->shape + parameter->rank; it++) {
        struct dimension dimension = {
            size_named(reading, it->size),         it->times, it->over, it->plus, it->other_times,
            MAX(size_named(reading, it->other), 0)};
        struct dimension *last = operand->shape + MAX(operand->rank - 1, 0);
        if (dimension.size == SIZE_LENGTH)
            dimension.over /= signature->prototype.length_unit;
        if (dimension.size != NONE && dimension.plus % dimension.over == 0 &&
            dimension.other_times % dimension.over == 0) { /* but (n+7)/8 rounds */
            int64_t *multiple = &signature->op.sizes[dimension.size].multiple;
            *multiple = least_common_multiple(*multiple, dimension.over);
        }
        if (operand->rank == MAX_DIMENSIONS)
            last->times *= dimension.times;
        else if (dimension.size != NONE || dimension.times > 1)
            operand->shape[operand->rank++] = dimension;
    }
    if (operand->role < ROLE_IN_OUT)
        operand->role = operand->rank ? ROLE_INPUT : ROLE_SCALAR;
    operand->strided = parameter->step.length;
}

static bool has_operand_named(const struct op *op, const char *name) {
    EACH_OPERAND (i, op)
        if (strcmp(op->operands[i].name, name) == 0)
            return true;
    return false;
}

/* Gives its number, or NONE and a failure. */
static int add_operand(const struct reading *reading, const struct c_parameter *parameter) {
    struct signature *signature = reading->signature;
    struct op *op = &signature->op;
    if (op->count == MAX_OPERANDS) {
        (void)REFUSE_AT(reading->source, parameter->at,
                        "more than the limit of %d arrays, scalars and results", MAX_OPERANDS);
        return NONE;
    }
    char *name = keep_name(signature, op->count, parameter->name);
    for (int k = 1; !parameter->name.length; k++) {
        snprintf(name, sizeof *signature->names, k == 1 ? "%s" : "%s%d",
                 parameter->role == ROLE_OUTPUT ? "out" : "x", k);
        if (!has_operand_named(op, name) &&
            parameter_named(reading->declaration, (struct excerpt){name, (int)strlen(name)}) ==
                NONE)
            break;
    }
    struct operand *operand = &op->operands[op->count];
    *operand = (struct operand){name, parameter->role, parameter->type.dtype, .rank = 0};
    describe_shape(reading, parameter, operand);
    signature->places[op->count] = parameter->at;
    op->inputs += operand->role != ROLE_OUTPUT;
    op->output += operand->role < ROLE_IN_OUT;
    return op->count++;
}

static bool parse_fixed(const struct reading *reading, const struct c_parameter *parameter,
                        struct argument *argument) {
    struct excerpt value = parameter->value;
    const struct dtype *dtype = parameter->type.dtype;
    AUTO_FREE char *text = excerpt_text(value);
    char *end = text;
    argument->index = size_named(reading, value);
    argument->passes = argument->index != NONE && is_integer(dtype) ? PASS_SIZE : PASS_BITS;
    if (argument->passes == PASS_SIZE || excerpt_is(value, "NULL") || excerpt_is(value, "false"))
        return true;
    if (dtype->size > 8 || parameter->type.lanes > 1)
        return REFUSE_AT(reading->source, value.at, "a %s cannot be fixed",
                         parameter->type.lanes > 1 ? "vector" : dtype->name);
    double real = excerpt_is(value, "true")                                 ? 1
                  : value.length == 3 && text[0] == '\'' && text[2] == '\'' ? text[1]
                                                                            : strtod(text, &end);
    bool is_whole = end == text ? real != 0 : !end[strspn(end, "uUlLfF")];
    return parse_element(text, dtype->part, &argument->bits) ||
           (is_whole && element_from_double(real, dtype->part, &argument->bits)) ||
           REFUSE_AT(reading->source, value.at, "expected a size, or a number that %s holds",
                     dtype->name);
}

static bool is_operand(const struct reading *reading, const struct c_parameter *parameter) {
    return !parameter->value.length && size_named(reading, parameter->name) == NONE &&
           !reading->holds_step[parameter - reading->declaration->parameters];
}

/* Operands come by role, with an output of one element after the arrays. */
static int turn_of(const struct c_parameter *parameter) {
    bool is_one =
        parameter->rank == 1 && !parameter->shape->size.length && parameter->shape->times == 1;
    return parameter->role < ROLE_IN_OUT ? 0 : parameter->role == ROLE_IN_OUT ? 1 : 2 + is_one;
}

static void pass_step(const struct reading *reading, const struct c_parameter *array, int operand) {
    struct contract *implied = &reading->signature->implied;
    int step = parameter_named(reading->declaration, array->step);
    struct argument *argument = &reading->signature->prototype.arguments[step];
    int64_t most = greatest_of(reading->declaration->parameters[step].type.dtype);
    if (argument->passes == PASS_STEP)
        implied->step_partners[operand] = (uint8_t)(1 + argument->index);
    else
        *argument = (struct argument){PASS_STEP, operand, .bits = 0};
    if (most < INT64_MAX)
        implied->longest_span = implied->longest_span ? MIN(implied->longest_span, most) : most;
}

static bool describe_operands(const struct reading *reading) {
    const struct declaration *declaration = reading->declaration;
    struct prototype *prototype = &reading->signature->prototype;
    for (int turn = 0; turn < 4; turn++)
        EACH_PARAMETER(it, declaration) {
            if (turn_of(it) != turn || !is_operand(reading, it))
                continue;
            int operand = add_operand(reading, it);
            if (operand == NONE)
                return false;
            prototype->arguments[it - declaration->parameters] =
                (struct argument){it->rank ? PASS_ADDRESS : PASS_VALUE, operand, .bits = 0};
            if (it->step.length)
                pass_step(reading, it, operand);
        }
    struct c_parameter result = {declaration->symbol.at, .type = declaration->returns, ROLE_OUTPUT};
    prototype->returns = result.type.dtype ? add_operand(reading, &result) : NONE;
    if (result.type.dtype && prototype->returns == NONE)
        return false;
    return reading->signature->op.output < reading->signature->op.count ||
           REFUSE_AT(reading->source, declaration->symbol.at,
                     "it has no output: neither a return value nor an array that is not const");
}

static bool describe_arguments(const struct reading *reading) {
    struct signature *signature = reading->signature;
    int floats = 0, integers = 0;
    signature->prototype.count = reading->declaration->count;
    EACH_PARAMETER(it, reading->declaration) {
        struct argument *argument =
            &signature->prototype.arguments[it - reading->declaration->parameters];
        argument->dtype = it->type.dtype;
        if (!signature->op.dtype && is_operand(reading, it) && it->role != ROLE_OUTPUT)
            signature->op.dtype = it->type.dtype;
        if (size_named(reading, it->name) != NONE)
            *argument =
                (struct argument){PASS_SIZE, size_named(reading, it->name), it->type.dtype, 0};
        if (it->value.length && !parse_fixed(reading, it, argument))
            return false;
        bool in_floats = !it->rank && is_float(it->type.dtype->part);
        *(in_floats ? &floats : &integers) += it->rank ? 1 : dtype_parts(it->type.dtype);
        if (floats > FLOAT_REGISTERS || integers > MOST_INTEGER_ARGUMENTS)
            return REFUSE_AT(reading->source, it->at, "more than the limit of %d %s",
                             in_floats ? FLOAT_REGISTERS : MOST_INTEGER_ARGUMENTS,
                             in_floats ? "floats passed by value" : "integers and pointers");
    }
    signature->op.dtype = signature->op.dtype ?: signature->op.operands[0].dtype;
    return true;
}

static bool find_lanes(const struct reading *reading) {
    const struct declaration *declaration = reading->declaration;
    struct signature *signature = reading->signature;
    int lanes = declaration->returns.lanes, widest = 0;
    EACH_PARAMETER(it, declaration)
    lanes = MAX(lanes, it->type.lanes);
    signature->prototype.lanes = reading->size_count ? 0 : lanes;
    if (lanes == 1)
        return true;
    const char *wrong = declaration->returns.lanes != lanes ? declaration->symbol.at : NULL;
    EACH_PARAMETER(it, declaration) {
        bool is_real = it->type.lanes == 1 && !it->rank && is_float(it->type.dtype);
        if ((it->type.lanes != lanes && !is_real) || it->value.length ||
            it - declaration->parameters == MOST_VECTOR_ARGUMENTS)
            wrong = wrong ?: it->at;
        widest = MAX(widest, it->type.lanes * it->type.dtype->size);
    }
    if (wrong)
        return REFUSE_AT(reading->source, wrong,
                         "a vector function returns a vector, and takes up to %d floats or "
                         "vectors with as many lanes",
                         MOST_VECTOR_ARGUMENTS);
    signature->prototype.vector_bytes = MAX(widest, lanes * declaration->returns.dtype->size);
    return true;
}

struct signature *signature_parse(struct scanner *scanner) {
    struct declaration declaration;
    if (!declaration_parse(scanner, &declaration))
        return NULL;
    struct signature *signature = allocate(1, sizeof *signature);
    struct reading reading = {scanner->source, &declaration, signature, {0}, 0, {false}};
    signature->symbol = declaration.symbol;
    bool sized = find_sizes(&reading) && find_lanes(&reading);
    if (sized)
        describe_sizes(&reading);
    if (!sized || !describe_operands(&reading) || !describe_arguments(&reading)) {
        free(signature);
        return NULL;
    }
    signature->implied.words = WORD_ITEM_ALIGNED | WORD_NOT_IN_PLACE | WORD_POSITIVE_STRIDES |
                               (signature->implied.max_n ? WORD_MAX_N : 0);
    signature->implied.no_overlap = true;
    int bytes = signature->prototype.vector_bytes;
    signature->implied.registers = bytes > 32 ? FEATURE(AVX512F) : bytes > 16 ? FEATURE(AVX) : 0;
    return signature;
}
