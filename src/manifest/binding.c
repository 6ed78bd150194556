#include "manifest/binding.h"

#include <sys/param.h>

#include "core/text.h"

struct matching {
    const struct document *source;
    const struct signature *signature;
    const struct op *op;
    const char *whose;
    struct binding *binding;
    int sizes[MAX_SIZES]; /* the op's, for each of the signature's */
};

/* A function that overwrites its input serves an op that has none such, but only in place. */
static bool works_only_in_place(const struct op *own, const struct op *op) {
    return own->inputs == own->count && own->output + 1 == own->count && op->inputs == op->output &&
           op->inputs == own->inputs && op->count == op->inputs + 1;
}

static bool pair_operands(const struct matching *it) {
    const struct signature *signature = it->signature;
    const struct op *own = &signature->op, *op = it->op;
    if (!works_only_in_place(own, op)) {
        EACH_OPERAND (i, own)
            it->binding->operands[i] = i;
        return (own->count == op->count && own->inputs == op->inputs &&
                own->output == op->output) ||
               REFUSE_AT(it->source, signature->symbol.at,
                         "it has %d input%s and %d output%s, but %s has %d and %d", own->inputs,
                         plural((size_t)own->inputs), own->count - own->output,
                         plural((size_t)(own->count - own->output)), it->whose, op->inputs,
                         op->count - op->output);
    }
    EACH_OPERAND (i, own) {
        it->binding->operands[i] = 0;
        EACH_OPERAND (other, own)
            it->binding->operands[i] += signature->places[other] < signature->places[i];
    }
    it->binding->implied.only_in_place = 1 + it->binding->operands[own->output];
    return true;
}

static bool shapes_agree(struct matching *it, const struct operand *own,
                         const struct operand *wanted) {
    bool agree = own->rank == wanted->rank;
    for (int i = 0; i < own->rank && agree; i++) {
        struct dimension a = own->shape[i], b = wanted->shape[i];
        if (a.size != NONE && it->sizes[a.size] == NONE)
            it->sizes[a.size] = b.size;
        if (a.other_times && it->sizes[a.other] == NONE)
            it->sizes[a.other] = b.other;
        agree = (a.size == NONE) == (b.size == NONE);
        a.size = a.size == NONE ? NONE : it->sizes[a.size];
        a.other = it->sizes[a.other];
        agree &= same_dimension(a, b);
    }
    return agree;
}

static bool match_operand(struct matching *it, int own_index, int index) {
    const struct operand *own = &it->signature->op.operands[own_index],
                         *wanted = &it->op->operands[index];
    const char *at = it->signature->places[own_index];
    struct contract *implied = &it->binding->implied;
    if (own->dtype != wanted->dtype)
        return REFUSE_AT(it->source, at, "%s is %s, but in %s, %s is %s", own->name,
                         own->dtype->name, it->whose, wanted->name, wanted->dtype->name);
    if (own->rank == 0 && wanted->strided && index < it->op->output) {
        implied->scalar_operands |= 1U << index;
        return true;
    }
    if (!shapes_agree(it, own, wanted) || (own->strided && !wanted->strided))
        return REFUSE_AT(it->source, at, "%s has another extent than %s has in %s", own->name,
                         wanted->name, it->whose);
    implied->dense_operands |= wanted->strided && !own->strided ? 1U << index : 0;
    return true;
}

static void renumber(const struct matching *it) {
    struct binding *binding = it->binding;
    struct prototype *prototype = &binding->prototype;
    const uint8_t *partners = it->signature->implied.step_partners;
    for (struct argument *argument = prototype->arguments;
         argument < prototype->arguments + prototype->count; argument++)
        if (argument->passes != PASS_BITS)
            argument->index =
                (argument->passes == PASS_SIZE ? it->sizes : binding->operands)[argument->index];
    memset(binding->implied.step_partners, 0, sizeof binding->implied.step_partners);
    EACH_OPERAND (i, &it->signature->op)
        if (partners[i])
            binding->implied.step_partners[binding->operands[i]] =
                (uint8_t)(1 + binding->operands[partners[i] - 1]);
}

bool signature_bind(const struct document *source, const struct signature *signature,
                    const struct op *op, const char *whose, struct binding *binding) {
    const struct op *own = &signature->op;
    struct matching it = {source, signature, op, whose, binding, {SIZE_LENGTH, NONE, NONE, NONE}};
    *binding = (struct binding){signature->prototype, signature->implied, {0}};
    if (!pair_operands(&it))
        return false;
    EACH_OPERAND (i, own)
        if (!match_operand(&it, i, binding->operands[i]))
            return false;
    if (binding->implied.only_in_place) {
        binding->implied.words &= ~WORD_NOT_IN_PLACE;
        if (!match_operand(&it, own->output, op->output))
            return false;
    }
    renumber(&it);
    return own->size_count == op->size_count ||
           REFUSE_AT(source, signature->symbol.at, "it has %d sizes, but %s has %d",
                     own->size_count, whose, op->size_count);
}
