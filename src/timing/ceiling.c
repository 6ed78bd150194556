#include "timing/ceiling.h"

#include <sys/param.h>

#include "core/memory.h"
#include "kernels/ceiling.h"

enum { MOST_WAYS = 64, PIECE_BYTES = 4096 };

/* The ceiling's own loops take arrays of one length: inputs of one item size, and one output. */
static bool has_own_loop(const struct op *op) {
    bool alike = op_has_one_length(op) && op->inputs == op->output && op->count == op->inputs + 1 &&
                 op->inputs <= CEILING_MAX_INPUTS;
    EACH_INPUT (i, op)
        alike &= op->operands[i].rank == 0 || item_size(op, i) == op->dtype->size;
    return alike || op_has_counts(op);
}

/* Any other op's arrays are taken as runs of bytes. Each input is read and each output filled, a
 * piece at a time and all at the same pace, so that the memory system sees the streams together. */
struct byte_ceiling {
    struct ceiling_job reading, writing;
    const struct stage *stage;
    ptrdiff_t pieces;
};

static void move_bytes(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)args, (void)dims, (void)steps;
    struct byte_ceiling *ceiling = data;
    const struct stage *stage = ceiling->stage;
    _Alignas(64) char item[64] = {0};
    for (ptrdiff_t piece = 0; piece < ceiling->pieces; piece++)
        EACH_OPERAND (i, stage->call.op) {
            struct address_range span = stage_span(stage, i);
            ptrdiff_t bytes = (ptrdiff_t)(span.end - span.start);
            ptrdiff_t share = roundup(howmany(bytes, ceiling->pieces), 64);
            ptrdiff_t length = MIN(share, bytes - piece * share);
            char *at = (char *)span.start + piece * share;
            if (length <= 0 || !stage->placed[i].step)
                continue;
            if (i < stage->call.op->output)
                ceiling_loop((char *[]){at, item}, &length, (ptrdiff_t[]){1, 0}, &ceiling->reading);
            else
                ceiling_loop((char *[]){i < stage->call.op->inputs ? at : item, at}, &length,
                             (ptrdiff_t[]){i < stage->call.op->inputs, 1}, &ceiling->writing);
        }
}

static bool make_byte_ceiling(const struct stage *stage, int way, bool in_pieces,
                              struct byte_ceiling *ceiling) {
    ptrdiff_t longest = 0;
    EACH_OPERAND (i, stage->call.op)
        longest = MAX(longest, stage->layout.extents[i].bytes);
    *ceiling = (struct byte_ceiling){{CEILING_REDUCTION, 1, 1, 0, 0},
                                     {CEILING_ELEMENTWISE, 1, 1, way, 0},
                                     stage,
                                     in_pieces ? MAX(longest / PIECE_BYTES, 1) : 1};
    return (!in_pieces || ceiling->pieces > 1) &&
           ceiling_way_suits(&ceiling->writing, &longest, (ptrdiff_t[]){0, 1});
}

void add_ceilings(const struct stage *stage, struct kernel **kernels, size_t *count) {
    static struct ceiling_job jobs[MOST_WAYS];
    static struct byte_ceiling byte_ceilings[MOST_WAYS][2];
    const struct op *op = stage->call.op;
    enum ceiling_shape shape = op_has_counts(op) ? CEILING_REPEAT
                               : op_reduces(op)  ? CEILING_REDUCTION
                                                 : CEILING_ELEMENTWISE;
    for (int way = 0; way < MIN(ceiling_ways(), MOST_WAYS); way++) {
        struct kernel kernel = {.op = op,
                                .function = {.address = ceiling_loop, .data = &jobs[way]}};
        struct invocation invocation;
        jobs[way] = (struct ceiling_job){shape, op->inputs, op->dtype->size, way,
                                         (int)item_size(op, op->output)};
        stage_prepare_call(stage, &kernel, &invocation);
        if (has_own_loop(op) && ceiling_way_suits(&jobs[way], invocation.dims, invocation.steps))
            APPEND(*kernels, *count, kernel);
        for (int in_pieces = 0; in_pieces < 2 && !has_own_loop(op); in_pieces++) {
            kernel.function =
                (struct function){.address = move_bytes, .data = &byte_ceilings[way][in_pieces]};
            if (make_byte_ceiling(stage, way, in_pieces, kernel.function.data))
                APPEND(*kernels, *count, kernel);
        }
    }
}
