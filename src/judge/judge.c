#include "judge/judge.h"

#include <math.h>
#include <sys/param.h>

enum { PIECE = 256, MOST_WRONG_MEASURED = 1 << 17 };

uint64_t ulps_between(const struct dtype *part, uint64_t a, uint64_t b) {
    uint64_t size_a = a & ~sign_bit(part), size_b = b & ~sign_bit(part);
    if ((a ^ b) & sign_bit(part))
        return size_a + size_b;
    return size_a > size_b ? size_a - size_b : size_b - size_a;
}

/* A value that is not the reference's, or one that is only to be measured. */
struct difference {
    const struct dtype *part;
    int64_t index;
    uint64_t expected, actual;
    uint64_t inputs[MAX_OPERANDS]; /* for an elementwise op */
    bool nan_input, signalling_input;
    bool ordinary_inputs; /* all are finite and not zero, so an infinite result is an overflow */
    double errors[MEASURES];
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
        uint64_t bits = it->inputs[i] = input_at(values, i, it->index);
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

static double bound_at(const struct judged_output *values, int64_t index) {
    return values->bounds[values->bound_count > 1 ? index % values->bound_count : 0];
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
    double bound = bound_at(values, it->index);
    return isinf(bound) || distance(it) <= bound ||
           (bits_are_nan(it->part, it->expected) && bits_are_nan(it->part, it->actual));
}

static void measure_from_reference(const struct judged_output *values, struct difference *it) {
    double off = distance(it);
    it->errors[MEASURE_ULP] = error_in_ulps(it);
    it->errors[MEASURE_REL] = off == 0 ? 0 : off / expected_size(values, it);
    it->errors[MEASURE_ABS] = off;
}

/* A NaN error, like an infinite one, is within no tolerance. */
static void measure(const struct judged_output *values, const struct contract *contract,
                    const double *records, struct difference *it) {
    if (!values->op->math) {
        measure_from_reference(values, it);
        return;
    }
    measure_from_exact_value(values->op->math, it->inputs, it->actual, contract, records,
                             it->errors);
    if (it->expected != it->actual && both_are_zero(it))
        it->errors[MEASURE_ULP] = it->errors[MEASURE_REL] = INFINITY;
}

static bool is_within(const struct contract *contract, int measure, const struct difference *it) {
    return contract->words & measure_word(measure) &&
           it->errors[measure] <= contract_tolerance(contract, measure);
}

/* No standard fixes the bits of a math function's NaN, or what it makes of a signalling one. */
static bool is_special_and_excused(const struct op *op, const struct contract *contract,
                                   const struct difference *it) {
    unsigned implied = WORD_SIGNALLING | (it->actual & quiet_bit(it->part) ? WORD_NAN_BITS : 0);
    return special_excuses(it) & (contract->words | (op->math ? implied : 0));
}

static bool is_excused(const struct judged_output *values, const struct contract *contract,
                       const struct difference *it) {
    return it->expected == it->actual || is_within(contract, MEASURE_ULP, it) ||
           is_within(contract, MEASURE_REL, it) || is_within(contract, MEASURE_ABS, it) ||
           is_special_and_excused(values->op, contract, it) ||
           (contract->words & WORD_ORDER && is_in_some_order(values, it));
}

static uint64_t flushed(const struct dtype *part, uint64_t bits) {
    return bits_are_subnormal(part, bits) || (is_float(part) && bits == sign_bit(part)) ? 0 : bits;
}

/* Either answer will do, that for the inputs as they are or as flushed. The result may be flushed
 * too, so a zero also stands for the largest subnormal number. */
static bool is_excused_by_flushing(const struct judged_output *values,
                                   const struct contract *contract, struct difference it) {
    const uint64_t answers[] = {it.expected, view_bits(values->flushed, it.index)};
    bool has_subnormal = answers[0] != answers[1] || bits_are_subnormal(it.part, it.expected) ||
                         bits_are_subnormal(it.part, it.actual);
    for (int i = 0; i < values->op->inputs && values->elementwise; i++)
        has_subnormal |= bits_are_subnormal(values->inputs[i].dtype->part, it.inputs[i]);
    bool is_zero = is_float(it.part) && !flushed(it.part, it.actual);
    for (int turn = 0; turn < 2; turn++) {
        it.expected = flushed(it.part, answers[turn]);
        if (is_zero && !it.expected && has_subnormal)
            return true;
        if (is_zero && it.expected)
            it.actual = (it.expected & sign_bit(it.part)) | fraction_mask(it.part);
        for (int i = 0; i < values->op->inputs && values->elementwise && turn; i++)
            if (bits_are_subnormal(values->inputs[i].dtype->part, it.inputs[i]))
                it.inputs[i] &= sign_bit(values->inputs[i].dtype->part);
        measure(values, contract, NULL, &it);
        if ((has_subnormal || (is_zero && it.expected)) && is_excused(values, contract, &it))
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
    bool is_near = it->errors[MEASURE_ULP] <= 1 << MIN(it->part->fraction_bits * 3 / 5, 29);
    return is_near && judge != JUDGE_EXACT && !op_reduces(values->op) ? WORD_ULP : 0;
}

/* Of all wrong values, a finding shows the first for which this is least. */
static int triviality(bool special, unsigned excuse) {
    return 2 * special + (excuse != 0);
}

static void note_wrong(const struct judged_output *values, const struct difference *it,
                       bool unwritten, struct finding *finding) {
    bool copies = values->op->judge == JUDGE_BYTES;
    bool special = !unwritten && !copies &&
                   (special_excuses(it) || it->nan_input || bits_are_nan(it->part, it->expected));
    unsigned excuse = unwritten || copies ? 0 : excuse_for(values, it);
    double ulps = it->errors[MEASURE_ULP];
    if (excuse == WORD_ULP && ulps > finding->ulps)
        finding->ulps = values->op->math ? tolerance_for(ulps) : ulps;
    if (finding->wrong++ &&
        triviality(special, excuse) >= triviality(finding->special, finding->excuse))
        return;
    finding->fault = unwritten ? FAULT_UNWRITTEN : FAULT_VALUE;
    finding->operand = values->operand;
    finding->index = values->first_index + it->index;
    finding->expected = it->expected;
    finding->actual = it->actual;
    finding->special = special;
    finding->excuse = excuse;
    finding->error = ulps;
    memcpy(finding->inputs, it->inputs, sizeof it->inputs);
}

static void keep_larger(struct largest_error *largest, const struct difference *it, double error) {
    if (error > largest->error) {
        largest->error = error;
        memcpy(largest->inputs, it->inputs, sizeof it->inputs);
    }
}

/* A wrong NaN or infinity is infinitely far off, unless a word on special values would excuse it.
 */
static void note_error(const struct difference *it, bool failed, struct worst_error *worst) {
    bool is_unbounded =
        failed && is_float(it->part) && !special_excuses(it) && !it->nan_input &&
        !(bits_are_finite(it->part, it->expected) && bits_are_finite(it->part, it->actual));
    for (int measure = 0; measure < MEASURES; measure++) {
        double error = isnan(it->errors[measure]) ? INFINITY : it->errors[measure];
        if (isfinite(error) || (is_unbounded && measure == MEASURE_ULP))
            keep_larger(&worst->in[measure], it, error);
        if (failed && (isfinite(error) || is_unbounded))
            worst->failing[measure] = fmax(worst->failing[measure], error);
    }
}

/* Under `order` most values differ a little, and nothing more need be known of those. */
static bool is_only_reordered(const struct judged_output *values, const struct contract *contract,
                              int64_t index, uint64_t expected, uint64_t actual) {
    const struct dtype *part = values->actual.dtype->part;
    return values->bounds && !is_measured(values->op, contract) &&
           (expected ^ actual) != all_bits(part) &&
           fabs(element_to_double(part, actual) - element_to_double(part, expected)) <=
               bound_at(values, index);
}

static void judge_value(const struct judged_output *values, const struct contract *contract,
                        int64_t index, uint64_t expected, uint64_t actual,
                        struct finding *finding) {
    if (is_only_reordered(values, contract, index, expected, actual))
        return;
    struct difference it = {values->actual.dtype->part, index, expected, .actual = actual};
    look_at_inputs(values, &it);
    bool unwritten = values->prefilled && (expected ^ actual) == all_bits(it.part);
    if (unwritten || values->op->judge == JUDGE_BYTES) {
        note_wrong(values, &it, unwritten, finding);
        return;
    }
    if (is_special_and_excused(values->op, contract, &it))
        return;
    enum measure main = main_measure(contract);
    struct largest_error *range = NULL;
    double records[MEASURES];
    for (int measure = 0; measure < MEASURES; measure++)
        records[measure] = finding->worst.in[measure].error;
    if (values->profile) {
        double input = element_to_double(values->inputs[0].dtype->part, it.inputs[0]);
        range = &values->profile->ranges[profile_range(input)];
        records[main] = fmin(records[main], range->error);
    }
    measure(values, contract, records, &it);
    if (expected == actual && !(expected & infinity_bits(it.part)))
        it.errors[MEASURE_REL] = 0; /* no result could be nearer, however it underflows */
    bool failed = !is_excused(values, contract, &it);
    if (failed && values->flushed.dtype && is_excused_by_flushing(values, contract, it))
        return;
    if (failed)
        note_wrong(values, &it, false, finding);
    if (is_measured(values->op, contract))
        note_error(&it, failed, &finding->worst);
    if (range && isfinite(it.errors[main]) &&
        (failed || expected == actual || is_within(contract, main, &it)))
        keep_larger(range, &it, it.errors[main]);
}

static void judge_piece(const struct judged_output *values, const struct contract *contract,
                        struct view piece, struct view wanted, int64_t from,
                        struct finding *finding) {
    const struct dtype *part = piece.dtype->part;
    int parts = dtype_parts(piece.dtype), size = part->size;
    bool measures_all = values->profile && values->op->math;
    if (!measures_all && view_matches(piece, wanted))
        return;
    for (int64_t i = 0; i < piece.length; i++)
        for (int j = 0; j < parts; j++) {
            uint64_t expected = load_bits(wanted.at + i * wanted.step + j * size, size);
            uint64_t actual = load_bits(piece.at + i * piece.step + j * size, size);
            if (expected != actual || (measures_all && bits_are_finite(part, actual)))
                judge_value(values, contract, (from + i) * parts + j, expected, actual, finding);
        }
}

/* Where the inputs repeat, a piece that is as it was one period earlier passes again. The worst
 * error may come after any number of wrong values, so a kernel with a tolerance is followed
 * further.
 */
void judge_values(const struct judged_output *values, const struct contract *contract,
                  struct finding *finding) {
    struct view actual = values->actual, expected = values->expected;
    int64_t most_wrong =
        is_measured(values->op, contract) ? MOST_WRONG_MEASURED : MOST_WRONG_COUNTED;
    for (int64_t from = 0; from < actual.length && finding->wrong < most_wrong;) {
        struct view wanted = view_slice(expected, from % expected.length, PIECE);
        struct view piece = view_slice(actual, from, wanted.length);
        bool repeats =
            from >= expected.length && !finding->wrong &&
            view_matches(piece, view_slice(actual, from - expected.length, piece.length));
        if (!repeats)
            judge_piece(values, contract, piece, wanted, from, finding);
        from += piece.length;
    }
}
