#include "verify/checks.h"

#include "core/memory.h"
#include "verify/instructions.h"

static void check_far(struct sweep *sweep) {
    if (!sweep->second_form)
        check_claimed_length(sweep);
    if (!op_has_counts(sweep->op))
        check_far_strides(sweep);
}

static int plugins_only(const struct sweep *sweep) {
    return sweep->kernels->function.library != NULL;
}

static int paths_slices(const struct sweep *sweep) {
    return plugins_only(sweep) || (takes_strategies(sweep) && sweep->depth > DEPTH_QUICK);
}

const struct check checks[] = {
    {"lengths", check_lengths, check_count_lengths, .starts_process = true},
    {"counts", .with_counts = check_counts},
    {"chunks", .with_counts = check_chunks},
    {"rows", check_rows, .once = true, .slices = rows_slices},
    {"values", .run = check_values},
    {"lanes", .run = check_lanes},
    {"marks", check_marks, .slices = marks_slices},
    {"far", check_far, check_far, .starts_process = true},
    {"alignment", check_alignment, .with_counts = check_count_alignment},
    {"strides", .run = check_strides},
    {"overlap", check_overlap, .slices = overlap_slices},
    {"ufunc", check_ufunc, .slices = ufunc_slices},
    {"sizes", check_sizes, .with_counts = check_count_sizes},
    {"random", check_random, .with_counts = check_count_random},
    {"threads", check_threads, check_threads, .own_calls = true, .unless = WORD_SINGLE_THREAD},
    {"neighbours", check_neighbours, check_neighbours, .own_calls = true},
    {"leaks", check_leaks, check_leaks, .own_calls = true, .slices = plugins_only},
    {"first-call", check_first_call, check_first_call, .starts_process = true, .once = true,
     .own_calls = true, .unless = WORD_SINGLE_THREAD, .slices = plugins_only},
    {"paths", check_paths, check_paths, .once = true, .own_calls = true, .slices = paths_slices},
    {"accuracy", check_accuracy, .starts_process = true, .once = true, .own_calls = true,
     .slices = accuracy_slices},
    {"consistency", check_consistency, .once = true, .unless = WORD_LANE_DEPENDENT,
     .slices = consistency_slices},
    {"large", check_large, check_count_large, .starts_process = true, .slices = large_slices},
    {"every-value", check_every_value, .starts_process = true, .once = true,
     .depth = DEPTH_EXHAUSTIVE, .slices = every_value_slices},
    {"long", check_long, check_long, .starts_process = true, .once = true,
     .depth = DEPTH_EXHAUSTIVE, .slices = long_slices},
    {0}};

static void try_as_given(struct sweep *sweep) {
    sweep_try_exactly(sweep, &sweep->plain);
}

const struct check probe_check = {"probe", try_as_given, try_as_given, true, .once = true};
const struct check guards_check = {"guards", check_guards, check_guards, true, .once = true};

/* A user's reference is not run for this: its op gets both signs, within its contract's domain. */
enum pattern plain_pattern(const struct op *op, uint64_t seed) {
    enum { SAMPLE = 64 };
    struct call call = call_plain(op);
    if (op->reference.library || !op_has_one_length(op) || op_has_counts(op))
        return PATTERN_ORDINARY;
    _Alignas(16) char values[MAX_OPERANDS][SAMPLE * 16] = {{0}};
    char *args[MAX_OPERANDS] = {0};
    EACH_OPERAND (i, op) {
        const struct dtype *dtype = op->operands[i].dtype;
        args[i] = values[i];
        if (i < op->inputs)
            pattern_fill(&(struct series){op, dtype->part, PATTERN_ORDINARY, seed, i, 0}, 0,
                         SAMPLE * dtype_parts(dtype), values[i]);
    }
    struct invocation invocation;
    call.n = SAMPLE;
    invocation_prepare(&invocation, &op->reference, op, call.sizes, args, call.steps);
    invoke(&invocation, 1);
    int out = op->output;
    return view_is_finite(
               (struct view){args[out], call.steps[out], SAMPLE, op->operands[out].dtype})
               ? PATTERN_ORDINARY
               : PATTERN_POSITIVE;
}

static void try_one_short_call(struct sweep *sweep) {
    struct call call = sweep->plain;
    call.n = op_block(call.op);
    sweep_try(sweep, &call);
}

void check_run(const struct check *check, struct sweep *sweep) {
    check_function *run =
        !sweep->activity && check->own_calls ? try_one_short_call : check_for(check, sweep->op);
    struct call second = sweep->plain;
    bool has_second = !check->once && make_second_form(&second);
    unsigned objections = contract_missing_features(&sweep->contract)
                              ? WORD_CPU
                              : sweep->contract.words & check->unless;
    for (size_t k = 0; k < sweep->count; k++)
        sweep->scores[k].objections |= objections;
    if (objections)
        return;
    if (has_second)
        sweep->effort /= 2;
    run(sweep);
    sweep->plain = second;
    sweep->second_form = true;
    if (has_second)
        run(sweep);
    sweep_check_instructions(sweep, 0); /* for the calls that a check makes in its own way */
}
