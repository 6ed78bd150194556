#include "ops/built_in.h"

#include <inttypes.h>

#include "codegen/evaluate.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "reference/reference.h"

static const struct dimension length = {SIZE_LENGTH, 1, .over = 1};

static struct operand array(const char *name, enum role role, const struct dtype *dtype) {
    return (struct operand){name, role, dtype, 1, {length}, .strided = true};
}

/* -8 and 8, or an integer type's quartiles. Golden hashes depend on them. */
static uint64_t usual_bound(const struct dtype *dtype, bool lower) {
    if (is_float(dtype))
        return power_of_two_bits(dtype, 3) | (lower ? sign_bit(dtype) : 0);
    uint64_t quarter = sign_bit(dtype) / 2;
    return lower == (dtype->kind == 'i') ? 3 * quarter : quarter;
}

static void describe_settings(struct op *op) {
    const struct dtype *part = op->dtype->part;
    for (int i = 1; i <= 2 && op->formula->kind == KIND_CLIP; i++) {
        op->operands[i].meaning = i == 1 ? MEANS_LOWER_BOUND : MEANS_UPPER_BOUND;
        op->operands[i].usual = usual_bound(part, i == 1);
    }
    for (int i = 1; i <= 3 && op->formula->kind == KIND_NAN_TO_NUM; i++) {
        uint64_t largest = infinity_bits(part) - 1;
        const uint64_t fills[] = {0, largest, largest | sign_bit(part)};
        op->operands[i] = (struct operand){op->operands[i].name, ROLE_SCALAR, part,
                                           .meaning = MEANS_FILL, .usual = fills[i - 1]};
    }
}

static bool is_among(const struct formula *formula, const struct formula *const *list) {
    while (*list && *list != formula)
        list++;
    return *list;
}

#define IS_AMONG(formula, ...) is_among(formula, (const struct formula *[]){__VA_ARGS__, NULL})

static enum judge judge_of(const struct formula *formula, const struct dtype *dtype) {
    if (formula->kind == KIND_EXPRESSION)
        return JUDGE_COMPOSED;
    if (formula == FORMULA(sum))
        return JUDGE_SUM;
    if (formula->kind == KIND_CONVERSION) /* only a wider format holds every value */
        return formula_operand_dtype(formula, dtype, 1)->size > dtype->size ? JUDGE_EXACT
                                                                            : JUDGE_ROUNDED;
    return IS_AMONG(formula, FORMULA(sqrt), FORMULA(square), FORMULA(reciprocal), FORMULA(deg2rad),
                    FORMULA(rad2deg), FORMULA(add), FORMULA(subtract), FORMULA(multiply),
                    FORMULA(divide))
               ? JUDGE_ROUNDED
               : JUDGE_EXACT;
}

static enum decider decider_of(const struct formula *formula) {
    if (!formula_needs_elements(formula))
        return DECIDED_BY_ALL;
    if (formula->kind == KIND_EXPRESSION)
        return DECIDED_BY_ANY;
    return formula == FORMULA(max) ? DECIDED_BY_GREATEST : DECIDED_BY_LEAST;
}

static struct op describe(const struct formula *formula, const struct dtype *dtype) {
    struct op op = {.name = formula->name,
                    .dtype = dtype,
                    .count = formula->inputs + 1,
                    .sizes = {{"n", .least = formula_needs_elements(formula)}},
                    .size_count = 1,
                    .judge = judge_of(formula, dtype),
                    .decider = decider_of(formula),
                    .elementwise = !formula->reduction,
                    .may_raise_flags = formula->kind == KIND_EXPRESSION,
                    .wants_positive = formula == FORMULA(sqrt),
                    .wants_nans =
                        IS_AMONG(formula, FORMULA(nan_to_num), FORMULA(clip), FORMULA(maximum),
                                 FORMULA(minimum), FORMULA(fmax), FORMULA(fmin)),
                    .formula = formula,
                    .expression = formula->text};
    for (int i = 0; i < formula->inputs; i++)
        op.operands[i] = array(formula->input_names[i], ROLE_INPUT, dtype);
    const struct dtype *result = formula_operand_dtype(formula, dtype, formula->inputs);
    op.operands[formula->inputs] = formula->reduction
                                       ? (struct operand){.name = "out", ROLE_OUTPUT, result}
                                       : array("out", ROLE_OUTPUT, result);
    describe_settings(&op);
    return op;
}

/* Its one kernel copies bytes, so the chunk is in bytes at every dtype. */
static const struct op *register_repeat(const struct dtype *dtype, const struct op *twin) {
    const struct dimension outer = {SIZE_OUTER, 1, .over = 1},
                           chunk = {SIZE_CHUNK, 1, .over = dtype->size};
    return op_register(&(struct op){
        .name = "repeat",
        .dtype = dtype,
        .operands = {{"src", ROLE_INPUT, dtype, 3, {outer, length, chunk}, .strided = false},
                     {"counts", ROLE_INPUT, DTYPE(i64), 1, {length}, .meaning = MEANS_COUNTS},
                     {"out",
                      ROLE_OUTPUT,
                      dtype,
                      3,
                      {outer, {SIZE_TOTAL, 1, .over = 1}, chunk},
                      .strided = false}},
        .count = 3,
        .sizes = {[SIZE_LENGTH] = {"n", .dim = 1},
                  [SIZE_OUTER] = {"outer", .dim = 0, .usual = 1},
                  [SIZE_CHUNK] = {"chunk", .dim = 2, .multiple = dtype->size, .usual = dtype->size},
                  [SIZE_TOTAL] = {"total", .dim = 3}},
        .size_count = 4,
        .reference = {.address = reference_kernel(FORMULA(repeat), dtype)},
        .judge = JUDGE_BYTES,
        .twin = twin,
        .formula = FORMULA(repeat)});
}

void register_built_in_ops(void) {
    const struct op *bytes = register_repeat(DTYPE(u8), NULL);
    for (const struct formula *it = formulas; it < formulas + FORMULA_COUNT; it++)
        for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++)
            if (it != FORMULA(repeat) && formula_has_dtype(it, dtype)) {
                struct op op = describe(it, dtype);
                op.reference.address = reference_kernel(it, dtype);
                op_register(&op);
            } else if (it == FORMULA(repeat) && dtype != bytes->dtype) {
                register_repeat(dtype, bytes);
            }
}

const struct family *register_expression(const char *text) {
    struct expression *expression = expression_parse(text);
    if (!expression)
        return NULL;
    const struct family *known = family_find(expression->op.name);
    if (known || (!expression->op.dtypes && !expression_check_dtype(expression, DTYPE(f32)))) {
        free(expression);
        return known;
    }
    for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++)
        if (formula_has_dtype(&expression->op, dtype)) {
            struct op op = describe(&expression->op, dtype);
            op.reference = (struct function){.address = evaluate_expression,
                                             .data = expression_reference_data(expression, dtype)};
            op_register(&op);
        }
    return family_find(expression->op.name);
}

bool explain_missing_dtype(const struct op *op, const struct dtype *dtype) {
    return !expression_check_dtype((const struct expression *)op->formula, dtype);
}

const struct op *op_with_one_bound(const struct op *op, enum meaning kept) {
    const char *name = kept == MEANS_LOWER_BOUND ? "maximum" : "minimum";
    const struct op *other = family_find(name)->ops[op->dtype->id];
    if (other && other->formula)
        return other;
    set_failure("give %s both bounds, since a manifest has taken the name %s", op->name, name);
    return NULL;
}

bool add_up_counts(ptrdiff_t dims[4], const int64_t *counts, int64_t number, ptrdiff_t *out_bytes) {
    switch (kbench_repeat_size(dims[0], dims[1], dims[2], counts, number, &dims[3], out_bytes)) {
    case KBENCH_OK:
        return true;
    case KBENCH_NEGATIVE_COUNT:
        return FAIL("a count is negative");
    case KBENCH_WRONG_NUMBER_OF_COUNTS:
        return FAIL("it has %" PRId64 " counts, but there are %td elements to repeat", number,
                    dims[1]);
    default:
        return FAIL("the output's size overflows 64 bits");
    }
}

bool op_can_be_generated(const struct op *op) {
    return op->formula && op->formula->kind != KIND_CONVERSION;
}

static bool shares_loops(const struct op *a, const struct op *b) {
    return a->formula->kind == b->formula->kind && a->dtype->size == b->dtype->size &&
           a->operands[a->output].dtype->size == b->operands[b->output].dtype->size &&
           (!a->formula->reduction ||
            (a->judge == b->judge && is_float(a->dtype) == is_float(b->dtype)));
}

const struct op *op_representative(const struct op *op) {
    for (size_t i = 0; op->formula && i < family_count() && family_at(i)->built_in; i++)
        EACH_OP (other, family_at(i))
            if (other->twin == other && shares_loops(other, op))
                return other;
    return op;
}
