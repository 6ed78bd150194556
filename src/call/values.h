/* A call's input values, from whichever source it names. */
#pragma once

#include "call/call.h"

/* Memory that is kept from one call to the next. */
struct buffer {
    char *bytes;
    size_t size;
};

/* Points `*view` at room for its elements, packed. False if there is no memory. */
bool buffer_hold(struct buffer *buffer, struct view *view);
void buffer_release(struct buffer *buffer);

/* The periods of patterns, so that each is worked out once. Starts zeroed. */
struct periods {
    struct held_period {
        struct series series;
        struct buffer buffer; /* two periods, so that any tile is in one piece */
    } of[PERIODIC_PATTERNS][MAX_OPERANDS];
};

void periods_release(struct periods *periods);

/* Whether the operand's values repeat after PATTERN_PERIOD elements, but for plants. */
static inline bool values_repeat(const struct call *call, int operand) {
    return call->values == VALUES_OF_PATTERN && call->pattern < PERIODIC_PATTERNS &&
           operand != call->op->counts;
}

/* Writes an input's first values, without its plants. A pattern needs `view` packed, with a word
 * to spare after it. */
bool values_fill(const struct call *call, const struct layout *layout, int operand,
                 struct view view, struct periods *periods);

/* Writes what does not repeat: counts, and plants. `first` is the index of the view's first. */
void values_amend(const struct call *call, int operand, struct view view, int64_t first);
