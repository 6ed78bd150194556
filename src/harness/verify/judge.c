#include "harness/verify/judge.h"

#include <limits.h>
#include <sys/param.h>

#include "harness/view.h"

enum { PIECE = 256 };

uint64_t ulps_between(const struct dtype *part, uint64_t a, uint64_t b) {
    uint64_t size_a = a & ~sign_bit(part), size_b = b & ~sign_bit(part);
    if ((a ^ b) & sign_bit(part))
        return size_a + size_b;
    return size_a > size_b ? size_a - size_b : size_b - size_a;
}

struct inputs_seen {
    bool signalling; /* any is a signalling NaN */
    bool ordinary;   /* all are finite and not zero, so an infinite result is an overflow */
};

static struct inputs_seen look_at_inputs(const struct evidence *evidence, int64_t index) {
    const struct dtype *part = evidence->actual.dtype->part;
    struct inputs_seen seen = {false, !evidence->op->reduction};
    for (int i = 0; i < evidence->op->inputs && !evidence->op->reduction; i++) {
        uint64_t bits = view_bits(evidence->inputs[i], index);
        seen.signalling |= bits_are_nan(part, bits) && !(bits & quiet_bit(part));
        seen.ordinary &= bits_are_finite(part, bits) && (bits & ~sign_bit(part));
    }
    return seen;
}

/* The relaxations of which any one would excuse a value that differs. */
static struct contract excuses_for(const struct evidence *evidence, int64_t index,
                                   uint64_t expected, uint64_t actual) {
    const struct dtype *part = evidence->actual.dtype->part;
    struct contract excuses = {0};
    if (!is_float(part) || evidence->op == FORMULA(repeat)) /* which copies bytes */
        return excuses;
    if (!((expected | actual) & ~sign_bit(part)))
        return (struct contract){.relaxations = RELAX_ZERO_SIGN};
    if (evidence->op->reduction == FORMULA(sum) && sum_is_plausible(evidence))
        excuses.relaxations |= RELAX_ORDER;
    if (bits_are_nan(part, actual)) {
        excuses.relaxations |= (bits_are_nan(part, expected) ? RELAX_NAN_BITS : 0) |
                               (look_at_inputs(evidence, index).signalling ? RELAX_SIGNALLING : 0);
    } else if (!bits_are_nan(part, expected)) {
        bool finite = bits_are_finite(part, expected) && bits_are_finite(part, actual);
        excuses.ulps = (unsigned)MIN(ulps_between(part, expected, actual), UINT_MAX);
        excuses.relaxations |= finite || look_at_inputs(evidence, index).ordinary ? RELAX_ULP : 0;
    }
    return excuses;
}

/* The smallest concession, and ulps only where the value looks like an approximation. */
static struct contract advice_among(const struct evidence *evidence, struct contract excuses) {
    int fraction_bits = evidence->actual.dtype->part->fraction_bits;
    unsigned most_ulps = evidence->op->reduction ? 0 : 1U << MIN(fraction_bits * 3 / 5, 29);
    unsigned least = excuses.relaxations & -excuses.relaxations;
    if (least != RELAX_ULP)
        return (struct contract){.relaxations = least};
    return excuses.ulps <= most_ulps ? excuses : (struct contract){0};
}

static void judge_value(const struct evidence *evidence, struct contract contract, int64_t index,
                        struct finding *finding) {
    uint64_t expected = view_bits(evidence->expected, index);
    uint64_t actual = view_bits(evidence->actual, index);
    if (expected == actual)
        return;
    bool unwritten =
        evidence->prefilled && (expected ^ actual) == all_bits(evidence->actual.dtype->part);
    struct contract excuses = excuses_for(evidence, index, expected, actual);
    unsigned granted = contract.relaxations & ~(excuses.ulps > contract.ulps ? RELAX_ULP : 0);
    if (excuses.relaxations & granted)
        return;
    struct contract advice = advice_among(evidence, excuses);
    finding->excuse = contract_join(finding->excuse, advice);
    finding->inexcusable |= !advice.relaxations;
    if (finding->wrong++)
        return;
    finding->fault = unwritten ? FAULT_UNWRITTEN : FAULT_VALUE;
    finding->index = evidence->first_index + index;
    finding->expected = expected;
    finding->actual = actual;
    finding->first_excuse = advice.relaxations;
    for (int i = 0; i < evidence->op->inputs && formula_is_elementwise(evidence->op); i++)
        finding->inputs[i] = view_bits(evidence->inputs[i], index);
}

void judge_values(const struct evidence *evidence, struct contract contract,
                  struct finding *finding) {
    struct view actual = evidence->actual, expected = evidence->expected;
    if (view_matches(actual, expected))
        return;
    int parts = dtype_parts(actual.dtype);
    for (int64_t from = 0; from < actual.length;) {
        struct view wanted = view_slice(expected, from % expected.length, PIECE);
        struct view piece = view_slice(actual, from, wanted.length);
        if (!view_matches(piece, wanted))
            for (int64_t i = 0; i < piece.length * parts; i++)
                judge_value(evidence, contract, from * parts + i, finding);
        from += piece.length;
    }
}
