#include "call/values.h"

#include <math.h>
#include <sys/param.h>

#include "call/arena.h"
#include "call/case_values.h"

enum { SPARE_BYTES = 1 << 14 };

bool buffer_hold(struct buffer *buffer, struct view *view) {
    size_t bytes = (size_t)(view->length * view->dtype->size) + sizeof(uint64_t);
    if (bytes > buffer->size) {
        buffer_release(buffer);
        buffer->bytes = allocate_array(bytes + SPARE_BYTES);
        buffer->size = buffer->bytes ? bytes + SPARE_BYTES : 0;
    }
    view->at = buffer->bytes;
    view->step = view->step ? view->dtype->size : 0;
    return view->at;
}

void buffer_release(struct buffer *buffer) {
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

void periods_release(struct periods *periods) {
    for (int pattern = 0; pattern < PERIODIC_PATTERNS; pattern++)
        for (int operand = 0; operand < MAX_OPERANDS; operand++)
            buffer_release(&periods->of[pattern][operand].buffer);
    memset(periods, 0, sizeof *periods);
}

static bool fill_from_period(struct series series, int64_t first, struct view parts,
                             struct periods *periods) {
    struct held_period *period = &periods->of[series.pattern][series.operand];
    int size = series.part->size, bytes = PATTERN_PERIOD * size;
    if (period->series.op != series.op || period->series.part != series.part ||
        period->series.seed != series.seed || period->series.nonzeros != series.nonzeros) {
        struct view both = {NULL, size, 2 * PATTERN_PERIOD, series.part};
        if (!buffer_hold(&period->buffer, &both))
            return false;
        period->series = series;
        pattern_fill(&series, 0, PATTERN_PERIOD, both.at);
        memcpy(both.at + bytes, both.at, (size_t)bytes);
    }
    char *from = period->buffer.bytes + first % PATTERN_PERIOD * size;
    view_tile(parts, (struct view){from, size, PATTERN_PERIOD, series.part}, false);
    return true;
}

/* An op that copies bytes gets the special values of the float that a chunk may be made of. */
static const struct dtype *value_dtype(const struct call *call, const struct dtype *dtype) {
    if (call->op->judge != JUDGE_BYTES || call->pattern == PATTERN_ORDINARY)
        return dtype->part;
    int64_t chunk = call->sizes[SIZE_CHUNK];
    return chunk % 8 == 0 ? DTYPE(f64) : chunk % 4 == 0 ? DTYPE(f32) : DTYPE(f16);
}

/* All inputs need their zeros in the same places, so the one that needs most decides. */
static int nonzeros_for(const struct call *call, const struct layout *layout) {
    int nonzeros = PATTERN_PERIOD;
    for (int i = 0; i < call->op->inputs && !call_is_elementwise(call); i++) {
        const struct extent *extent = &layout->extents[i];
        double parts = (double)extent->length * dtype_parts(extent->dtype);
        nonzeros = MIN(nonzeros, whole_nonzeros(extent->dtype->part, parts));
    }
    return nonzeros;
}

bool values_fill(const struct call *call, const struct layout *layout, int operand,
                 struct view view, struct periods *periods) {
    if (operand == call->op->counts) {
        struct call drawn = *call;
        if (call->values == VALUES_OF_CASE)
            generate_counts(&drawn, view.at);
        return true;
    }
    if (call->values == VALUES_OF_CASE) {
        generate_input(call, operand, view);
        return true;
    }
    struct series series = {call->op,
                            value_dtype(call, view.dtype),
                            (enum pattern)call->pattern,
                            (uint64_t)call->seed,
                            call_leader(call, operand),
                            call->pattern == PATTERN_WHOLE ? nonzeros_for(call, layout) : 0};
    int size = series.part->size;
    struct view parts = {view.at, size, howmany(view.length * view.dtype->size, size), series.part};
    int64_t first = call->first * dtype_parts(view.dtype);
    if (values_repeat(call, operand))
        return fill_from_period(series, first, parts, periods);
    pattern_fill(&series, (uint64_t)first, parts.length, parts.at);
    return true;
}

void values_amend(const struct call *call, int operand, struct view view, int64_t first) {
    if (operand == call->op->counts && call->values == VALUES_OF_PATTERN) {
        for (int64_t i = 0; i < view.length; i++)
            store_bits(view.at + i * view.step, 8, (uint64_t)call_count(call, first + i));
        return;
    }
    const struct dtype *part = view.dtype->part;
    int64_t parts = dtype_parts(view.dtype), end = view.length * parts;
    for (const struct plant *p = call->plants; p->count; p++) {
        if (p->operand != call_leader(call, operand) || p->at - first * parts >= end)
            continue;
        int64_t from = p->at - first * parts, to = p->count > end - from ? end : from + p->count;
        from = MAX(from, 0);
        if (parts == 1 && to - from > 8)
            view_tile(view_slice(view, from, to - from),
                      (struct view){(char *)&p->bits, 0, 1, part}, false);
        else
            for (int64_t i = from; i < to; i++)
                store_bits(view_part(view, i), part->size, (uint64_t)p->bits);
    }
}
