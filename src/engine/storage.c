#include "engine/storage.h"

enum {
    LONGEST_TILED_RUN = 1000, /* bytes, so that a period fits in half a window */
    PAGED_FROM = 6 << 20,     /* bytes of one operand */
    HASHED_FROM = 32 << 20    /* bytes of an answer */
};

/* With one shared count, a period of chunks gives a period of the output, whatever the rows. */
static bool has_short_period(const struct call *call) {
    int64_t run = call->sizes[SIZE_CHUNK] * call->counts.low;
    return call->values == VALUES_OF_PATTERN && call->pattern == PATTERN_ORDINARY &&
           call->counts.kind == COUNTS_SHARED && run > 0 && run <= LONGEST_TILED_RUN &&
           call->n * call->sizes[SIZE_OUTER] > 4 * PATTERN_PERIOD;
}

bool can_tile(const struct call *call, const struct layout *layout) {
    if (op_has_counts(call->op))
        return has_short_period(call);
    bool can = call_is_elementwise(call) && !function_exists(&call->op->prepare);
    EACH_INPUT (i, call->op)
        can &= values_repeat(call, i) && !overlaps_itself(&layout->extents[i]) &&
               !call_interleaves(call, i);
    for (const struct plant *p = call->plants; p->count; p++)
        can &= !call_has_array(call, (int)p->operand);
    return can;
}

/* An op with rows might walk down its columns, and touch every window in turn. */
bool is_paged(const struct stage *stage, const struct call *call, const struct layout *layout,
              bool tiled, int operand) {
    const struct op *op = call->op;
    const struct extent *extent = &layout->extents[operand];
    if (extent->bytes < PAGED_FROM || stage->plain || stage->unpaged || call->beside != NONE ||
        labs(extent->step) > WIDEST_PAGED_STEP || overlaps_itself(extent))
        return false;
    return tiled ||
           (is_read_only(op, extent) && !call_is_elementwise(call) && values_repeat(call, 0) &&
            !function_exists(&op->prepare) && (op->size_count == 1 || op_has_counts(op)));
}

bool is_hashed(const struct call *call, const struct layout *layout, bool tiled) {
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
