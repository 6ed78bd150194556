#include "engine/placement.h"

#include "call/given.h"
#include "core/memory.h"
#include "core/random.h"
#include "engine/storage.h"

enum { MARGIN = 256, FAR_MARGIN = 64, SCATTER_BYTES = 4096 };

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

static int64_t scatter_of(const struct stage *stage, int operand) {
    uint64_t state = stage->scatter + (uint64_t)operand;
    uint64_t lines = stage->scatter ? random_below(&state, SCATTER_BYTES / BUFFER_ALIGNMENT) : 0;
    return (int64_t)lines * BUFFER_ALIGNMENT;
}

/* Leaves the operand's surroundings in `fences`, and its memory in `*region`. */
static bool place_in_region(struct stage *stage, int home, const struct region **region) {
    const struct call *call = &stage->call;
    const struct extent *extent = &stage->layout.extents[home];
    int64_t used = call->gaps[home] + extent->bytes + MARGIN;
    if (home == call->op->output && call->beside != NONE)
        used += stage->layout.extents[call->beside].bytes;
    bool at_end = call->at_end >> home & 1;
    char *edge;
    if (stage->plain) {
        int64_t before = scatter_of(stage, home) + 2 * (int64_t)MARGIN;
        struct view bytes = {NULL, 1, before + used + MARGIN, DTYPE(u8)};
        if (!buffer_hold(&stage->plain_memory[home], &bytes))
            return false;
        edge = bytes.at + before;
    } else {
        if (!(*region = arena_open(&stage->arenas[home], (size_t)used)))
            return false;
        edge = (*region)->start + (at_end ? (*region)->size : 0);
    }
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

bool place_operand(struct stage *stage, int operand, const struct region **region) {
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

struct address_range stage_span(const struct stage *stage, int operand) {
    const struct extent *extent = &stage->layout.extents[operand];
    uintptr_t start = (uintptr_t)stage->args[operand] - (uintptr_t)(extent->first - extent->low);
    return (struct address_range){start, start + (uintptr_t)extent->bytes};
}
