#include "engine/trial.h"

#include <sys/param.h>

#include "arch/machine.h"
#include "core/error.h"
#include "core/threads.h"
#include "engine/alone.h"
#include "engine/leeway.h"
#include "engine/workers.h"

enum { PIECE = 1 << 16 };

static int64_t distance_from(struct address_range span, uintptr_t address) {
    if (address < span.start)
        return (int64_t)(address - span.start);
    return address < span.end ? 0 : (int64_t)(address - span.end) + 1;
}

/* Only the system sends SIGKILL, when it runs out of memory. */
static bool was_refused(const struct stage *stage, struct ending ending) {
    return ending.kind == ENDED_BY_SIGNAL
               ? ending.code == SIGKILL
               : ending.kind == ENDED_BY_EXIT && ending.code == EXIT_UNDECIDED &&
                     stage->running == RUNNING_KBENCH;
}

struct finding explain_ending(const struct stage *stage, struct ending ending) {
    const struct op *op = stage->call.op;
    struct finding finding = {FAULT_ENDED, ending, .distance = INT64_MAX};
    if (was_refused(stage, ending))
        finding.fault = FAULT_REFUSED;
    else if (stage->running == RUNNING_REFERENCE)
        finding.fault = FAULT_REFERENCE;
    if (finding.fault != FAULT_ENDED || !op ||
        (ending.access != ACCESS_READ && ending.access != ACCESS_WRITE))
        return finding;
    for (int operand = op->count - 1; operand >= 0; operand--) {
        int64_t distance = distance_from(stage_span(stage, operand), ending.address);
        if (labs(distance) < labs(finding.distance)) {
            finding.operand = operand;
            finding.distance = distance;
        }
    }
    const struct extent *extent = &stage->layout.extents[finding.operand];
    int64_t near = (extent->far ? (int64_t)1 << 40 : GUARD_BYTES + WINDOW_BYTES) + extent->bytes;
    if (finding.distance == 0 && !extent->far && finding.operand < op->output)
        finding.fault = FAULT_INPUT_WRITTEN; /* since reading it cannot fail */
    else if (labs(finding.distance) <= near)
        finding.fault = ending.access == ACCESS_WRITE ? FAULT_STRAY_WRITE : FAULT_STRAY_READ;
    return finding;
}

static void invert_piece(void *view, int64_t from, int64_t length) {
    struct view piece = view_slice(*(struct view *)view, from, length);
    view_tile(piece, piece, true);
}

/* An output starts as the complement of its answer, so that an element left unwritten shows. */
static void prepare_output(struct stage *stage, int operand, int64_t prefill) {
    const struct call *call = &stage->call;
    struct view placed = stage->placed[operand];
    int source = call_initial_values(call, operand);
    if (stage->paged[operand]) {
        paged_reset(stage->paged[operand]);
        return;
    }
    if (stage->hashed)
        stage_show_answer(stage);
    else if (!stage->fenced)
        stage_paint_fence(stage, operand);
    if (source != NONE)
        view_tile(placed, stage->solution.inputs[source], false);
    else if (prefill || stage->plain)
        view_fill(placed, (unsigned char)prefill);
    else if (stage->call.given && stage->hashed) /* it holds the answer, and other cores are idle */
        work_in_pieces(placed.length, this_machine()->cores, invert_piece, &placed);
    else
        view_tile(placed, stage->solution.answers[operand], true);
}

static void prepare_outputs(struct stage *stage, int64_t prefill) {
    int64_t beside = stage->call.beside;
    EACH_OUTPUT (i, stage->call.op)
        prepare_output(stage, i, prefill);
    if (beside != NONE)
        view_tile(stage->placed[beside], stage->solution.inputs[beside], false);
    stage->holds_answer = stage->fenced = false;
}

void trial_prepare_outputs(struct stage *stage) {
    prepare_outputs(stage, stage->call.prefill);
}

/* One output of one trial. */
struct inspection {
    struct stage *stage;
    const struct contract *contract;
    int operand;
    bool prefilled, exact;
    struct finding *finding;
};

static void judge_run(struct inspection *it, const struct solution *solution, struct view run,
                      int64_t first) {
    struct view expected = solution->answers[it->operand];
    bool matches = view_matches(run, expected);
    if (matches && !it->stage->profile)
        return;
    it->exact &= matches;
    const struct call *call = &it->stage->call;
    struct judged_output output = {call->op,
                                   it->operand,
                                   call_is_elementwise(call),
                                   solution->inputs,
                                   expected,
                                   run,
                                   first * dtype_parts(run.dtype),
                                   .n = call->n,
                                   .prefilled = it->prefilled,
                                   .profile = it->stage->profile};
    judge_with_leeway(it->stage, solution, output, it->contract, it->finding);
}

static bool run_passes(void *context, struct view run, int64_t first) {
    struct inspection *it = context;
    judge_run(it, &it->stage->solution, run, first);
    if (!view_gaps_hold(run, stage_canary(it->stage)))
        *it->finding = (struct finding){FAULT_GAP_WRITTEN, .operand = it->operand};
    return !it->finding->fault;
}

/* The answer is worked out again, a piece at a time if the op allows, as there may be no room for
 * two. Without the room, other bits are wrong all the same unless the contract excuses some. */
static void judge_against_hash(struct inspection *it) {
    struct stage *stage = it->stage;
    struct view actual = stage->placed[it->operand];
    if (hashes_equal(view_hash(actual), stage->answer_hash))
        return;
    it->exact = false;
    bool elementwise = stage->call.op->elementwise;
    int64_t length = elementwise ? PIECE : actual.length;
    for (int64_t from = 0; from < actual.length && !it->finding->fault; from += length) {
        struct solution piece = elementwise
                                    ? solution_slice(stage->call.op, stage->solution, from, length)
                                    : stage->solution;
        struct view run = view_slice(actual, from, length), *answer = &piece.answers[it->operand];
        *answer = run;
        if (!buffer_hold(&stage->answer_buffers[it->operand], answer)) {
            it->finding->fault = FAULT_REFUSED;
            return;
        }
        stage_solve(stage, &piece);
        judge_run(it, &piece, run, from);
    }
}

/* It has the last word, as a stray write is worse than a wrong value. */
static void check_fence(const struct stage *stage, int operand, struct finding *finding) {
    const struct call *call = &stage->call;
    unsigned char canary = stage_canary(stage);
    const char *start = (char *)stage->fences[operand].start,
               *end = (char *)stage->fences[operand].end;
    struct address_range span = stage_span(stage, operand);
    if (operand == call->op->output && call->beside != NONE) {
        struct view beside = stage->placed[call->beside];
        if (!view_matches(beside, stage->solution.inputs[call->beside])) {
            *finding = (struct finding){FAULT_INPUT_WRITTEN, .operand = (int)call->beside};
            return;
        }
        view_fill(beside, canary);
    }
    const char *stray = first_other_byte(start, (char *)span.start, canary);
    if (!stray && first_other_byte((char *)span.end, end, canary))
        for (stray = end - 1; (unsigned char)*stray == canary;)
            stray--; /* the farthest */
    if (stray)
        *finding = (struct finding){FAULT_STRAY_WRITE, .operand = operand,
                                    .distance = distance_from(span, (uintptr_t)stray)};
    else if (!stage->paged[operand] && !view_gaps_hold(stage->placed[operand], canary))
        *finding = (struct finding){FAULT_GAP_WRITTEN, .operand = operand};
}

static bool must_raise_no_flag(const struct stage *stage) {
    const struct op *op = stage->call.op;
    bool finite = !op->may_raise_flags;
    EACH_INPUT (i, op)
        finite = finite && view_is_finite(stage->solution.inputs[i]);
    EACH_OUTPUT (i, op)
        finite = finite && view_is_finite(stage->solution.answers[i]) &&
                 view_is_finite(stage->paged[i] ? view_slice(stage->placed[i], 0, PATTERN_PERIOD)
                                                : stage->placed[i]);
    return finite;
}

static bool call_and_judge(struct stage *stage, const struct kernel *kernel, int64_t prefill,
                           struct finding *finding) {
    const struct call *call = &stage->call;
    struct invocation invocation;
    prepare_outputs(stage, prefill);
    stage_prepare_call(stage, kernel, &invocation);
    stage->running = RUNNING_KERNEL;
    unsigned flags = invoke_checked(&invocation, finding);
    stage->running = RUNNING_KBENCH;
    if (finding->fault)
        return false;

    struct inspection it = {stage, &kernel->contract, .exact = true, .finding = finding};
    EACH_OUTPUT (i, call->op) {
        it.operand = i;
        it.prefilled = !prefill && call_initial_values(call, i) == NONE;
        if (stage->paged[i])
            paged_visit_differences(stage->paged[i], run_passes, &it);
        else if (stage->hashed)
            judge_against_hash(&it);
        else
            judge_run(&it, &stage->solution, stage->placed[i], 0);
    }
    if (!finding->fault && flags && !(kernel->contract.words & WORD_FLAGS) &&
        must_raise_no_flag(stage))
        *finding = (struct finding){FAULT_FLAGS, .actual = flags, .excuse = WORD_FLAGS};
    EACH_OUTPUT (i, call->op)
        if (stage->fences[i].start)
            check_fence(stage, i, finding);
    if (!finding->fault)
        compare_with_each_alone(stage, kernel, finding);
    stage->fenced = !finding->fault;
    stage->holds_answer = it.exact && !finding->fault;
    return !finding->fault;
}

/* Two findings need a second call. Flags may come from a table that the first call built. And a
 * value may be the answer's complement by chance: then it is there again when the output starts as
 * something else. */
bool trial(struct stage *stage, const struct kernel *kernel, struct finding *finding) {
    if (call_and_judge(stage, kernel, stage->call.prefill, finding))
        return true;
    struct finding again = {.worst = finding->worst};
    if (finding->fault == FAULT_FLAGS) {
        call_and_judge(stage, kernel, stage->call.prefill, &again);
        *finding = again;
    } else if (finding->fault == FAULT_UNWRITTEN && !stage->paged[finding->operand]) {
        call_and_judge(stage, kernel, 0x100 | (uint8_t)(finding->actual + 0x55), &again);
        if (view_bits(stage->placed[finding->operand], finding->index) == finding->actual)
            *finding = again;
    }
    return !finding->fault;
}

bool trial_in_time(struct stage *stage, const struct kernel *kernel, struct finding *finding) {
    worker_allow(call_limit(layout_elements(stage->call.op, &stage->layout)));
    bool well = trial(stage, kernel, finding);
    worker_allow(0);
    return well;
}
