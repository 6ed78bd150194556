#include "engine/stage.h"

#include <fenv.h>
#include <sys/param.h>

#include "call/admission.h"
#include "call/given.h"
#include "core/memory.h"
#include "engine/library.h"
#include "engine/workers.h"
#include "kernels/strategy.h"

enum {
    MARGIN = 256,
    FAR_MARGIN = 64,
    LONGEST_TILED_RUN = 1000, /* bytes, so that a period fits in half a window */
    PAGED_FROM = 6 << 20,     /* bytes of one operand */
    HASHED_FROM = 32 << 20,   /* bytes of an answer */
    KEPT_BYTES = 16 << 20     /* in each buffer, between long calls */
};

static bool overlaps_itself(const struct extent *extent) {
    return extent->step && labs(extent->step) < extent->dtype->size;
}

/* Whether the kernel only reads the operand, and its memory is its own or a twin's. */
static bool is_read_only(const struct op *op, const struct extent *extent) {
    return extent->home < op->output;
}

/* With one shared count, a period of chunks gives a period of the output, whatever the rows. */
static bool has_short_period(const struct call *call) {
    int64_t run = call->sizes[SIZE_CHUNK] * call->counts.low;
    return call->values == VALUES_OF_PATTERN && call->pattern == PATTERN_ORDINARY &&
           call->counts.kind == COUNTS_SHARED && run > 0 && run <= LONGEST_TILED_RUN &&
           call->n * call->sizes[SIZE_OUTER] > 4 * PATTERN_PERIOD;
}

/* Whether one period of the inputs, and of the answer, stands for them all. */
static bool can_tile(const struct call *call, const struct layout *layout) {
    if (op_has_counts(call->op))
        return has_short_period(call);
    bool can = call_is_elementwise(call) && !function_exists(&call->op->prepare);
    EACH_INPUT (i, call->op)
        can &= values_repeat(call, i) && !overlaps_itself(&layout->extents[i]);
    for (const struct plant *p = call->plants; p->count; p++)
        can &= !call_has_array(call, (int)p->operand);
    return can;
}

/* An op with rows might walk down its columns, and touch every window in turn. */
static bool is_paged(const struct stage *stage, const struct call *call,
                     const struct layout *layout, bool tiled, int operand) {
    const struct op *op = call->op;
    const struct extent *extent = &layout->extents[operand];
    if (extent->bytes < PAGED_FROM || stage->plain || stage->unpaged || call->beside != NONE ||
        labs(extent->step) > WIDEST_PAGED_STEP || overlaps_itself(extent))
        return false;
    return tiled ||
           (is_read_only(op, extent) && !call_is_elementwise(call) && values_repeat(call, 0) &&
            !function_exists(&op->prepare) && (op->size_count == 1 || op_has_counts(op)));
}

static bool is_hashed(const struct call *call, const struct layout *layout, bool tiled) {
    const struct op *op = call->op;
    const struct extent *out = &layout->extents[op->output];
    return !tiled && op->inputs == op->output && op->output + 1 == op->count &&
           call->in_place == NONE && call->beside == NONE && !function_exists(&op->prepare) &&
           out->length * out->dtype->size > HASHED_FROM;
}

int64_t stage_memory(const struct stage *stage, const struct call *call,
                     const struct layout *layout) {
    bool tiled = can_tile(call, layout), hashed = is_hashed(call, layout, tiled);
    int64_t bytes = 0;
    EACH_OPERAND (i, call->op) {
        const struct extent *extent = &layout->extents[i];
        bool in_memory = extent->home == i || i == call->beside;
        bool has_copy =
            i < call->op->inputs ? !is_read_only(call->op, extent) : !hashed && !stage->plain;
        if (in_memory && !extent->far && !is_paged(stage, call, layout, tiled, i) &&
            !(call->given && i < call->op->output))
            bytes += extent->bytes;
        bytes += has_copy && !tiled ? extent->length * extent->dtype->size : 0;
    }
    return bytes;
}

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
    stage->confined |=
        contract_confine(&stage->contract, &stage->call.op->operands[operand], values);
}

/* A case's values go straight to their place if no call overwrites them there. */
static bool needs_buffer(const struct stage *stage, int operand) {
    return stage->call.values == VALUES_OF_PATTERN ||
           !is_read_only(stage->call.op, &stage->layout.extents[operand]);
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
        !values_fill(call, &stage->layout, operand, *values, &stage->periods))
        return false;
    confine(stage, operand, *values);
    if (stage->tiled || values->length == extent->length)
        values_amend(call, operand, *values, 0);
    return true;
}

static bool place_far(struct stage *stage, int operand) {
    const struct extent *extent = &stage->layout.extents[operand];
    char *low = remote_address(extent->home) + 2048 + (extent->low & (BUFFER_ALIGNMENT - 1));
    stage->args[operand] = stage->placed[operand].at = low + (extent->first - extent->low);
    /* With a margin, since a kernel may read between its elements. */
    for (int64_t i = 0; i < extent->length; i++)
        if (!touch_remote(low + i * labs(extent->step) - FAR_MARGIN, 3 * (size_t)FAR_MARGIN))
            return false;
    return true;
}

/* What lies between and around an input's elements: in turn a NaN, a number that overflows, one
 * with no root, zero, and the integers that would decide a max or a min. */
static unsigned char poison(const struct stage *stage) {
    static const unsigned char poisons[] = {0xff, 0x7f, 0xfe, 0x00, 0x80, 0x7d};
    return stage->plain ? stage_canary(stage)
                        : poisons[stage->call.first % (int64_t)COUNT_OF(poisons)];
}

static void amend_paged(const void *call, int operand, struct view elements, int64_t first) {
    values_amend(call, operand, elements, first);
}

static bool place_paged(struct stage *stage, int operand) {
    const struct call *call = &stage->call;
    const struct op *op = call->op;
    const struct solution *solution = &stage->solution;
    int source = operand == op->output && call->in_place != NONE ? (int)call->in_place : operand;
    bool written = operand >= op->output, has_values = source < op->inputs;
    struct paged_operand paged = {stage->first_slot + operand,
                                  stage->placed[operand],
                                  call->gaps[operand],
                                  call->at_end >> operand & 1,
                                  written ? stage_canary(stage) : poison(stage),
                                  has_values ? solution->inputs[source]
                                             : solution->answers[operand],
                                  !has_values,
                                  written ? solution->answers[operand] : (struct view){0},
                                  stage->tiled ? NULL : amend_paged,
                                  call,
                                  operand};
    uint64_t prefill[2] = {(uint8_t)call->prefill * 0x0101010101010101};
    if (call->prefill && !has_values) {
        prefill[1] = prefill[0];
        paged.initial = (struct view){(char *)prefill, 0, 1, paged.view.dtype};
        paged.inverted = false;
    }
    if (!(stage->paged[operand] = paged_open(&paged)))
        return false;
    int64_t size;
    uintptr_t start = (uintptr_t)paged_start(stage->paged[operand], &size);
    stage->fences[operand] = (struct address_range){start, start + (uintptr_t)size};
    stage->args[operand] = stage->placed[operand].at = paged.view.at;
    return true;
}

/* Leaves the operand's surroundings in `fences`, and its memory in `*region`. */
static bool place_in_region(struct stage *stage, int home, const struct region **region) {
    const struct call *call = &stage->call;
    const struct extent *extent = &stage->layout.extents[home];
    int64_t used = call->gaps[home] + extent->bytes + MARGIN;
    if (home == call->op->output && call->beside != NONE)
        used += stage->layout.extents[call->beside].bytes;
    bool at_end = call->at_end >> home & 1;
    struct view bytes = {NULL, 1, 2 * MARGIN + used + MARGIN, DTYPE(u8)};
    if (stage->plain ? !buffer_hold(&stage->plain_memory[home], &bytes)
                     : !(*region = arena_open(&stage->arenas[home], (size_t)used)))
        return false;
    char *edge =
        stage->plain ? bytes.at + 2 * MARGIN : (*region)->start + (at_end ? (*region)->size : 0);
    stage->fences[home] = (struct address_range){(uintptr_t)(edge - (at_end ? used : 0)),
                                                 (uintptr_t)(edge + (at_end ? 0 : used))};
    stage->placed[home].at = edge + extent->first;
    stage->args[home] =
        stage->placed[home].at + (home < call->op->output && *region ? (*region)->to_read_only : 0);
    return true;
}

static void paint(const struct stage *stage, int operand, unsigned char byte, bool whole) {
    const struct extent *extent = &stage->layout.extents[operand];
    char *start = (char *)stage->fences[operand].start, *end = (char *)stage->fences[operand].end;
    char *low = stage->placed[operand].at - (extent->first - extent->low);
    char *high = whole || labs(extent->step) > extent->dtype->size ? low : low + extent->bytes;
    memset(start, byte, (size_t)(low - start));
    memset(high, byte, (size_t)(end - high));
}

void stage_paint_fence(const struct stage *stage, int operand) {
    if (stage->fences[operand].start && !stage->paged[operand])
        paint(stage, operand, stage_canary(stage), stage->call.beside != NONE);
}

static bool place(struct stage *stage, int operand, const struct region **region) {
    const struct call *call = &stage->call;
    const struct extent *extent = &stage->layout.extents[operand];
    int home = extent->home;
    stage->placed[operand] = (struct view){NULL, extent->step, extent->length, extent->dtype};
    stage->fences[operand] = (struct address_range){0};
    if (call->given && operand < call->op->output) {
        stage->args[operand] = stage->placed[operand].at = call->given->values[operand];
        return true;
    }
    if (extent->far)
        return place_far(stage, operand);
    if (home != operand) {
        int64_t shift = extent->first - stage->layout.extents[home].first;
        stage->args[operand] = stage->args[home] + shift;
        stage->placed[operand].at = stage->placed[home].at + shift;
        return true;
    }
    if (is_paged(stage, call, &stage->layout, stage->tiled, operand))
        return place_paged(stage, operand);
    if (!place_in_region(stage, operand, region))
        return false;
    if (operand < call->op->output)
        paint(stage, operand, poison(stage), false);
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
        values_fill(call, &stage->layout, operand, placed, NULL);
        confine(stage, operand, placed);
    } else if (own) {
        view_tile(placed, *values, false);
        if (!stage->tiled && values->length < placed.length)
            values_amend(call, operand, placed, 0);
    }
    if (!stage->tiled)
        *values = placed;
}

static void run_function(struct stage *stage, const struct function *function,
                         const struct solution *solution, const struct view *written) {
    const struct call *call = &stage->call;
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
    if (function->library)
        worker_allow(4 * call_limit(layout_elements(op, &stage->layout)));
    stage->running = RUNNING_REFERENCE;
    invoke(&invocation, 1);
    stage->running = RUNNING_KBENCH;
    if (function->library)
        worker_allow(0);
}

void stage_solve(struct stage *stage, struct solution *solution) {
    const struct call *call = &stage->call;
    const struct op *op = call->op;
    bool watches_rounding = stage->contract.words & WORD_ORDER;
    for (int i = op->output; i < op->inputs; i++)
        view_tile(solution->answers[i], solution->inputs[i], false);
    if (call_folds(call))
        view_tile(solution->answers[op->output], solution->inputs[call->in_place], false);
    if (watches_rounding)
        feclearexcept(FE_INEXACT);
    run_function(stage, &stage->reference, solution, solution->answers);
    solution->rounded = watches_rounding && fetestexcept(FE_INEXACT);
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
    run_function(stage, &prepare, &stage->solution, written);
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
    stage->layout = *layout;
    stage->contract = *contract;
    stage->tiled = can_tile(call, layout);
    stage->hashed = !stage->plain && is_hashed(call, layout, stage->tiled);
    stage->confined = stage->holds_answer = false;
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

    const struct region *regions[MAX_OPERANDS] = {0};
    for (int turn = 0; turn < op->count; turn++) { /* outputs first: inputs may lie in them */
        int operand = (op->output + turn) % op->count;
        if (!place(stage, operand, &regions[operand]))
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

struct address_range stage_span(const struct stage *stage, int operand) {
    const struct extent *extent = &stage->layout.extents[operand];
    uintptr_t start = (uintptr_t)stage->args[operand] - (uintptr_t)(extent->first - extent->low);
    return (struct address_range){start, start + (uintptr_t)extent->bytes};
}

static void release_above(struct stage *stage, size_t bytes) {
    for (int i = 0; i < MAX_OPERANDS; i++) {
        struct buffer *buffers[] = {&stage->plain_memory[i], &stage->input_buffers[i],
                                    &stage->answer_buffers[i]};
        paged_close(stage->paged[i]);
        stage->paged[i] = NULL;
        if (stage->arenas[i].large.size > bytes)
            arena_release_large(&stage->arenas[i]);
        for (size_t j = 0; j < COUNT_OF(buffers); j++)
            if (buffers[j]->size > bytes)
                buffer_release(buffers[j]);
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
