#include "engine/stage.h"

#include <fenv.h>
#include <sys/param.h>

#include "arch/machine.h"
#include "call/confinement.h"
#include "call/given.h"
#include "core/memory.h"
#include "core/threads.h"
#include "engine/library.h"
#include "engine/placement.h"
#include "engine/storage.h"
#include "engine/workers.h"
#include "kernels/strategy.h"

enum { KEPT_BYTES = 16 << 20 }; /* in each buffer, between long calls */

/* Room for at most `most` of the operand's elements, packed. */
static bool hold(struct buffer *buffer, const struct extent *extent, int64_t most,
                 struct view *view) {
    *view = (struct view){NULL, extent->step, MIN(extent->length, most), extent->dtype};
    return buffer_hold(buffer, view);
}

static int64_t solution_length(const struct stage *stage, int operand) {
    if (!stage->layout.extents[operand].step)
        return 1;
    return (int64_t)operand_elements(&stage->call.op->operands[operand], stage->solution.sizes) +
           stage->call.ahead;
}

static void confine(struct stage *stage, int operand, struct view values) {
    if (stage->call.op->needs)
        contract_confine(stage->call.op->needs, &stage->call.op->operands[operand], values);
    stage->confined |=
        contract_confine(&stage->contract, &stage->call.op->operands[operand], values);
}

/* A case's values go straight to their place if no call overwrites them there. */
static bool needs_buffer(const struct stage *stage, int operand) {
    return stage->call.values == VALUES_OF_PATTERN ||
           !is_read_only(stage->call.op, &stage->layout.extents[operand]);
}

static bool fill_values(struct stage *stage, int operand, struct view view) {
    bool repeats = stage->period && operand != stage->call.op->counts;
    struct view drawn = repeats ? view_slice(view, 0, stage->period) : view;
    if (!values_fill(&stage->call, &stage->layout, operand, drawn, &stage->periods))
        return false;
    if (drawn.length < view.length)
        view_tile(view, drawn, false);
    return true;
}

static bool make_values(struct stage *stage, int operand) {
    const struct call *call = &stage->call;
    const struct extent *extent = &stage->layout.extents[operand];
    struct view *values = &stage->solution.inputs[operand];
    if (call->given) {
        *values = (struct view){call->given->values[operand], extent->step, extent->length,
                                extent->dtype};
        return true;
    }
    if (!needs_buffer(stage, operand))
        return true;
    bool one_period = !stage->tiled && is_read_only(call->op, extent) && values_repeat(call, 0);
    if (!hold(&stage->input_buffers[operand], extent,
              one_period ? PATTERN_PERIOD : solution_length(stage, operand), values) ||
        !fill_values(stage, operand, *values))
        return false;
    confine(stage, operand, *values);
    if (stage->tiled || values->length == extent->length)
        values_amend(call, operand, *values, 0);
    return true;
}

/* Unless the values are a tile, the reference then reads them where the kernel will. */
static void fill_input(struct stage *stage, int operand) {
    const struct call *call = &stage->call;
    const struct extent *extent = &stage->layout.extents[operand];
    struct view placed = stage->placed[operand], *values = &stage->solution.inputs[operand];
    bool own = extent->home == operand && !stage->paged[operand] && !call->given;
    if (!is_read_only(call->op, extent)) {
        if (overlaps_itself(extent)) { /* which changes its values */
            view_tile(placed, *values, false);
            view_tile(*values, placed, false);
        }
        return;
    }
    if (own && !needs_buffer(stage, operand)) {
        fill_values(stage, operand, placed);
        confine(stage, operand, placed);
    } else if (own) {
        view_tile(placed, *values, false);
        if (!stage->tiled && values->length < placed.length)
            values_amend(call, operand, placed, 0);
    }
    if (!stage->tiled)
        *values = placed;
}

static void call_function(const struct call *call, const struct function *function,
                          const struct solution *solution, const struct view *written) {
    const struct op *op = call->op;
    char *args[MAX_OPERANDS] = {0};
    ptrdiff_t steps[MAX_OPERANDS] = {0};
    EACH_OPERAND (i, op) {
        struct view view = i < op->output ? solution->inputs[i] : written[i];
        args[i] = view.at;
        steps[i] = view.step;
    }
    if (call_folds(call)) {
        args[call->in_place] = args[op->output];
        steps[call->in_place] = steps[op->output];
        args[op->output] += call->ahead ? steps[op->output] : 0;
    }
    struct invocation invocation;
    invocation_prepare(&invocation, function, op, solution->sizes, args, steps);
    invoke(&invocation, 1);
}

/* Gives whether it had to round, where the contract makes that matter. Working out the time limit
 * rounds too, so the flag is watched around the call alone. */
static bool run_function(struct stage *stage, const struct function *function,
                         const struct solution *solution, const struct view *written) {
    bool watches_rounding = stage->contract.words & WORD_ORDER;
    if (function->library)
        worker_allow(4 * call_limit(layout_elements(stage->call.op, &stage->layout)));
    stage->running = RUNNING_REFERENCE;
    if (watches_rounding)
        feclearexcept(FE_INEXACT);
    call_function(&stage->call, function, solution, written);
    bool rounded = watches_rounding && fetestexcept(FE_INEXACT);
    stage->running = RUNNING_KBENCH;
    if (function->library)
        worker_allow(0);
    return rounded;
}

struct solution solution_slice(const struct op *op, struct solution solution, int64_t from,
                               int64_t length) {
    EACH_INPUT (i, op)
        solution.inputs[i] = view_slice(solution.inputs[i], from, length);
    EACH_OUTPUT (i, op)
        solution.answers[i] = view_slice(solution.answers[i], from, length);
    solution.sizes[SIZE_LENGTH] = MIN(length, solution.sizes[SIZE_LENGTH] - from);
    return solution;
}

struct solving {
    const struct stage *stage;
    const struct solution *solution;
};

static void solve_piece(void *context, int64_t from, int64_t length) {
    const struct solving *it = context;
    struct solution piece = solution_slice(it->stage->call.op, *it->solution, from, length);
    call_function(&it->stage->call, &it->stage->reference, &piece, piece.answers);
}

void stage_solve(struct stage *stage, struct solution *solution) {
    const struct call *call = &stage->call;
    const struct op *op = call->op;
    for (int i = op->output; i < op->inputs; i++)
        view_tile(solution->answers[i], solution->inputs[i], false);
    if (call_folds(call))
        view_tile(solution->answers[op->output], solution->inputs[call->in_place], false);
    /* A user's data is one case, so the other cores are idle. A user's reference may not bear
     * threads, though, and each thread has its own rounding flag. */
    if (call->given && op->elementwise && !stage->reference.library &&
        !(stage->contract.words & WORD_ORDER)) {
        stage->running = RUNNING_REFERENCE;
        work_in_pieces(solution->sizes[SIZE_LENGTH], this_machine()->cores, solve_piece,
                       &(struct solving){stage, solution});
        stage->running = RUNNING_KBENCH;
    } else {
        solution->rounded = run_function(stage, &stage->reference, solution, solution->answers);
    }
}

static bool hold_answers(struct stage *stage) {
    EACH_OUTPUT (i, stage->call.op)
        if (!hold(&stage->answer_buffers[i], &stage->layout.extents[i], solution_length(stage, i),
                  &stage->solution.answers[i]))
            return false;
    return true;
}

static bool prepare_inputs(struct stage *stage) {
    const struct op *op = stage->call.op;
    struct function prepare = op->prepare;
    struct view written[MAX_OPERANDS];
    if (!function_exists(&prepare) || stage->call.given)
        return true;
    EACH_OUTPUT (i, op)
        written[i] = i < op->inputs ? stage->solution.inputs[i] : stage->placed[i];
    if (!function_bind(&prepare))
        return false;
    stage->preparing = true;
    run_function(stage, &prepare, &stage->solution, written);
    stage->preparing = false;
    return true;
}

static void start(struct stage *stage, const struct call *call, const struct layout *layout,
                  const struct contract *contract) {
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (stage->paged[i]) {
            paged_close(stage->paged[i]);
            stage->paged[i] = NULL;
        }
    if (stage->call.op != call->op)
        stage->reference = call->op->reference;
    stage->call = *call;
    memcpy(&stage->layout, layout, offsetof(struct layout, extents[call->op->count]));
    stage->contract = *contract;
    stage->tiled = can_tile(call, layout);
    stage->hashed = !stage->plain && is_hashed(call, layout, stage->tiled);
    stage->confined = stage->holds_answer = stage->fenced = false;
    stage->answer_hash.hex[0] = '\0';
    int64_t *sizes = memcpy(stage->solution.sizes, layout->sizes, sizeof layout->sizes);
    if (stage->tiled && op_has_counts(call->op)) {
        sizes[SIZE_OUTER] = 1;
        sizes[SIZE_LENGTH] = PATTERN_PERIOD;
        sizes[SIZE_TOTAL] = PATTERN_PERIOD * call->counts.low;
    } else if (stage->tiled) {
        sizes[SIZE_LENGTH] = MIN(call->n, PATTERN_PERIOD);
    }
    for (struct plant *p = stage->call.plants; p->count; p++)
        confine(stage, (int)p->operand,
                (struct view){(char *)&p->bits, 0, 1, call->op->operands[p->operand].dtype->part});
}

static bool reserve(struct stage *stage) {
    int64_t bytes = stage->call.n < 4096 && stage->call.op->elementwise
                        ? 0
                        : stage_memory(stage, &stage->call, &stage->layout);
    if (bytes <= 4 * KEPT_BYTES && !stage->reserved)
        return true;
    stage_trim(stage); /* or the largest buffer of each operand would add up */
    stage->reserved = bytes > 4 * KEPT_BYTES ? bytes : 0;
    return worker_reserve(stage->reserved);
}

/* A tile's answer comes before the operands are placed, since a paged output needs it. Any other
 * comes after, since the reference reads the inputs in their places. */
bool stage_set(struct stage *stage, const struct call *call, const struct layout *layout,
               const struct contract *contract) {
    const struct op *op = call->op;
    start(stage, call, layout, contract);
    if (!reserve(stage) || !(stage->plain || function_bind(&stage->reference)))
        return false;
    EACH_INPUT (i, op)
        if (!make_values(stage, i))
            return false;
    if (!stage->plain && !stage->hashed && !hold_answers(stage))
        return false;
    if (stage->tiled && !stage->plain)
        stage_solve(stage, &stage->solution);

    EACH_OPERAND (i, op)
        if (layout->extents[i].far)
            trim_remote();
    const struct region *regions[MAX_OPERANDS] = {0};
    for (int turn = 0; turn < 2 * op->count; turn++) { /* last, those that lie in another */
        int operand = (op->output + turn) % op->count;
        if ((layout->extents[operand].home == operand) == (turn < op->count) &&
            !place_operand(stage, operand, &regions[operand]))
            return false;
    }
    EACH_INPUT (i, op)
        fill_input(stage, i);
    if (!prepare_inputs(stage))
        return false;
    for (int i = 0; i < op->output; i++)
        if (regions[i])
            arena_lock(&stage->arenas[i], regions[i]);
    if (stage->hashed) {
        stage_show_answer(stage);
        stage->answer_hash = view_hash(stage->placed[op->output]);
    } else if (!stage->tiled && !stage->plain) {
        stage_solve(stage, &stage->solution);
    }
    return true;
}

bool stage_set_case(struct stage *stage, const struct test_case *c, int64_t n,
                    const struct contract *contract) {
    struct call call = case_call(c, n);
    struct layout layout;
    call_layout(&call, &layout);
    return stage_set(stage, &call, &layout, contract);
}

void stage_show_answer(struct stage *stage) {
    int output = stage->call.op->output;
    if (stage->holds_answer)
        return;
    if (stage->hashed) {
        stage_paint_fence(stage, output);
        stage->solution.answers[output] = stage->placed[output];
        stage_solve(stage, &stage->solution);
    } else {
        EACH_OUTPUT (i, stage->call.op)
            view_tile(stage->placed[i], stage->solution.answers[i], false);
    }
    stage->holds_answer = true;
}

void stage_prepare_call(const struct stage *stage, const struct kernel *kernel,
                        struct invocation *invocation) {
    const struct call *call = &stage->call;
    invocation_prepare(invocation, &kernel->function, call->op, stage->layout.sizes, stage->args,
                       stage->layout.steps);
    if (call->ahead)
        invocation->args[call->op->output] += call->steps[call->op->output];
    if (call->strategy && kernel->takes_strategy)
        invocation->data =
            (void *)strategy_at((int)((uint64_t)(call->strategy - 1) % (unsigned)strategy_count()));
}

static void release_buffer_above(struct buffer *buffer, size_t bytes) {
    if (buffer->size > bytes)
        buffer_release(buffer);
}

static void release_above(struct stage *stage, size_t bytes) {
    for (int i = 0; i < MAX_OPERANDS; i++) {
        paged_close(stage->paged[i]);
        stage->paged[i] = NULL;
        if (stage->arenas[i].large.size > bytes)
            arena_release_large(&stage->arenas[i]);
        release_buffer_above(&stage->plain_memory[i], bytes);
        release_buffer_above(&stage->input_buffers[i], bytes);
        release_buffer_above(&stage->answer_buffers[i], bytes);
    }
    paged_trim();
    if (stage->reserved)
        worker_reserve(stage->reserved = 0);
}

void stage_trim(struct stage *stage) {
    release_above(stage, KEPT_BYTES);
}

void stage_release(struct stage *stage) {
    release_above(stage, 0);
    for (int i = 0; i < MAX_OPERANDS; i++)
        arena_release(&stage->arenas[i]);
    periods_release(&stage->periods);
    stage->call.op = NULL;
}
