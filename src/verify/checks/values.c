/* Checks that vary the values, and carry them through each path that a kernel may have. */
#include <sys/param.h>

#include "call/specials.h"
#include "core/memory.h"
#include "verify/checks.h"

enum {
    STRETCH = 259, /* short, so that most stretches are finite and their flags are checked */
    EVERY_VALUE_SLICES = 64,
    EVERY_VALUE_STRETCH = 8192
};

static void try_stretches(struct sweep *sweep, struct call call, int64_t count, int64_t length) {
    for (int64_t end = call.first + count; call.first < end; call.first += length) {
        call.n = MIN(length, end - call.first);
        sweep_try(sweep, &call);
    }
}

/* All `count` values go through the plain layout. As far as the effort allows, they go through
 * every other layout too, and through calls so short that they are all tail. */
static void try_values(struct sweep *sweep, enum pattern pattern, int64_t first, int64_t count,
                       double weight) {
    struct call call = sweep->plain;
    call.pattern = pattern;
    int64_t length = !call.op->elementwise ? 37 : STRETCH;
    for (call.first = first; call.first < first + count; call.first += length) {
        call.n = length;
        sweep_try(sweep, &call);
        for (int variation = 0; variation < VARIATIONS; variation++)
            if (sweep_affords(sweep, STRETCH, weight)) {
                struct call other = varied(sweep, call, (enum variation)variation);
                sweep_try(sweep, &other);
            }
        for (int64_t tail = 1; tail < 32; tail = 2 * tail + 1)
            if (sweep_affords(sweep, STRETCH * 16 / tail, 8 * weight))
                try_stretches(sweep, call, length, tail);
    }
}

static void try_sample(struct sweep *sweep, enum pattern pattern, double per_effort) {
    int64_t count = 1 + (int64_t)(per_effort * sweep->effort);
    try_values(sweep, pattern, sweep_random(sweep, 1 << 20) << 12, count, 1.0 / 64);
}

static int array_inputs(const struct call *call) {
    int arrays = 0;
    EACH_INPUT (operand, call->op)
        arrays += call->steps[operand] != 0;
    return arrays;
}

/* Makes one input, or two, a scalar that takes each special value, against arrays of them all. */
static void try_scalars(struct sweep *sweep, int operand, int other) {
    const struct specials *specials = specials_for(sweep->op, operand),
                          *others = specials_for(sweep->op, other);
    struct call base = sweep->plain;
    base.pattern = PATTERN_CROSS;
    base.steps[operand] = base.steps[other] = 0;
    for (int i = 0; i < specials->count; i++)
        for (int j = 0; j < (other == operand ? 1 : others->count); j++) {
            struct call call = base;
            call.n = specials->count + 11;
            call.first = sweep_random(sweep, 1 << 20);
            call_plant(&call, other, 0, 1, others->values[j]);
            call_plant(&call, operand, 0, 1, specials->values[i]);
            if (!sweep_affords(sweep, 0, MAX(i, j) < specials->most_telling || !j ? 8 : 2))
                continue;
            sweep_try(sweep, &call);
            call = varied(sweep, call, (enum variation)sweep_random(sweep, VARIATIONS));
            call.n = 1 + sweep_random(sweep, 3 * op_block(sweep->op));
            if (sweep_affords(sweep, call.n, 1))
                sweep_try(sweep, &call);
        }
}

/* A scalar invites arithmetic of its own, such as a reciprocal worked out once. So it takes hard
 * and arbitrary values too, each against an array that is hard for it. */
static void try_scalar_arithmetic(struct sweep *sweep, int operand) {
    static const enum pattern patterns[] = {PATTERN_DIVISORS, PATTERN_DIVISORS, PATTERN_BITS,
                                            PATTERN_EDGES};
    struct call call = sweep->plain;
    if (is_setting(&call.op->operands[operand]) || !call.op->elementwise)
        return;
    call.steps[operand] = 0;
    call.n = 64;
    for (int turn = 0; turn < 2 * sweep->effort; turn++) {
        call.pattern = patterns[turn % (int)COUNT_OF(patterns)];
        call.first = call.n * sweep_random(sweep, 1 << 24);
        sweep_try(sweep, &call);
    }
}

/* A scalar power of two invites a shift, or a change of exponent. So it takes each one. */
static void try_scalar_powers(struct sweep *sweep, int operand) {
    const struct dtype *part = sweep->op->operands[operand].dtype->part;
    int low = is_float(part) ? part->fraction_bits : 8 * part->size;
    uint64_t exponents = is_float(part) ? infinity_bits(part) >> low : 0;
    for (uint64_t i = 0; i < (uint64_t)low + exponents && sweep->op->elementwise; i++) {
        struct call call = sweep->plain;
        uint64_t bits = i < (uint64_t)low ? (uint64_t)1 << i : (i - (uint64_t)low) << low;
        call.steps[operand] = 0;
        call.n = 67;
        call.pattern = i % 2 ? PATTERN_MIXED : PATTERN_BITS;
        call.first = sweep_random(sweep, 1 << 20);
        call_plant(&call, operand, 0, 1, sweep_random(sweep, 4) ? bits : bits | sign_bit(part));
        if (part->kind != 'b' && sweep_affords(sweep, call.n, 0.125))
            sweep_try(sweep, &call);
    }
}

static void try_every_scalar(struct sweep *sweep) {
    const struct call *plain = &sweep->plain;
    for (int operand = 0; operand < plain->op->output; operand++) {
        if (can_stride(plain, operand) || !call_has_array(plain, operand)) {
            try_scalars(sweep, operand, operand);
            try_scalar_arithmetic(sweep, operand);
            try_scalar_powers(sweep, operand);
        }
        if (operand > 0 && !plain->steps[operand] && !plain->steps[operand - 1])
            try_scalars(sweep, operand, operand - 1);
    }
}

/* Lengths and patterns at random. A reduction is decided by few of its elements, so it needs many
 * calls where an elementwise op needs many values. */
static void try_textures(struct sweep *sweep) {
    static const enum pattern patterns[] = {
        PATTERN_POSITIVE, PATTERN_NEGATIVE, PATTERN_MIXED, PATTERN_SIMPLE, PATTERN_CANCELLING,
        PATTERN_SPECIAL,  PATTERN_ZEROS,    PATTERN_NANS,  PATTERN_CLOSE,  PATTERN_CLOSE,
        PATTERN_TINY,     PATTERN_BITS,     PATTERN_EDGES, PATTERN_TIES,   PATTERN_WHOLE};
    int64_t turns = (int64_t)((sweep->op->elementwise ? 14 : 56) * sweep->effort) + 30;
    for (int64_t turn = 0; turn < turns; turn++) {
        struct call call = sweep->plain;
        if (sweep_random(sweep, 2))
            call = varied(sweep, call, (enum variation)sweep_random(sweep, VARIATIONS));
        call.pattern = patterns[turn % (int64_t)COUNT_OF(patterns)];
        call.first = sweep_random(sweep, 1 << 30);
        call.n = 1 + sweep_random(sweep, 1 + (2 * op_block(sweep->op) >> sweep_random(sweep, 6)));
        sweep_try(sweep, &call);
    }
}

/* One special value throughout: it finds a wrong identity. */
static void try_constant(struct sweep *sweep, struct call call, int special) {
    EACH_INPUT (operand, call.op) {
        const struct specials *own = specials_for(call.op, operand);
        if (call_has_array(&call, operand))
            call_plant(&call, operand, 0, INT32_MAX, own->values[special % own->count]);
    }
    sweep_try(sweep, &call);
}

static void try_constants(struct sweep *sweep) {
    const struct specials *specials = specials_of(op_main_dtype(sweep->op)->part);
    int64_t lengths[] = {1, 2, 7, 8, 33, op_block(sweep->op), 2 * op_block(sweep->op) + 3};
    for (int i = 0; i < specials->count; i++)
        for (size_t j = 0; j < COUNT_OF(lengths); j++) {
            struct call call = sweep->plain;
            call.n = lengths[j];
            if (sweep_affords(sweep, 0, 4))
                try_constant(sweep, call, i);
        }
}

/* As much of a dtype's range as can be afforded, which depends on its width. */
static void try_range_of(struct sweep *sweep, const struct dtype *part, int arrays) {
    if (op_reduces(sweep->op) && part->size != 2)
        return;

    if (part->size == 1)
        try_values(sweep, PATTERN_COUNTING, 0, arrays > 1 ? 1 << 16 : 256, 0.25);
    if (part->size == 2) /* every value of every input, in new pairs each round */
        try_values(sweep, PATTERN_SHUFFLED, 0, 1 << 16, 0.25);
    if (op_reduces(sweep->op))
        return;
    if (part->size == 2 && arrays > 1)
        try_sample(sweep, PATTERN_SHUFFLED, 1024);
    int64_t edges = edge_count(part) * MAX(arrays, 1);
    if (sweep->depth == DEPTH_QUICK && edges > 1 << 15)
        for (int i = 0; i < 32; i++)
            try_values(sweep, PATTERN_EDGES, sweep_random(sweep, edges), STRETCH, 0.25);
    else
        try_values(sweep, PATTERN_EDGES, 0, edges, edges > 1 << 15 ? 0.125 : 0.5);
    if (part->size > 2 || arrays > 1) {
        try_sample(sweep, PATTERN_EDGES, 256);
        try_sample(sweep, PATTERN_ROUNDING, 128);
        try_sample(sweep, PATTERN_BITS, part->size > 2 ? 1024 : 256);
    }
    if (is_float(part) && part->size > 2) {
        try_sample(sweep, PATTERN_HARD, 128);
        try_sample(sweep, PATTERN_TINY, 64);
    }
}

void check_values(struct sweep *sweep) {
    const struct op *op = sweep->op;
    int arrays = array_inputs(&sweep->plain);
    int64_t specials = specials_of(op_main_dtype(op)->part)->count;
    unsigned parts = 1U << op_main_dtype(op)->part->id;
    EACH_INPUT (i, op)
        if (op->operands[i].rank) {
            specials = MAX(specials, specials_for(op, i)->count);
            parts |= 1U << op->operands[i].dtype->part->id;
        }
    int64_t combinations = specials;
    for (int i = 1; i < MIN(arrays, sweep->depth == DEPTH_QUICK ? 2 : 3); i++)
        combinations *= specials;
    try_values(sweep, PATTERN_CROSS, 0, combinations, combinations > 4096 ? 0.125 : 16);
    try_every_scalar(sweep);
    try_constants(sweep);
    try_textures(sweep);
    for (int id = 0; id < DTYPE_COUNT; id++)
        if (parts >> id & 1)
            try_range_of(sweep, &dtypes[id], arrays);
}

/* All 2^32 inputs, where that is all there are: one of 32 bits, or two of 16. kbench's own integer
 * ops are left out, as nothing in them depends on a rare value. */
int every_value_slices(const struct sweep *sweep) {
    const struct op *op = sweep->op;
    int bytes = 0;
    bool alike = true;
    EACH_INPUT (i, op)
        if (op->operands[i].meaning != MEANS_FILL) {
            bytes += item_size(op, i);
            alike &= item_size(op, i) == op->dtype->size;
        }
    return op->elementwise && alike && bytes == 4 && (is_float(op->dtype) || !op->formula)
               ? EVERY_VALUE_SLICES
               : 0;
}

void check_every_value(struct sweep *sweep) {
    const struct op *op = sweep->op;
    int64_t count = ((int64_t)1 << 32) / EVERY_VALUE_SLICES;
    struct call call = call_plain(op);
    call.pattern = PATTERN_COUNTING;
    call.first = sweep->slice * count;
    EACH_INPUT (i, op)
        if (op->operands[i].meaning == MEANS_FILL)
            call_plant(&call, i, 0, 1, power_of_two_bits(op->dtype, i) | 0x123);
    try_stretches(sweep, call, count, EVERY_VALUE_STRETCH);
    if (call.plants[0].count) {
        plant_usual_fills(&call);
        try_stretches(sweep, call, count, EVERY_VALUE_STRETCH);
    }
}
