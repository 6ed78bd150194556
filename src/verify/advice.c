#include "verify/advice.h"

#include <math.h>
#include <sys/param.h>

#include "call/admission.h"
#include "core/memory.h"
#include "verify/own_code.h"
#include "verify/variations.h"

/* The least alignment with which the call passes, on a length that reaches any vector loop. */
static int alignment_needed(struct shrinker *shrinker) {
    struct call call = shrinker->best.call;
    call.n += 2 * BLOCK_BYTES;
    int alignment = 16;
    for (; alignment < BUFFER_ALIGNMENT; alignment *= 2) {
        EACH_OPERAND (operand, call.op)
            call.gaps[operand] = alignment;
        if (passes(shrinker, call))
            break;
    }
    return alignment;
}

/* A kernel that takes the layout when short means to take it. Two elements show that for a stride.
 * Alignment and overlap seldom matter to a scalar tail, so those need whole blocks. */
static bool passes_when_short(struct shrinker *shrinker, unsigned words) {
    struct call call = shrinker->best.call;
    int64_t n = 2 * op_block(call.op) + 1;
    if (words & WORDS_ON_STRIDES)
        n = MIN(n, MAX(call.n / 2, 2));
    call.n = contract_fit_size(&shrinker->best.kernel.contract, call.op, SIZE_LENGTH, n);
    return call.n < shrinker->best.call.n && passes(shrinker, call);
}

/* Shrinking has left only what the failure needs, so a word that rules the call out is one that the
 * kernel needs. An operand at the end of its memory is misaligned only by the way. */
static unsigned words_against_layout(struct shrinker *shrinker) {
    struct call call = shrinker->best.call;
    struct layout layout;
    call_layout(&call, &layout);
    struct contract all = {WORD_NOT_IN_PLACE | WORD_SCALAR_BOUNDS | WORDS_ON_STRIDES |
                               (call.at_end ? 0 : WORD_ITEM_ALIGNED | WORD_ALIGNED),
                           .alignment = BUFFER_ALIGNMENT};
    if (shrinker->best.kernel.function.prototype) /* which takes a step only if it means to */
        all.words &= ~(unsigned)WORDS_ON_STRIDES;
    unsigned words = call_folds(&call) ? 0 : contract_objections(&all, &call, &layout);
    if (words && passes_when_short(shrinker, words))
        return 0;
    bool has_bounds = call.op->inputs > 1 && is_bound(&call.op->operands[1]);
    if (!words && has_bounds && !shrinker->best.needs_values && make_second_form(&call))
        return passes(shrinker, call) ? WORD_ARRAY_BOUNDS : 0;
    return words;
}

/* The smallest concession that gives up nothing which the kernel means to support. */
static struct contract layout_advice(struct shrinker *shrinker) {
    for (unsigned words = words_against_layout(shrinker); words; words &= words - 1) {
        struct contract advice = {.words = words & -words};
        if (advice.words == WORD_ALIGNED)
            advice.alignment = alignment_needed(shrinker);
        if (!means_to_support(shrinker, &advice))
            return advice;
    }
    return (struct contract){0};
}

static bool passes_with(struct shrinker *shrinker, unsigned word) {
    struct contract *contract = &shrinker->best.kernel.contract, before = *contract;
    contract->words |= word;
    bool passed = contract->words != before.words && passes(shrinker, shrinker->best.call);
    *contract = before;
    return passed;
}

/* The shrunk call is off by the fewest ulps that fail, so a wide sample finds the most. */
static struct contract value_advice(struct shrinker *shrinker, double ulps) {
    const struct diagnosis *best = &shrinker->best;
    struct contract advice = {.words = best->finding.excuse};
    if (is_about_values(&best->finding) && best->call.op->judge == JUDGE_COMPOSED &&
        !best->finding.special && passes_with(shrinker, WORD_ORDER))
        advice.words = WORD_ORDER;
    const enum pattern patterns[] = {PATTERN_POSITIVE, PATTERN_BITS, PATTERN_HARD};
    for (size_t i = 0; i < COUNT_OF(patterns) && advice.words == WORD_ULP; i++) {
        struct call call = best->call;
        struct finding found;
        call.n = LONG_CALL;
        call.pattern = patterns[i];
        advice.ulps = fmax(advice.ulps, fmax(ulps, best->finding.ulps));
        if (attempt(shrinker, &call, &found))
            advice.ulps = fmax(advice.ulps, found.ulps);
    }
    /* On whole numbers, more than a reciprocal's rounding is a term that is lost or repeated. */
    bool loses_terms =
        best->call.pattern == PATTERN_WHOLE && !best->call.op->elementwise && advice.ulps > 4;
    return loses_terms ? (struct contract){0} : advice;
}

void advise(struct shrinker *shrinker, double ulps) {
    struct diagnosis *best = &shrinker->best;
    if (best->finding.fault == FAULT_INSTRUCTION)
        return;
    best->advice = value_advice(shrinker, ulps);
    if (!best->advice.words)
        best->advice = layout_advice(shrinker);
    best->has_own_code &= !best->advice.words;
}
