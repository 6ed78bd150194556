/* Checks that vary the values, and carry them through each path that a kernel may have. */
#include <sys/param.h>

#include "core/memory.h"
#include "harness/verify/checks.h"
#include "harness/verify/specials.h"

enum {
    STRETCH = 259, /* short, so that most stretches are finite and their flags are checked */
    EVERY_VALUE_SLICES = 64,
    EVERY_VALUE_STRETCH = 8192
};

static void try_stretches(struct sweep *sweep, struct probe probe, int64_t count, int64_t length) {
    for (int64_t end = probe.first + count; probe.first < end; probe.first += length) {
        probe.n = MIN(length, end - probe.first);
        sweep_try(sweep, &probe);
    }
}

/* All `count` values go through the plain layout. As far as the effort allows, they go through
 * every other layout too, and through calls so short that they are all tail. */
static void try_values(struct sweep *sweep, enum pattern pattern, int64_t first, int64_t count,
                       double weight) {
    struct probe probe = sweep->plain;
    probe.pattern = pattern;
    int64_t length = probe.op->reduction ? 37 : STRETCH;
    for (probe.first = first; probe.first < first + count; probe.first += length) {
        probe.n = length;
        sweep_try(sweep, &probe);
        for (int twist = 0; twist < TWIST_COUNT; twist++)
            if (sweep_affords(sweep, STRETCH, weight)) {
                struct probe twisted = sweep_twist(sweep, probe, (enum twist)twist);
                sweep_try(sweep, &twisted);
            }
        for (int64_t tail = 1; tail < 32; tail = 2 * tail + 1)
            if (sweep_affords(sweep, STRETCH * 16 / tail, 8 * weight))
                try_stretches(sweep, probe, length, tail);
    }
}

static void try_sample(struct sweep *sweep, enum pattern pattern, double per_effort) {
    int64_t count = 1 + (int64_t)(per_effort * sweep->effort);
    try_values(sweep, pattern, sweep_random(sweep, 1 << 20) << 12, count, 1.0 / 64);
}

static int array_inputs(const struct probe *probe) {
    int arrays = 0;
    for (int operand = 0; operand < probe_output(probe); operand++)
        arrays += probe->steps[operand] != 0;
    return arrays;
}

/* Makes one input, or two, a scalar that takes each special value, against arrays of them all. */
static void try_scalars(struct sweep *sweep, int operand, int other) {
    const struct specials *specials = specials_of(sweep->plain.dtype->part);
    struct probe base = sweep->plain;
    base.pattern = PATTERN_CROSS;
    base.steps[operand] = base.steps[other] = 0;
    for (int i = 0; i < specials->count; i++)
        for (int j = 0; j < (other == operand ? 1 : specials->count); j++) {
            struct probe probe = base;
            probe.n = specials->count + 11;
            probe.first = sweep_random(sweep, 1 << 20);
            probe_plant(&probe, other, 0, 1, specials->values[j]);
            probe_plant(&probe, operand, 0, 1, specials->values[i]);
            if (!sweep_affords(sweep, 0, MAX(i, j) < specials->notorious || !j ? 8 : 2))
                continue;
            sweep_try(sweep, &probe);
            probe = sweep_twist(sweep, probe, (enum twist)sweep_random(sweep, TWIST_COUNT));
            probe.n = 1 + sweep_random(sweep, 3 * sweep_block(sweep));
            if (sweep_affords(sweep, probe.n, 1))
                sweep_try(sweep, &probe);
        }
}

static void try_every_scalar(struct sweep *sweep) {
    const struct probe *plain = &sweep->plain;
    for (int operand = 0; operand < probe_output(plain); operand++) {
        try_scalars(sweep, operand, operand);
        if (operand > 1 && !plain->steps[operand] && !plain->steps[operand - 1])
            try_scalars(sweep, operand, operand - 1);
    }
}

/* Lengths and patterns at random. A reduction is decided by few of its elements, so it needs many
 * calls where an elementwise op needs many values. */
static void try_textures(struct sweep *sweep) {
    static const enum pattern patterns[] = {
        PATTERN_POSITIVE, PATTERN_NEGATIVE, PATTERN_MIXED, PATTERN_SIMPLE, PATTERN_CANCELLING,
        PATTERN_SPECIAL,  PATTERN_ZEROS,    PATTERN_NANS,  PATTERN_CLOSE,  PATTERN_CLOSE,
        PATTERN_TINY,     PATTERN_BITS,     PATTERN_EDGES};
    int64_t turns = (int64_t)((sweep->plain.op->reduction ? 48 : 12) * sweep->effort) + 26;
    for (int64_t turn = 0; turn < turns; turn++) {
        struct probe probe = sweep->plain;
        if (sweep_random(sweep, 2))
            probe = sweep_twist(sweep, probe, (enum twist)sweep_random(sweep, TWIST_COUNT));
        probe.pattern = patterns[turn % (int64_t)COUNT_OF(patterns)];
        probe.first = sweep_random(sweep, 1 << 30);
        probe.n = 1 + sweep_random(sweep, 1 + (2 * sweep_block(sweep) >> sweep_random(sweep, 6)));
        sweep_try(sweep, &probe);
    }
}

/* One value throughout: it finds a wrong identity, and a running sum that is too narrow. */
static void try_constants(struct sweep *sweep) {
    const struct specials *specials = specials_of(sweep->plain.dtype->part);
    int64_t lengths[] = {1, 2, 7, 8, 33, sweep_block(sweep), 2 * sweep_block(sweep) + 3};
    for (int i = 0; i < specials->count; i++)
        for (size_t j = 0; j < COUNT_OF(lengths); j++) {
            struct probe probe = sweep->plain;
            probe.n = lengths[j];
            for (int operand = 0; operand < probe_output(&probe); operand++)
                if (probe.steps[operand])
                    probe_plant(&probe, operand, 0, 2 * probe.n, specials->values[i]);
            if (sweep_affords(sweep, 0, 4))
                sweep_try(sweep, &probe);
        }
}

void check_values(struct sweep *sweep) {
    const struct dtype *part = sweep->plain.dtype->part;
    int arrays = array_inputs(&sweep->plain);
    int64_t specials = specials_of(part)->count, combinations = specials;
    for (int i = 1; i < MIN(arrays, sweep->depth == DEPTH_QUICK ? 2 : 3); i++)
        combinations *= specials;
    try_values(sweep, PATTERN_CROSS, 0, combinations, combinations > 4096 ? 0.125 : 16);
    try_every_scalar(sweep);
    try_constants(sweep);
    try_textures(sweep);
    if (sweep->plain.op->reduction && part->size != 2)
        return;

    if (part->size == 1)
        try_values(sweep, PATTERN_COUNTING, 0, arrays > 1 ? 1 << 16 : 256, 0.25);
    if (part->size == 2) /* every value of every input, in new pairs each round */
        try_values(sweep, PATTERN_SHUFFLED, 0, 1 << 16, 0.25);
    if (sweep->plain.op->reduction)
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
        try_sample(sweep, PATTERN_BITS, part->size > 2 ? 1024 : 256);
    }
    if (is_float(part) && part->size > 2) {
        try_sample(sweep, PATTERN_HARD, 128);
        try_sample(sweep, PATTERN_TINY, 64);
    }
}

/* All 2^32 inputs, where that is all there are: one f32, or two f16. */
int every_value_slices(const struct sweep *sweep) {
    const struct probe *plain = &sweep->plain;
    int inputs = plain->op->kind == KIND_NAN_TO_NUM ? 1 : plain->op->inputs;
    bool applies =
        is_float(plain->dtype) && !plain->op->reduction && inputs * plain->dtype->size == 4;
    return applies ? EVERY_VALUE_SLICES : 0;
}

void check_every_value(struct sweep *sweep) {
    int64_t count = ((int64_t)1 << 32) / EVERY_VALUE_SLICES;
    struct probe probe = probe_plain(sweep->plain.op, sweep->plain.dtype, NULL);
    probe.pattern = PATTERN_COUNTING;
    probe.first = sweep->slice * count;
    if (probe.op->kind == KIND_NAN_TO_NUM)
        for (int fill = 1; fill <= 3; fill++)
            probe_plant(&probe, fill, 0, 1, power_of_two_bits(probe.dtype, fill) | 0x123);
    try_stretches(sweep, probe, count, EVERY_VALUE_STRETCH);
    if (probe.op->kind == KIND_NAN_TO_NUM) {
        plant_default_fills(&probe);
        try_stretches(sweep, probe, count, EVERY_VALUE_STRETCH);
    }
}
