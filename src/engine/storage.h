/* How a stage keeps a long call's operands in little memory: tiled, paged or hashed. */
#pragma once

#include "engine/stage.h"

static inline bool overlaps_itself(const struct extent *extent) {
    return extent->step && labs(extent->step) < extent->dtype->size;
}

/* Whether the kernel only reads the operand, and its memory is its own or a twin's. */
static inline bool is_read_only(const struct op *op, const struct extent *extent) {
    return extent->home < op->output;
}

/* Whether one period of the inputs, and of the answer, stands for them all. */
bool can_tile(const struct call *call, const struct layout *layout);

/* Whether only a few windows of the operand are in memory at a time. */
bool is_paged(const struct stage *stage, const struct call *call, const struct layout *layout,
              bool tiled, int operand);

/* Whether only a hash of the answer is kept. */
bool is_hashed(const struct call *call, const struct layout *layout, bool tiled);
