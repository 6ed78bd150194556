#include "call/admission.h"

#include <math.h>
#include <sys/param.h>

#include "call/confinement.h"
#include "call/given.h"
#include "core/error.h"
#include "core/number.h"

/* An op that copies bytes has no item size, so it gets the widest that could make up a chunk. */
static int64_t natural_alignment(const struct call *call, int operand) {
    const struct op *op = call->op;
    if (op->judge == JUDGE_BYTES && operand != op->counts)
        return (int64_t)1 << __builtin_ctzll((uint64_t)call->sizes[SIZE_CHUNK] | 16);
    return item_size(op, operand);
}

static unsigned step_objections(const struct contract *contract, const struct call *call,
                                int index) {
    const struct operand *operand = &call->op->operands[index];
    int64_t step = call->steps[index], size = operand->dtype->size;
    unsigned objections = 0;
    if (!operand->strided)
        return 0;
    if (contract->scalar_operands >> index & 1)
        return step ? WORD_CONTIGUOUS : 0;
    if (is_bound(operand))
        objections |= step ? WORD_SCALAR_BOUNDS : WORD_ARRAY_BOUNDS;
    if (step != size && !(is_bound(operand) && step == 0))
        objections |= WORD_CONTIGUOUS | (index >= call->op->output ? WORD_CONTIGUOUS_OUTPUT : 0) |
                      (step <= 0 ? WORD_POSITIVE_STRIDES : 0);
    objections = (objections | (step & (size - 1) ? WORD_ITEM_ALIGNED : 0)) & contract->words;
    int partner = contract->step_partners[index] - 1;
    bool defies_prototype =
        (contract->dense_operands >> index & 1 && step != size) ||
        (partner != NONE && step * item_size(call->op, partner) != call->steps[partner] * size) ||
        (contract->longest_span && (double)step * fmax(operand_elements(operand, call->sizes), 1) >
                                       (double)contract->longest_span * (double)size);
    return objections | (defies_prototype ? WORD_CONTIGUOUS : 0);
}

static unsigned address_objections(const struct contract *contract, const struct call *call,
                                   const struct extent *extent, int operand) {
    int64_t natural = natural_alignment(call, operand);
    int64_t wanted = extent->step ? MAX(contract->alignment, 1) : natural;
    int64_t output = extent->first + (call->ahead ? extent->step : 0);
    bool keeps_over_read = operand >= call->op->inputs || !(call->at_end >> extent->home & 1) ||
                           call->gaps[extent->home] >= contract->over_read;
    return (extent->first & (natural - 1) ? WORD_ITEM_ALIGNED : 0) |
           ((extent->first | output) & (wanted - 1) ? WORD_ALIGNED : 0) |
           (keeps_over_read && !(extent->far && contract->over_read > 64) ? 0 : WORD_OVER_READ);
}

/* Rows and a total of counts are no sizes that a caller chooses freely. */
static bool is_narrowed(const struct op *op, int size, unsigned word) {
    return !op_has_counts(op) || size == SIZE_LENGTH || word == WORD_MAX_N ||
           (size == SIZE_CHUNK && word == WORD_MIN_N);
}

static int64_t unit_of(const struct contract *contract, int size) {
    return size == SIZE_LENGTH ? MAX(contract->length_unit, 1) : 1;
}

static unsigned size_objections(const struct contract *contract, const struct op *op, int size,
                                int64_t items) {
    int64_t value = items * unit_of(contract, size);
    return (value < contract->min_n && is_narrowed(op, size, WORD_MIN_N) ? WORD_MIN_N : 0) |
           (value > contract->max_n ? WORD_MAX_N : 0) |
           (value % MAX(contract->multiple, 1) && is_narrowed(op, size, WORD_MULTIPLE_OF)
                ? WORD_MULTIPLE_OF
                : 0);
}

/* Twins are one array, whose values are chosen for the first of them. */
static unsigned twin_objections(const struct contract *contract, const struct call *call,
                                int operand) {
    if (!(call->twins >> operand & 1))
        return 0;
    const struct operand *operands = call->op->operands;
    const struct range *own = contract_range_of(contract, operands[operand].name);
    const struct range *first =
        contract_range_of(contract, operands[call_leader(call, operand)].name);
    bool same = own && first ? own->low == first->low && own->high == first->high : own == first;
    return same ? 0 : WORD_RANGES;
}

unsigned contract_objections(const struct contract *contract, const struct call *call,
                             const struct layout *layout) {
    const struct op *op = call->op;
    unsigned objections = call_folds(call) ? WORD_UFUNC & ~contract->words : 0;
    if (!(contract->words & ~PROMISES))
        return objections;
    if (contract_missing_features(contract))
        return WORD_CPU;
    unsigned against = call->in_place != NONE ? WORD_NOT_IN_PLACE : 0;
    if ((contract->no_overlap && (call->twins || (call->beside != NONE && contract->over_read))) ||
        (contract->only_in_place && call->in_place != contract->only_in_place - 1))
        objections |= WORD_NOT_IN_PLACE;
    for (int size = 0; size < op->size_count; size++)
        against |= size_objections(contract, op, size, layout->sizes[size]);
    EACH_OPERAND (i, op) {
        const struct extent *extent = &layout->extents[i];
        objections |= step_objections(contract, call, i);
        against |=
            address_objections(contract, call, extent, i) | twin_objections(contract, call, i);
        if ((extent->step && labs(extent->step) < extent->dtype->size) || call_interleaves(call, i))
            against |= WORDS_ON_INPUTS; /* since its values are not the ones that were drawn */
    }
    return objections | (against & contract->words);
}

unsigned contract_objections_to_case(const struct contract *contract, const struct test_case *c) {
    unsigned objections = 0;
    if (!(contract->words & ~PROMISES))
        return 0;
    EACH_LENGTH (n, c) {
        struct call call = case_call(c, n);
        struct layout layout;
        call_layout(&call, &layout);
        objections |= contract_objections(contract, &call, &layout);
        for (int i = 0; i < c->op->inputs && c->given; i++) {
            const struct extent *it = &layout.extents[i];
            struct view values = {c->given->values[i], it->step, it->length, it->dtype};
            if (contract_rules_out_values(contract, &c->op->operands[i], values))
                objections |= contract->words & WORDS_ON_INPUTS;
        }
    }
    return objections;
}

struct size_rule contract_size_rule(const struct contract *contract, const struct op *op,
                                    int size) {
    const struct size *own = &op->sizes[size];
    int64_t unit = unit_of(contract, size);
    struct size_rule rule = {own->least, own->most ?: INT64_MAX, own->multiple};
    if (is_narrowed(op, size, WORD_MIN_N))
        rule.least = MAX(rule.least, howmany(contract->min_n, unit));
    if (is_narrowed(op, size, WORD_MULTIPLE_OF) && contract->multiple)
        rule.multiple = least_common_multiple(
            rule.multiple, least_common_multiple(contract->multiple, unit) / unit);
    if (contract->words & WORD_MAX_N)
        rule.most = MIN(rule.most, contract->max_n / unit);
    return rule;
}

int64_t contract_fit_size(const struct contract *contract, const struct op *op, int size,
                          int64_t value) {
    struct size_rule rule = contract_size_rule(contract, op, size);
    if (value < rule.least && (size != SIZE_LENGTH || contract->min_n))
        value += rule.least; /* so that short lengths stay different */
    value = rule.multiple > 1 ? roundup(value, rule.multiple) : value;
    return value > rule.most ? rule.most / rule.multiple * rule.multiple : value;
}

/* An op with blocks or a square has far more elements than its length. */
static int64_t modest_length(const struct test_case *c) {
    int64_t sizes[MAX_SIZES], none[MAX_SIZES];
    memcpy(sizes, memcpy(none, c->sizes, sizeof none), sizeof sizes);
    sizes[SIZE_LENGTH] = c->n;
    none[SIZE_LENGTH] = 0;
    EACH_OPERAND (i, c->op)
        while (operand_elements(&c->op->operands[i], sizes) -
                   operand_elements(&c->op->operands[i], none) >
               fmax(4 * (double)c->n, 0x1p17))
            sizes[SIZE_LENGTH] /= 2;
    return sizes[SIZE_LENGTH];
}

void contract_fit_case(const struct contract *contract, struct test_case *c) {
    const struct op *op = c->op;
    bool counted = op_has_counts(op);
    c->n = op->needs ? modest_length(c) : c->n;
    c->n = contract_fit_size(contract, op, SIZE_LENGTH, c->n);
    for (int size = 1; size < op->size_count - counted; size++)
        c->sizes[size] = contract_fit_size(contract, op, size, c->sizes[size]);
    if (counted && contract->multiple && c->counts.kind == COUNTS_SHARED)
        c->n = roundup(c->n, contract->multiple * MAX(c->counts.low, 1) * c->sizes[SIZE_OUTER] *
                                 c->sizes[SIZE_CHUNK] / op->dtype->size);
    EACH_INPUT (i, op) {
        if ((is_bound(&op->operands[i]) && contract->words & WORD_ARRAY_BOUNDS && !c->steps[i]) ||
            (contract->dense_operands >> i & 1 && !c->steps[i]))
            c->steps[i] = item_size(op, i);
        if (contract->scalar_operands >> i & 1)
            c->steps[i] = 0;
    }
    if (contract->only_in_place && c->in_place == NONE) {
        c->in_place = contract->only_in_place - 1;
        c->steps[op->output] = c->steps[c->in_place];
        c->offsets[op->output] = c->offsets[c->in_place];
    }
}

void contract_fit_call(const struct contract *contract, struct call *call) {
    const struct op *op = call->op;
    for (int size = 0; size < op->size_count - op_has_counts(op); size++)
        if (contract->words & (WORD_MIN_N | WORD_MAX_N | WORD_MULTIPLE_OF) ||
            op->sizes[size].multiple > 1 || op->sizes[size].most)
            call->sizes[size] = contract_fit_size(contract, op, size, call->sizes[size]);
    if (contract->only_in_place && call->in_place == NONE) {
        call->in_place = contract->only_in_place - 1;
        call->steps[op->output] = call->steps[call->in_place];
    }
    for (int i = 0; i < call->op->count && contract->over_read; i++) {
        bool is_read = i < call->op->inputs || (i == call->op->output && call->in_place != NONE);
        int64_t unit = MAX(contract->alignment, natural_alignment(call, i));
        if (is_read && call->at_end >> i & 1 && call->gaps[i] < contract->over_read)
            call->gaps[i] +=
                roundup(contract->over_read - call->gaps[i],
                        contract->words & (WORD_ALIGNED | WORD_ITEM_ALIGNED) ? unit : 1);
    }
}

bool contract_suits_op(const struct contract *contract, const struct op *op) {
    for (int r = 0; r < MOST_RANGES && contract->ranges[r].operand[0]; r++) {
        bool found = false;
        EACH_INPUT (i, op)
            found |= strcmp(contract->ranges[r].operand, op->operands[i].name) == 0;
        if (!found)
            return FAIL("%s has no input called %s", op->name, contract->ranges[r].operand);
    }
    return true;
}
