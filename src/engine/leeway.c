#include "engine/leeway.h"

#include <fenv.h>
#include <math.h>
#include <sys/param.h>

#include "core/memory.h"
#include "core/random.h"

enum {
    MOST_COPIED = 1 << 22, /* elements; with more, no bound means much */
    ELEMENTWISE_ROUNDINGS = 8,
    STEEPER = 8 /* than the noise of the reference's own rounding can make a slope look */
};

/* Large enough to stand out from rounding in any format, and small enough to keep slopes. */
static const double coarse_nudge = 0x1p-6;

/* A solution whose inputs are copies, to be changed. */
struct rerun {
    struct solution solution;
    struct buffer inputs[MAX_OPERANDS], answers[MAX_OPERANDS];
    double nudge; /* the share by which a value shrinks */
};

static bool rerun_start(struct rerun *it, const struct op *op, const struct solution *of) {
    *it = (struct rerun){.solution = *of, .nudge = coarse_nudge};
    EACH_OPERAND (i, op) {
        struct view *input = &it->solution.inputs[i], *answer = &it->solution.answers[i];
        if ((i < op->inputs &&
             (input->length > MOST_COPIED || !buffer_hold(&it->inputs[i], input))) ||
            (i >= op->output && !buffer_hold(&it->answers[i], answer)))
            return false;
    }
    return true;
}

static void rerun_end(struct rerun *it) {
    for (int i = 0; i < MAX_OPERANDS; i++) {
        buffer_release(&it->inputs[i]);
        buffer_release(&it->answers[i]);
    }
}

/* One of these, or else a bit for each input to nudge. Half of the values are chosen at random. */
enum {
    FLUSH = -1,
    MAGNITUDES = -2,
    NUDGE_HALF = -3,
    NUDGE_REAL_PARTS = -4,
    FINITE = -5,
    NUDGE_OTHER_HALF = -6
};

static uint64_t changed(const struct dtype *part, uint64_t bits, int change, double nudge,
                        int input, int64_t index) {
    uint64_t state = (uint64_t)index * MAX_OPERANDS + (uint64_t)input;
    if (change == FLUSH)
        return bits_are_subnormal(part, bits) ? bits & sign_bit(part) : bits;
    if ((change == MAGNITUDES || change == FINITE) && !bits_are_finite(part, bits))
        return power_of_two_bits(part, 0);
    if (change == MAGNITUDES || change == FINITE)
        return change == FINITE ? bits : bits & ~sign_bit(part);
    if (change == NUDGE_HALF || change == NUDGE_OTHER_HALF
            ? (random_next(&state) & 1) == (change == NUDGE_HALF)
            : change != NUDGE_REAL_PARTS || (index % 2 == 0 && input == 0))
        element_from_double(element_to_double(part, bits) * (1 - nudge), part, &bits);
    return bits;
}

static void solve_changed(struct stage *stage, struct rerun *it, const struct solution *of,
                          int change) {
    EACH_INPUT (i, stage->call.op) {
        struct view view = it->solution.inputs[i];
        const struct dtype *part = view.dtype->part;
        bool changes = is_float(part) && (change < 0 || change >> i & 1);
        int64_t parts = changes ? view.length * dtype_parts(view.dtype) : 0;
        view_tile(view, of->inputs[i], false);
        for (int64_t k = 0; k < parts; k++)
            store_bits(view_part(view, k), part->size,
                       changed(part, view_bits(view, k), change, it->nudge, i, k));
    }
    stage_solve(stage, &it->solution);
}

static double value_at(struct view view, int64_t index) {
    return element_to_double(view.dtype->part, view_bits(view, index));
}

/* The size of what was added up on the way to each result, which cancellation may have hidden:
 * the result for the inputs' magnitudes, or else how far a nudge of the inputs moves it. It is
 * infinite where some order could overflow. */
static void widen_scales(struct stage *stage, struct rerun *it, const struct solution *of,
                         const struct judged_output *output, int change, double *scales) {
    struct view expected = output->expected, other = it->solution.answers[output->operand];
    solve_changed(stage, it, of, change);
    for (int64_t i = 0; i < expected.length * dtype_parts(expected.dtype); i++) {
        double value = value_at(other, i), usual = value_at(expected, i);
        double moved = isfinite(usual) ? fabs(value - usual) / it->nudge : 0;
        double *scale = &scales[output->elementwise ? i : 0];
        *scale = fmax(*scale, change == MAGNITUDES ? fabs(value) : moved);
    }
}

/* The narrowest float among the operands, whose rounding the reference may apply to each term. */
static const struct dtype *narrowest_float(const struct op *op) {
    const struct dtype *narrowest = DTYPE(f64);
    EACH_OPERAND (i, op) {
        const struct dtype *part = op->operands[i].dtype->part;
        if (is_float(part) && part->fraction_bits < narrowest->fraction_bits)
            narrowest = part;
    }
    return narrowest;
}

static double longest_chain(const struct stage *stage, const struct judged_output *output) {
    double terms = 0;
    for (int i = 0; i < stage->call.op->size_count && !output->elementwise; i++)
        terms = fmax(terms, (double)stage->layout.sizes[i]);
    for (int i = 0; i < stage->call.op->inputs && !output->elementwise; i++) {
        double per_output = (double)output->inputs[i].length / (double)output->actual.length;
        if (per_output > terms) /* GCC 12 for AArch64 crashes on vectorising fmax() here */
            terms = per_output;
    }
    return terms + ELEMENTWISE_ROUNDINGS;
}

/* Of a result's scale, that so many roundings can add up to. */
static double rounding_share(const struct stage *stage, const struct judged_output *output) {
    const struct dtype *narrow = narrowest_float(stage->call.op);
    return ldexp(longest_chain(stage, output), -arithmetic_dtype(narrow)->fraction_bits) +
           ldexp(2, -narrow->fraction_bits);
}

static void scales_to_bounds(const struct stage *stage, const struct judged_output *output,
                             const double *scales, double *bounds) {
    const struct dtype *narrow = narrowest_float(stage->call.op);
    double terms = longest_chain(stage, output), share = rounding_share(stage, output);
    uint64_t least = stage->contract.words & WORD_FLUSH ? fraction_mask(narrow) : 1;
    double largest = element_to_double(narrow, infinity_bits(narrow) - 1);
    for (int64_t i = 0; i < output->bound_count; i++)
        bounds[i] = scales[i] > largest / 2
                        ? INFINITY
                        : share * scales[i] + terms * element_to_double(narrow, least);
}

/* Where a step of the reference overflows, or a reduction's underflows, a fused or wider one
 * rightly gives anything else. NaNs and infinities among the inputs excuse no element of their own.
 */
static void widen_out_of_range(struct stage *stage, struct rerun *it, const struct solution *of,
                               const struct judged_output *output, double *scales) {
    feclearexcept(FE_OVERFLOW | FE_UNDERFLOW);
    solve_changed(stage, it, of, output->elementwise ? FINITE : 0);
    if (!fetestexcept(output->elementwise ? FE_OVERFLOW : FE_OVERFLOW | FE_UNDERFLOW))
        return;
    for (int64_t i = 0; i < output->bound_count; i++)
        if (!output->elementwise || !isfinite(value_at(it->solution.answers[output->operand], i)))
            scales[i] = INFINITY;
}

/* After a cancellation, as in the variance of nearly equal values, the slope over the distance of a
 * rounding can be far steeper than over a coarse nudge. No slope then bounds a mixture of them. */
static void widen_near_a_cliff(struct stage *stage, struct rerun *it, const struct solution *of,
                               const struct judged_output *output, double *scales) {
    double coarse_scale = scales[0];
    it->nudge = rounding_share(stage, output);
    if (it->nudge >= coarse_nudge)
        return;
    widen_scales(stage, it, of, output, NUDGE_HALF, scales);
    widen_scales(stage, it, of, output, NUDGE_OTHER_HALF, scales);
    if (!output->elementwise && scales[0] > STEEPER * coarse_scale)
        scales[0] = INFINITY;
}

/* Starts from the finding as it was `before`. */
static bool is_within_scales(const struct stage *stage, const struct judged_output *output,
                             const struct contract *contract, const struct finding *before,
                             double *scales, struct finding *finding) {
    scales_to_bounds(stage, output, scales, scales + output->bound_count);
    *finding = *before;
    judge_values(output, contract, finding);
    return finding->wrong == before->wrong;
}

/* An elementwise op has a bound for each value. Any other has one for all, since its results may
 * all feel the same cancellation. The results' own sizes usually give enough, and cost nothing, so
 * the reference runs again only for as long as the bounds are too narrow. */
static void judge_in_any_order(struct stage *stage, const struct solution *solution,
                               struct judged_output output, const struct contract *contract,
                               struct finding *finding) {
    const struct op *op = stage->call.op;
    int64_t parts = output.expected.length * dtype_parts(output.expected.dtype);
    output.bound_count = output.elementwise ? parts : 1;
    AUTO_FREE double *scales = allocate(2 * (size_t)output.bound_count, sizeof *scales);
    output.bounds = scales + output.bound_count;
    for (int64_t i = 0; i < parts; i++) {
        double size = fabs(value_at(output.expected, i));
        double *scale = &scales[output.elementwise ? i : 0];
        *scale = isfinite(size) && size > *scale ? size : *scale;
    }
    struct finding before = *finding;
    if (is_within_scales(stage, &output, contract, &before, scales, finding))
        return;
    struct rerun rerun;
    bool copied = rerun_start(&rerun, op, solution), within = false;
    int changes[3 + MAX_OPERANDS] = {MAGNITUDES, NUDGE_HALF, NUDGE_REAL_PARTS}, count = 3;
    EACH_INPUT (i, op)
        changes[count++] = 1 << i;
    for (int turn = 0; turn < count && copied && !within; turn++) {
        widen_scales(stage, &rerun, solution, &output, changes[turn], scales);
        within = is_within_scales(stage, &output, contract, &before, scales, finding);
    }
    if (copied && !within) {
        widen_near_a_cliff(stage, &rerun, solution, &output, scales);
        within = is_within_scales(stage, &output, contract, &before, scales, finding);
    }
    if (!within) {
        if (copied)
            widen_out_of_range(stage, &rerun, solution, &output, scales);
        else if (!output.elementwise)
            scales[0] = INFINITY;
        is_within_scales(stage, &output, contract, &before, scales, finding);
    }
    rerun_end(&rerun);
}

/* Small whole numbers that the reference never had to round give one result in every order. */
static bool order_matters(const struct stage *stage, const struct solution *solution) {
    const struct call *call = &stage->call;
    bool is_exact = call->values == VALUES_OF_PATTERN && call->pattern == PATTERN_WHOLE &&
                    !stage->confined && !solution->rounded;
    return (call->op->judge == JUDGE_COMPOSED ||
            (call_folds(call) && call->op->judge == JUDGE_ROUNDED)) &&
           !is_exact;
}

void judge_with_leeway(struct stage *stage, const struct solution *solution,
                       struct judged_output output, const struct contract *contract,
                       struct finding *finding) {
    struct rerun rerun;
    bool flushes = contract->words & WORD_FLUSH;
    if (flushes) {
        output.flushed = output.expected;
        if (rerun_start(&rerun, stage->call.op, solution)) {
            solve_changed(stage, &rerun, solution, FLUSH);
            output.flushed = rerun.solution.answers[output.operand];
        }
    }
    if (contract->words & WORD_ORDER && is_float(output.actual.dtype->part) &&
        order_matters(stage, solution))
        judge_in_any_order(stage, solution, output, contract, finding);
    else
        judge_values(&output, contract, finding);
    if (flushes)
        rerun_end(&rerun);
}
