#include "judge/judge.h"

#include <math.h>
#include <sys/param.h>

enum { PIECE = 256 };

uint64_t ulps_between(const struct dtype *part, uint64_t a, uint64_t b) {
    uint64_t size_a = a & ~sign_bit(part), size_b = b & ~sign_bit(part);
    if ((a ^ b) & sign_bit(part))
        return size_a + size_b;
    return size_a > size_b ? size_a - size_b : size_b - size_a;
}

/* A value that is not the reference's. */
struct difference {
    const struct dtype *part;
    int64_t index;
    uint64_t expected, actual;
    bool nan_input, signalling_input;
    bool ordinary_inputs; /* all are finite and not zero, so an infinite result is an overflow */
};

/* Where the input has fewer or more parts than the output, its first stands for the element. */
static uint64_t input_at(const struct judged_output *values, int input, int64_t index) {
    struct view view = values->inputs[input];
    int parts = dtype_parts(view.dtype), output_parts = dtype_parts(values->actual.dtype);
    return view_bits(view, parts == output_parts ? index : index / output_parts * parts);
}

static void look_at_inputs(const struct judged_output *values, struct difference *it) {
    it->ordinary_inputs = values->elementwise;
    for (int i = 0; i < values->op->inputs && values->elementwise; i++) {
        const struct dtype *part = values->inputs[i].dtype->part;
        uint64_t bits = input_at(values, i, it->index);
        it->nan_input |= bits_are_nan(part, bits);
        it->signalling_input |= bits_are_nan(part, bits) && !(bits & quiet_bit(part));
        it->ordinary_inputs &= bits_are_finite(part, bits) && (bits & ~sign_bit(part));
    }
}

static bool both_are_zero(const struct difference *it) {
    return is_float(it->part) && !((it->expected | it->actual) & ~sign_bit(it->part));
}

/* The words among those on NaNs and zeros that would excuse it. */
static unsigned special_excuses(const struct difference *it) {
    if (!bits_are_nan(it->part, it->actual))
        return both_are_zero(it) ? WORD_ZERO_SIGN : 0;
    return (bits_are_nan(it->part, it->expected) ? WORD_NAN_BITS : 0) |
           (it->signalling_input ? WORD_SIGNALLING : 0);
}

/* Infinity where `ulp` does not apply: to NaNs, zeros' signs, and infinities that are exact. */
static double error_in_ulps(const struct difference *it) {
    const struct dtype *part = it->part;
    bool finite = bits_are_finite(part, it->expected) && bits_are_finite(part, it->actual);
    if (!is_float(part) || bits_are_nan(part, it->expected) || bits_are_nan(part, it->actual) ||
        both_are_zero(it) || !(finite || it->ordinary_inputs))
        return INFINITY;
    return (double)ulps_between(part, it->expected, it->actual);
}

/* `rel` takes a complex number as a whole, since one part may rightly be all rounding error. */
static double expected_size(const struct judged_output *values, const struct difference *it) {
    double size = fabs(element_to_double(it->part, it->expected));
    if (dtype_parts(values->expected.dtype) == 1)
        return size;
    return hypot(size, element_to_double(it->part, view_bits(values->expected, it->index ^ 1)));
}

static double distance(const struct difference *it) {
    if (is_float(it->part))
        return fabs(element_to_double(it->part, it->actual) -
                    element_to_double(it->part, it->expected));
    uint64_t shift = it->part->kind == 'i' ? sign_bit(it->part) : 0; /* a double would round */
    uint64_t a = it->actual ^ shift, b = it->expected ^ shift;
    return (double)(a > b ? a - b : b - a);
}

static bool is_in_some_order(const struct judged_output *values, const struct difference *it) {
    if (!is_float(it->part))
        return false;
    if (values->op->judge == JUDGE_SUM) {
        struct view terms = values->inputs[0];
        terms.length = values->n; /* even where they are one scalar */
        return !both_are_zero(it) && sum_is_plausible(terms, it->actual);
    }
    if (!values->bounds)
        return false;
    double bound = values->bounds[it->index % values->bound_count];
    return isinf(bound) || distance(it) <= bound ||
           (bits_are_nan(it->part, it->expected) && bits_are_nan(it->part, it->actual));
}

static bool is_excused(const struct judged_output *values, const struct contract *contract,
                       const struct difference *it) {
    unsigned words = contract->words;
    double off = distance(it);
    return it->expected == it->actual || special_excuses(it) & words ||
           (words & WORD_ULP && error_in_ulps(it) <= contract->ulps) ||
           (words & WORD_ABS && off <= contract->abs) ||
           (words & WORD_REL && isfinite(off) &&
            off <= contract->rel * expected_size(values, it)) ||
           (words & WORD_ORDER && is_in_some_order(values, it));
}

static uint64_t flushed(const struct dtype *part, uint64_t bits) {
    return bits_are_subnormal(part, bits) || (is_float(part) && bits == sign_bit(part)) ? 0 : bits;
}

/* Either answer will do, that for the inputs as they are or as flushed, and it may be flushed too.
 */
static bool is_excused_by_flushing(const struct judged_output *values,
                                   const struct contract *contract, struct difference it) {
    const uint64_t answers[] = {it.expected, view_bits(values->flushed, it.index)};
    bool has_subnormal = answers[0] != answers[1] || bits_are_subnormal(it.part, it.expected) ||
                         bits_are_subnormal(it.part, it.actual);
    for (int i = 0; i < values->op->inputs && values->elementwise; i++)
        has_subnormal |=
            bits_are_subnormal(values->inputs[i].dtype->part, input_at(values, i, it.index));
    it.actual = flushed(it.part, it.actual);
    for (int i = 0; i < 2 && has_subnormal; i++) {
        it.expected = flushed(it.part, answers[i]);
        if (is_excused(values, contract, &it))
            return true;
    }
    return false;
}

/* The smallest concession, and ulps only where the value looks like an approximation. */
static unsigned excuse_for(const struct judged_output *values, const struct difference *it) {
    enum judge judge = values->op->judge;
    unsigned special = special_excuses(it);
    if (special)
        return special & -special;
    if (judge == JUDGE_SUM)
        return is_in_some_order(values, it) ? WORD_ORDER : 0;
    bool is_near = error_in_ulps(it) <= 1 << MIN(it->part->fraction_bits * 3 / 5, 29);
    return is_near && judge != JUDGE_EXACT && !op_reduces(values->op) ? WORD_ULP : 0;
}

static void copy_inputs(const struct judged_output *values, int64_t index, uint64_t *inputs) {
    for (int i = 0; i < values->op->inputs && values->elementwise; i++)
        inputs[i] = input_at(values, i, index);
}

static void note_wrong(const struct judged_output *values, const struct difference *it,
                       bool unwritten, struct finding *finding) {
    bool copies = values->op->judge == JUDGE_BYTES;
    bool special = !unwritten && !copies &&
                   (special_excuses(it) || it->nan_input || bits_are_nan(it->part, it->expected));
    unsigned excuse = unwritten || copies ? 0 : excuse_for(values, it);
    if (excuse == WORD_ULP)
        finding->ulps = fmax(finding->ulps, error_in_ulps(it));
    if (finding->wrong++ && (special || !finding->special))
        return;
    finding->fault = unwritten ? FAULT_UNWRITTEN : FAULT_VALUE;
    finding->operand = values->operand;
    finding->index = values->first_index + it->index;
    finding->expected = it->expected;
    finding->actual = it->actual;
    finding->special = special;
    finding->excuse = excuse;
    copy_inputs(values, it->index, finding->inputs);
}

static void judge_value(const struct judged_output *values, const struct contract *contract,
                        int64_t index, struct finding *finding) {
    struct difference it = {values->actual.dtype->part, index, view_bits(values->expected, index),
                            .actual = view_bits(values->actual, index)};
    if (it.expected == it.actual)
        return;
    look_at_inputs(values, &it);
    bool unwritten = values->prefilled && (it.expected ^ it.actual) == all_bits(it.part);
    if (unwritten || values->op->judge == JUDGE_BYTES) {
        note_wrong(values, &it, unwritten, finding);
    } else if (is_excused(values, contract, &it)) {
        double ulps = error_in_ulps(&it);
        if (contract->words & TOLERANCES && isfinite(ulps) && ulps > finding->worst.ulps) {
            finding->worst.ulps = ulps;
            copy_inputs(values, index, finding->worst.inputs);
        }
    } else if (!values->flushed.dtype || !is_excused_by_flushing(values, contract, it)) {
        note_wrong(values, &it, false, finding);
    }
}

void judge_values(const struct judged_output *values, const struct contract *contract,
                  struct finding *finding) {
    struct view actual = values->actual, expected = values->expected;
    int parts = dtype_parts(actual.dtype);
    for (int64_t from = 0; from < actual.length && finding->wrong < MOST_WRONG_COUNTED;) {
        struct view wanted = view_slice(expected, from % expected.length, PIECE);
        struct view piece = view_slice(actual, from, wanted.length);
        if (!view_matches(piece, wanted))
            for (int64_t i = 0; i < piece.length * parts; i++)
                judge_value(values, contract, from * parts + i, finding);
        from += piece.length;
    }
}
