#include "manifest/declared_op.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>
#include <sys/param.h>

#include "call/admission.h"
#include "core/memory.h"
#include "core/text.h"
#include "ops/expression_reference.h"
#include "ops/registry.h"

/* A new op's description points into this, so it is kept for good. */
struct draft {
    struct op op;
    struct contract needs;
    struct binding reference, prepare;
};

/* The op's name for the input that some prototype of the entry calls `name`. */
static const char *operand_name(const struct declared *it, const char *name) {
    for (size_t i = 0; i <= it->entry->signature_count; i++) {
        const struct signature *signature = i ? it->entry->signatures[i - 1] : it->signature;
        struct binding binding;
        EACH_INPUT (operand, &signature->op)
            if (strcmp(signature->op.operands[operand].name, name) == 0 &&
                signature_bind(&it->manifest->source, signature, it->op, "", &binding))
                return it->op->operands[binding.operands[operand]].name;
    }
    return name;
}

/* NONE for the length, which has words of its own. */
static int size_named(const struct op *op, const char *name) {
    for (int size = 1; size < op->size_count; size++)
        if (strcmp(op->sizes[size].name, name) == 0)
            return size;
    return NONE;
}

static int64_t whole_size(double value) {
    return (int64_t)fmax(fmin(value, 0x1p40), 0);
}

bool declared_add_words(const struct declared *it, const struct rule *rule,
                        struct contract *contract) {
    const struct document *source = &it->manifest->source;
    struct contract written = {0}, words;
    rule_add_words(source, rule, &written);
    words = written;
    memset(words.ranges, 0, sizeof words.ranges);
    int count = 0;
    for (const struct named_range *range = written.ranges;
         range < written.ranges + MOST_RANGES && range->operand[0]; range++) {
        if (size_named(it->op, range->operand) != NONE && !rule->impls.length)
            continue; /* it is in the op's description */
        if (strcmp(range->operand, it->signature->names[MAX_OPERANDS + SIZE_LENGTH]) == 0) {
            words =
                contract_join(words, &(struct contract){WORD_MIN_N | WORD_MAX_N,
                                                        .min_n = whole_size(ceil(range->range.low)),
                                                        .max_n = whole_size(range->range.high)});
            continue;
        }
        words.ranges[count].range = range->range;
        snprintf(words.ranges[count++].operand, sizeof range->operand, "%.*s", LONGEST_OPERAND_NAME,
                 operand_name(it, range->operand));
    }
    words.words &= count ? ~0U : ~(unsigned)WORD_RANGES;
    AUTO_FREE char *text = contract_words(&words, ~0U);
    return (contract_suits_op(&words, it->op) && contract_parse(text ?: "", contract)) ||
           source_blame(source, rule->words.at);
}

static void narrow_size(struct size *size, struct range range) {
    size->least = MAX(size->least, whole_size(ceil(range.low)));
    size->most = MIN(size->most, MAX(whole_size(range.high), 1));
}

/* What holds for every implementation holds for the reference too. */
static bool find_needs(const struct declared *it, struct draft *draft) {
    struct op *op = &draft->op;
    struct contract *needs = &draft->needs;
    for (const struct rule *rule = it->entry->rules;
         rule && rule < it->entry->rules + it->entry->rule_count; rule++) {
        struct contract written = {0};
        if (rule->impls.length)
            continue;
        rule_add_words(&it->manifest->source, rule, &written);
        for (int i = 0; i < MOST_RANGES; i++)
            if (size_named(op, written.ranges[i].operand) != NONE)
                narrow_size(&op->sizes[size_named(op, written.ranges[i].operand)],
                            written.ranges[i].range);
        if (!declared_add_words(it, rule, needs))
            return false;
    }
    *needs = contract_join(contract_on_calls(needs), &draft->reference.implied);
    for (int i = 0; i < op->size_count; i++) {
        struct size *size = &op->sizes[i];
        struct size_rule rule = contract_size_rule(needs, op, i);
        size->multiple = rule.multiple;
        size->least = roundup(rule.least, rule.multiple);
        size->usual = i == SIZE_LENGTH ? 0 : contract_fit_size(needs, op, i, size->usual);
        if (size->least > rule.most)
            return REFUSE_AT(&it->manifest->source, it->entry->name.at,
                             "its extents and contract leave no value for %s", size->name);
    }
    op->needs = needs;
    return true;
}

static bool bind_helper(const struct declared *it, struct libraries *libraries,
                        const struct helper *helper, struct binding *binding,
                        struct function *function) {
    const struct document *source = &it->manifest->source;
    if (!helper->at)
        return true;
    *function =
        (struct function){.prototype = &binding->prototype,
                          .library = library_of_helper(libraries, it->manifest, it->entry, helper)};
    if (!function->library || !signature_bind(source, helper->signature ?: it->entry->signatures[0],
                                              it->op, "the reference", binding))
        return false;
    function->symbol = keep_for_good(excerpt_text(helper->symbol));
    return true;
}

static bool take_reference(const struct declared *it, struct libraries *libraries,
                           struct draft *draft) {
    const struct document *source = &it->manifest->source;
    const struct op_entry *entry = it->entry;
    struct op *op = &draft->op;
    op->judge = JUDGE_EXACT;
    EACH_OUTPUT (i, op)
        op->judge = is_float(op->operands[i].dtype->part) ? JUDGE_COMPOSED : op->judge;
    op->may_raise_flags = true;
    op->decider = op->operands[op->output].rank == 0 ? DECIDED_BY_ANY : DECIDED_BY_ALL;
    if (!entry->reference.expression.length)
        return bind_helper(it, libraries, &entry->reference, &draft->reference, &op->reference);
    AUTO_FREE char *text = excerpt_text(entry->reference.expression);
    int column = 0;
    draft->reference.implied = (struct contract){.length_unit = it->signature->implied.length_unit};
    for (size_t i = 0; i < entry->signature_count; i++)
        EACH_OPERAND (k, op)
            op->operands[k].strided |=
                op->operands[k].rank && entry->signatures[i]->op.operands[k].strided;
    return op_take_expression(op, text, &column) ||
           source_blame(source, entry->reference.expression.at + column);
}

/* kbench's op of that name makes way, but for the dtypes that other entries use. */
static void take_name(const char *name, struct declared_list list) {
    unsigned used = 0;
    for (size_t i = 0; i < list.count; i++)
        if (!list.items[i]->entry->reference.at && strcasecmp(list.items[i]->op->name, name) == 0)
            used |= 1U << list.items[i]->op->dtype->id;
    family_declare(name, used);
}

static const struct op *register_new(struct declared it, struct libraries *libraries,
                                     struct declared_list list) {
    const struct op_entry *entry = it.entry;
    struct draft *draft = keep_for_good(allocate(1, sizeof *draft));
    it.signature = entry->reference.signature ?: it.signature;
    draft->op = it.signature->op;
    it.op = &draft->op;
    draft->op.name = keep_for_good(excerpt_text(entry->name));
    draft->op.counts = NONE;
    if (!take_reference(&it, libraries, draft) || !find_needs(&it, draft) ||
        !bind_helper(&it, libraries, &entry->prepare, &draft->prepare, &draft->op.prepare))
        return NULL;
    take_name(draft->op.name, list);
    const struct op *op = op_register(&draft->op);
    if (!op)
        (void)REFUSE_AT(&it.manifest->source, entry->name.at, "%s; give this one another name",
                        last_failure());
    return op;
}

/* A reference function serves one dtype, and an expression each that its prototypes have. */
static const struct op *find_new_op(struct declared_list list, size_t index,
                                    struct libraries *libraries) {
    const struct declared *it = list.items[index];
    for (size_t i = index; i-- > 0 && list.items[i]->entry == it->entry;)
        if (!it->entry->reference.expression.length ||
            list.items[i]->op->dtype == it->signature->op.dtype)
            return list.items[i]->op;
    return register_new(*it, libraries, list);
}

static const struct op *find_known_op(const struct declared *it) {
    AUTO_FREE char *name = excerpt_text(it->entry->name);
    const struct family *family = family_find(name);
    const struct op *op = family ? family_op(family, it->signature->op.dtype) : NULL;
    if (op && op_has_counts(op))
        set_failure("no prototype shows the shape of kbench's %s, which takes a plug-in", op->name);
    else if (op)
        return op;
    (void)REFUSE_AT(&it->manifest->source, family ? it->signature->symbol.at : it->entry->name.at,
                    "%s%s An op of your own needs a line such as 'reference %s_c'", last_failure(),
                    strchr(last_failure(), '?') ? "" : ".", name);
    return NULL;
}

static bool bind(struct declared *it) {
    AUTO_FREE char *whose = it->entry->reference.at ? copy_text("the reference")
                                                    : format_text("kbench's %s", it->op->name);
    return signature_bind(&it->manifest->source, it->signature, it->op, whose, &it->binding);
}

/* kbench's own ops are found first, as a new op may then take the name of one. */
bool declare_ops(const struct manifest *manifests, size_t count, struct libraries *libraries,
                 struct declared_list *list) {
    for (const struct manifest *manifest = manifests; manifest < manifests + count; manifest++)
        for (const struct op_entry *entry = manifest->entries;
             entry < manifest->entries + manifest->count; entry++)
            for (size_t i = 0; i < entry->signature_count; i++) {
                struct declared *it = allocate(1, sizeof *it);
                *it = (struct declared){manifest, entry, .signature = entry->signatures[i]};
                APPEND(list->items, list->count, it);
                if (!entry->reference.at && !((it->op = find_known_op(it)) && bind(it)))
                    return false;
            }
    for (size_t i = 0; i < list->count; i++) {
        struct declared *it = list->items[i];
        if (!it->op && !((it->op = find_new_op(*list, i, libraries)) && bind(it)))
            return false;
    }
    return true;
}
