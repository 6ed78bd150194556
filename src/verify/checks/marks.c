/* An op that scans, matches or parses gives one answer for nearly all random data. So here all its
 * inputs hold one plain value, and a few marks stand at the edges of blocks, where a kernel must
 * carry its state from one block to the next. */
#include <sys/param.h>

#include "call/specials.h"
#include "core/memory.h"
#include "verify/checks.h"

enum { MOST_BLOCKS = 4 };

static bool is_byte(const struct dtype *dtype) {
    return dtype->size == 1 && is_integer(dtype);
}

static uint64_t draw_mark(struct sweep *sweep, const struct dtype *part) {
    const struct specials *specials = specials_of(part);
    int64_t way = sweep_random(sweep, 8);
    if (!is_byte(part))
        return specials
            ->values[sweep_random(sweep, way < 4 ? specials->most_telling : specials->count)];
    if (way == 7)
        return (uint64_t)sweep_random(sweep, 256);
    return (
        uint8_t)telling_bytes[sweep_random(sweep, way < 4 ? MOST_TELLING_BYTES : TELLING_BYTES)];
}

static uint64_t draw_background(struct sweep *sweep, const struct dtype *part) {
    int64_t way = sweep_random(sweep, 8);
    if (way == 0)
        return draw_mark(sweep, part);
    if (is_byte(part))
        return (uint8_t) "aaa0A \0"[way - 1];
    return way < 3 ? 0 : is_float(part) ? power_of_two_bits(part, 0) : 1;
}

/* The other inputs of its dtype get the same value, or if they are to differ, one a bit away. */
static void mark(struct sweep *sweep, struct call *call, int64_t at, int64_t count, uint64_t bits,
                 bool differ) {
    const struct dtype *part = op_main_dtype(call->op)->part;
    int first = op_main_operand(call->op);
    for (int i = first; i < call->op->inputs; i++) {
        uint64_t flip = (uint64_t)1 << sweep_random(sweep, part->kind == 'b' ? 1 : 8 * part->size);
        if (call_has_array(call, i) && call->op->operands[i].dtype->part == part)
            call_plant(call, i, at, count, differ && i > first ? bits ^ flip : bits);
    }
}

/* A scalar may be the value that is looked for. */
static void seek(struct call *call, uint64_t bits) {
    EACH_INPUT (i, call->op)
        if (!call_has_array(call, i) && call->op->operands[i].dtype == op_main_dtype(call->op))
            call_plant(call, i, 0, 1, bits);
}

static void try_marks(struct sweep *sweep) {
    static const int64_t block_bytes[] = {16, 32, 64, 64, 128};
    const struct dtype *part = op_main_dtype(sweep->op)->part;
    struct call call = sweep_random(sweep, 2) ? sweep->plain : at_end(sweep->plain);
    int64_t block = block_bytes[sweep_random(sweep, COUNT_OF(block_bytes))] / part->size;
    int64_t blocks = 2 + sweep_random(sweep, MOST_BLOCKS - 1);
    call.n = block * blocks + sweep_random(sweep, 2) * sweep_random(sweep, block);
    call.first = sweep_random(sweep, PATTERN_PERIOD);
    mark(sweep, &call, 0, INT64_MAX, draw_background(sweep, part), false);

    /* A short run ends a block, and one mark starts the next, or a later one. */
    int64_t before = 1 + sweep_random(sweep, blocks),
            run = 1 + sweep_random(sweep, 1 + sweep_random(sweep, 4));
    int64_t after =
        sweep_random(sweep, 2) ? before : before + sweep_random(sweep, blocks - before + 1);
    int64_t shift = sweep_random(sweep, 4) ? 0 : sweep_random(sweep, block) - block / 2;
    int64_t ends = sweep_random(sweep, 6);
    if (ends != 0)
        mark(sweep, &call, MAX(before * block + shift - run, 0), run, draw_mark(sweep, part),
             sweep_random(sweep, 2));
    if (ends != 1)
        mark(sweep, &call, MIN(after * block + shift, call.n - 1), 1, draw_mark(sweep, part),
             sweep_random(sweep, 2));
    sweep_try(sweep, &call);
}

/* kbench's own ops keep no state but a total or an extreme, which `lanes` tries. */
int marks_slices(const struct sweep *sweep) {
    const struct op *op = sweep->op;
    return op->reference.library && !op->elementwise && op_main_operand(op) < op->inputs;
}

/* An unrolled loop must tell which of its vectors holds the first mark, or the last. */
static void try_two_marks(struct sweep *sweep) {
    const struct dtype *part = op_main_dtype(sweep->op)->part;
    struct call call = sweep->plain;
    int64_t block = op_block(call.op);
    call.n = 2 * block + sweep_random(sweep, 2 * block);
    int64_t at = sweep_random(sweep, call.n), apart = 1 + sweep_random(sweep, block / 4);
    uint64_t bits = draw_mark(sweep, part);
    seek(&call, bits);
    mark(sweep, &call, 0, INT64_MAX, draw_background(sweep, part), false);
    mark(sweep, &call, at, 1, bits, true);
    mark(sweep, &call, MIN(at + apart, call.n - 1), 1, bits, true);
    sweep_try(sweep, &call);
}

void try_lone_marks(struct sweep *sweep, struct call base, int64_t cost) {
    const struct dtype *part = op_main_dtype(base.op)->part;
    const int64_t places[] = {base.n - 1, base.n / 2 - sweep_random(sweep, 2),
                              base.n - 1 - sweep_random(sweep, MIN(base.n, 256)),
                              sweep_random(sweep, base.n)};
    for (size_t i = 0; i < COUNT_OF(places) && marks_slices(sweep); i++) {
        struct call call = without_plants(base);
        uint64_t background = is_byte(part) ? 'a' : 0, bits = draw_mark(sweep, part);
        seek(&call, bits);
        mark(sweep, &call, 0, INT64_MAX, background, false);
        mark(sweep, &call, MAX(places[i], 0), 1, bits, true);
        if (sweep_affords(sweep, cost, i ? 2 : 8))
            sweep_try(sweep, &call);
    }
}

/* The pattern's period is a prime, so each of its pairs lies across an edge of any blocks of up to
 * 64 KiB. */
static void try_long_text(struct sweep *sweep) {
    struct call call = sweep->plain;
    call.pattern = PATTERN_TEXT;
    call.n = length_for_bytes(&call, (PATTERN_PERIOD + 1) * (MIB / 16)) | 1;
    sweep->weighs_own_calls = true;
    sweep_try(sweep, &call);
}

/* Text has the most marks to combine. */
void check_marks(struct sweep *sweep) {
    double turns = sweep->effort * (is_byte(op_main_dtype(sweep->op)) ? 48 : 4);
    for (int turn = 0; turn < turns; turn++)
        (turn % 16 ? try_marks : try_two_marks)(sweep);
    if (sweep->depth > DEPTH_QUICK && sweep->op->size_count == 1 && !sweep->second_form &&
        is_integer(op_main_dtype(sweep->op)) && op_main_dtype(sweep->op)->size <= 2)
        try_long_text(sweep);
}
