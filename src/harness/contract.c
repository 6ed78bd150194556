#include "harness/contract.h"

#include <strings.h>
#include <sys/param.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"

enum { MOST_ULPS = 1000000000 };

/* One for each bit of enum relaxation. */
static const char *const names[] = {
    "not-in-place", "scalar-bounds", "array-bounds", "item-aligned",    "contiguous", "aligned",
    "flags",        "nan-bits",      "zero-sign",    "signalling-nans", "order",      "ulp"};
_Static_assert(1 << (COUNT_OF(names) - 1) == RELAX_LAST, "a word for each relaxation");

static bool parse_amount(const char *text, struct contract *word) {
    int64_t amount = BUFFER_ALIGNMENT;
    if (word->relaxations == RELAX_ULP) {
        if (!text || !parse_integer_in(text, 0, MOST_ULPS, &amount))
            return FAIL("ulp takes a number from 0 to %d, as in ulp=1", MOST_ULPS);
        *word = (struct contract){amount ? RELAX_ULP : 0, .ulps = (unsigned)amount};
    } else if (word->relaxations == RELAX_ALIGNED) {
        if (text && !(parse_integer_in(text, 2, BUFFER_ALIGNMENT, &amount) && powerof2(amount)))
            return FAIL("aligned takes a power of two up to %d, as in aligned=32",
                        BUFFER_ALIGNMENT);
        word->alignment = (unsigned)amount;
    } else if (text) {
        return FAIL("%s takes no value", names[__builtin_ctz(word->relaxations)]);
    }
    return true;
}

bool contract_parse(const char *words, struct contract *contract) {
    AUTO_FREE char *copy = copy_text(words);
    for (char *rest = copy, *text; (text = next_field(&rest, " ,\t"));) {
        if (!*text)
            continue;
        int index = find_name(strsep(&text, "="), names, COUNT_OF(names), "relaxation");
        if (index < 0)
            return false;
        struct contract word = {.relaxations = 1U << index};
        if (!parse_amount(text, &word))
            return false;
        *contract = contract_join(*contract, word);
    }
    unsigned bounds = RELAX_SCALAR_BOUNDS | RELAX_ARRAY_BOUNDS;
    return (contract->relaxations & bounds) != bounds ||
           FAIL("scalar-bounds and array-bounds together leave nothing to check");
}

char *contract_words(struct contract contract) {
    char *words = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        unsigned bit = contract.relaxations & 1U << i;
        if (bit)
            append_text(&words, "%s%s", words ? " " : "", names[i]);
        if (bit == RELAX_ULP || bit == RELAX_ALIGNED)
            append_text(&words, "=%u", bit == RELAX_ULP ? contract.ulps : contract.alignment);
    }
    return words;
}

struct contract contract_join(struct contract a, struct contract b) {
    return (struct contract){a.relaxations | b.relaxations, MAX(a.ulps, b.ulps),
                             MAX(a.alignment, b.alignment)};
}

bool contract_is_looser(struct contract contract, struct contract than) {
    return (contract.relaxations & ~than.relaxations) || contract.ulps > than.ulps ||
           contract.alignment > than.alignment;
}

/* A repeat has no dtype, so its item is the widest that could make up a chunk. */
static unsigned repeat_objections(const struct layout *layout, unsigned alignment) {
    uintptr_t arrays = layout->addresses[0] | layout->addresses[2];
    uintptr_t item = (uintptr_t)1 << __builtin_ctzll((uint64_t)layout->chunk | 16);
    if (layout->addresses[1] % sizeof(int64_t))
        return RELAX_ITEM_ALIGNED | RELAX_ALIGNED;
    uintptr_t counts = layout->steps[1] ? layout->addresses[1] : 0;
    return (arrays % item ? RELAX_ITEM_ALIGNED : 0) |
           ((arrays | counts) % alignment ? RELAX_ALIGNED : 0);
}

static unsigned operand_objections(const struct layout *layout, int operand, unsigned alignment) {
    const struct formula *op = layout->op;
    int size = formula_operand_dtype(op, layout->dtype, operand)->size;
    ptrdiff_t step = layout->steps[operand];
    uintptr_t address = layout->addresses[operand];
    bool output = operand == op->inputs;
    bool bound = op->kind == KIND_CLIP && operand > 0 && !output;
    bool single = output ? op->reduction != NULL : op->kind == KIND_NAN_TO_NUM && operand > 0;
    unsigned objections = 0;
    if (step != size && !single && !(bound && step == 0))
        objections |= RELAX_CONTIGUOUS;
    if (bound)
        objections |= step ? RELAX_SCALAR_BOUNDS : RELAX_ARRAY_BOUNDS;
    if (address % (unsigned)size || step % size)
        objections |= RELAX_ITEM_ALIGNED;
    if (address % (step ? alignment : (unsigned)size))
        objections |= RELAX_ALIGNED;
    return objections;
}

struct contract contract_against(struct contract contract, const struct layout *layout) {
    if (!contract.relaxations)
        return contract;
    unsigned alignment = MAX(contract.alignment, 1);
    unsigned objections = layout->in_place ? RELAX_NOT_IN_PLACE : 0;
    if (layout->op->kind == KIND_REPEAT)
        objections = repeat_objections(layout, alignment);
    else
        for (int operand = 0; operand <= layout->op->inputs; operand++)
            objections |= operand_objections(layout, operand, alignment);
    contract.relaxations &= objections;
    return contract;
}

struct contract contract_against_case(struct contract contract, const struct test_case *c) {
    struct layout layout = {c->op, c->dtype, {0}, c->steps, c->in_place != NOT_IN_PLACE, c->chunk};
    for (int operand = 0; operand <= c->op->inputs; operand++)
        layout.addresses[operand] = (uintptr_t)c->offsets[operand];
    return contract_against(contract, &layout);
}
