/* Checks the paths that a kernel chooses by size: blocking, flushing and streaming stores. */
#include <math.h>
#include <sys/param.h>

#include "call/specials.h"
#include "core/memory.h"
#include "kernels/strategy.h"
#include "verify/checks.h"
#include "verify/explore.h"

enum { LARGEST_ARRAY = 128 * MIB };

static int64_t odd_above(struct sweep *sweep, int64_t n) {
    return n + 1 + 2 * sweep_random(sweep, op_block(sweep->op));
}

void try_extremes(struct sweep *sweep, struct call call) {
    const struct dtype *dtype = op_main_dtype(call.op)->part;
    uint64_t greatest = dtype->kind == 'b'   ? 1
                        : dtype->kind == 'u' ? all_bits(dtype)
                                             : sign_bit(dtype) - 1;
    for (int i = 0; i < (dtype->kind == 'i' ? 2 : 1); i++) {
        struct call filled = call;
        EACH_INPUT (operand, call.op)
            if (call.op->operands[operand].dtype->part == dtype && call_has_array(&call, operand))
                call_plant(&filled, operand, 0, INT64_MAX,
                           is_float(dtype) ? power_of_two_bits(dtype, -9) | 0x133
                                           : greatest + (uint64_t)i);
        sweep_try(sweep, &filled);
    }
}

/* A reduction that works in blocks must carry a NaN or a zero's sign from one to the next. */
static void try_rare_elements(struct sweep *sweep, struct call call) {
    const struct specials *specials = specials_of(op_main_dtype(call.op)->part);
    int64_t kind = sweep_random(sweep, 3);
    call.pattern = call.op->decider == DECIDED_BY_GREATEST ? PATTERN_NEGATIVE : PATTERN_POSITIVE;
    for (int i = 0; i < 2; i++) {
        int64_t which = kind ? 2 + sweep_random(sweep, 6) : sweep_random(sweep, 2);
        call_plant(&call, op_main_operand(call.op), sweep_random(sweep, call.n), 1,
                   specials->values[which]);
    }
    sweep_try(sweep, &call);
}

/* The element that decides a max or min, or a NaN, on each side of every edge that a block could
 * have, counting from either end. */
static void try_block_edges(struct sweep *sweep, struct call base, int64_t cost) {
    for (int64_t block = 16; block < base.n; block *= 2)
        for (int place = 0; place < 8; place++) {
            if (!sweep_affords(sweep, 4 * cost, place < 2 ? 2 : 0.5))
                continue;
            const int64_t edges[] = {block, base.n / block * block, base.n - block,
                                     block * (1 + sweep_random(sweep, base.n / block))};
            for (int turn = 0; turn <= is_float(op_main_dtype(base.op)->part); turn++) {
                struct call call = base;
                call_plant(&call, op_main_operand(call.op), edges[place / 2] - place % 2, 1,
                           turn ? specials_of(op_main_dtype(call.op)->part)->values[2] | 5
                                : sweep_decider(sweep));
                sweep_try(sweep, &call);
            }
        }
}

/* The same where an array may be split among streams or threads. */
static void try_split_edges(struct sweep *sweep, struct call base, int64_t cost) {
    static const int64_t pieces[] = {2, 4, 3, 8};
    for (size_t i = 0; i < 2 * COUNT_OF(pieces); i++) {
        struct call call = base;
        int64_t edge = call.n / pieces[i / 2] * (1 + sweep_random(sweep, pieces[i / 2] - 1));
        call_plant(&call, op_main_operand(call.op), MAX(edge - (int64_t)(i % 2), 0), 1,
                   sweep_decider(sweep));
        if (sweep_affords(sweep, cost, i < 4 ? 32 : 4))
            sweep_try(sweep, &call);
    }
}

/* A reduction may stop early at a value that nothing can beat. So each such value comes late, after
 * the one that it only just beats, among others that beat neither. */
static void try_runners_up(struct sweep *sweep, struct call base) {
    static const int of_floats[][2] = {{10, 6}, {11, 7}, {6, 2}, {7, 3}, {1, 0}, {0, 1}},
                     of_integers[][2] = {{4, 0}, {5, 1}, {6, 2}, {7, 3}, {0, 1}, {1, 0}};
    const struct dtype *part = op_main_dtype(base.op)->part;
    const uint64_t *specials = specials_of(part)->values;
    int main = op_main_operand(base.op);
    for (size_t i = 0; i < COUNT_OF(of_floats); i++) {
        const int *pair = is_float(part) ? of_floats[i] : of_integers[i];
        struct call call = base;
        call_plant(&call, main, 0, INT64_MAX, specials[i < 4 ? 12 : pair[0]]);
        call_plant(&call, main, sweep_random(sweep, call.n / 16 + 1), 1, specials[pair[0]]);
        call_plant(&call, main, call.n - 1 - sweep_random(sweep, call.n / 16 + 1), 1,
                   specials[pair[1]]);
        sweep_try(sweep, &call);
    }
}

bool may_add_up(const struct op *op) {
    if (op->reference.library) /* such as a histogram, or the sums of columns */
        return !op->elementwise;
    return op_reduces(op) && (op->decider == DECIDED_BY_ALL || op->decider == DECIDED_BY_ANY);
}

/* A long sum may be split wrongly at only some remainders, and round alike by chance. */
static void try_remainders_of_sum(struct sweep *sweep, struct call base, int64_t cost) {
    base = without_plants(base);
    base.pattern = PATTERN_CANCELLING;
    for (int64_t eights = 0; eights < 8; eights++) {
        struct call call = base;
        call.n = roundup(call.n, 64) + 8 * eights + sweep_random(sweep, 8);
        if (sweep_affords(sweep, cost, 8))
            sweep_try(sweep, &call);
    }
}

void try_long_reduction(struct sweep *sweep, struct call call, int64_t cost) {
    bool overflows_16_bits = call.n >> 17 == 1; /* in each of many lanes */
    if (call.op->decider != DECIDED_BY_ALL && sweep_affords(sweep, 4 * cost, 4))
        try_block_edges(sweep, call, cost);
    if (call.op->decider != DECIDED_BY_ALL)
        try_split_edges(sweep, call, cost);
    if (call.op->decider != DECIDED_BY_ALL && sweep_affords(sweep, 4 * cost, 2))
        try_runners_up(sweep, call);
    if (call.op->decider == DECIDED_BY_ALL && is_float(op_main_dtype(call.op)) &&
        sweep->follows_paths)
        try_remainders_of_sum(sweep, call, cost);
    try_lone_marks(sweep, call, cost);
    if (may_add_up(call.op) && (sweep_affords(sweep, cost, 8) || overflows_16_bits))
        try_extremes(sweep, call);
    for (int i = 0; i < 6 && is_float(op_main_dtype(call.op)->part); i++)
        if (sweep_affords(sweep, cost, 4))
            try_rare_elements(sweep, call);
}

static void try_octave(struct sweep *sweep, int64_t power) {
    struct call call = sweep->plain;
    int64_t cost = power * MAX(op_main_dtype(call.op)->size, call.op->elementwise ? 2 : 8) / 1024;
    const int64_t lengths[] = {odd_above(sweep, power), power - 1, power, power + 1,
                               (power + sweep_random(sweep, power)) | 1};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        call.n = lengths[i];
        call.at_end = i % 2 ? all_operands(call.op) : 0;
        if (i == 0 || sweep_affords(sweep, cost, 8))
            sweep_flavour(sweep, call, i ? (int)sweep_random(sweep, DATA_FLAVOURS) : 0);
    }
    call.n = odd_above(sweep, power);
    for (int variation = 0; variation < VARIATIONS; variation++)
        if (sweep_affords(sweep, cost * (variation == VARY_STRIDE_17 ? 16 : 1),
                          variation < 3 ? 4 : 1) &&
            (variation != VARY_STRIDE_17 || cost < 512))
            sweep_layout(sweep, varied(sweep, call, (enum variation)variation));
    if (op_reduces(call.op))
        try_long_reduction(sweep, call, cost);
}

void check_sizes(struct sweep *sweep) {
    int64_t last = length_for_bytes(&sweep->plain, MIB);
    last = sweep->depth == DEPTH_QUICK ? MIN(last, 1 << 14) : last;
    for (int64_t power = 2 * op_block(sweep->op); power <= last; power *= 2)
        try_octave(sweep, power);
    struct call call = sweep->plain;
    for (call.n = 1000; call.n <= last; call.n *= 10)
        if (sweep_affords(sweep, call.n / 256, 4))
            sweep_layout(sweep, call);
}

bool takes_strategies(const struct sweep *sweep) {
    return sweep->kernels[0].takes_strategy;
}

int64_t largest_array(const struct sweep *sweep) {
    return sweep->kernels[0].impl->kind == IMPL_PLUGIN ? LARGEST_ARRAY
                                                       : (int64_t)streaming_threshold();
}

/* The longest calls are half of a scalar kernel's time, and most of a math kernel's, so they go to
 * several workers. */
int large_slices(const struct sweep *sweep) {
    if (!sweep->takes_long_calls)
        return takes_strategies(sweep);
    if (sweep->kernels->impl->kind != IMPL_PLUGIN && !sweep->op->math)
        return 1;
    return op_has_counts(sweep->op) ? 2 : 4;
}

bool falls_to_slice(const struct sweep *sweep, int call) {
    return call % large_slices(sweep) == sweep->slice;
}

/* Each strategy's tricks, which its low thresholds bring within reach of short calls. */
static void try_strategy(struct sweep *sweep, int strategy) {
    struct call call = sweep->plain;
    double weight = strategy ? 1.0 / 16 : 0.25;
    call.strategy = 1 + strategy;
    sweep_lengths(sweep, call, 4 * op_block(sweep->op), weight);
    for (int variation = 0; variation <= VARIATIONS; variation++) {
        struct call other =
            variation < VARIATIONS ? varied(sweep, call, (enum variation)variation) : call;
        sweep_lengths(sweep, other, 4 * op_block(sweep->op), weight / 4);
        other.n = odd_above(sweep, (20 + sweep_random(sweep, 40)) * op_block(sweep->op));
        if (variation == VARIATIONS || sweep_affords(sweep, 0, 2))
            sweep_layout(sweep, other);
    }
}

static void try_large(struct sweep *sweep, int64_t n, int variations, int first) {
    static const enum variation order[] = {VARY_MISALIGNED, VARY_IN_PLACE, VARY_ODD_ADDRESS,
                                           VARY_SCALAR,     VARY_STRIDE_2, VARY_BACKWARDS,
                                           VARY_AT_END};
    struct call call = sweep->plain;
    call.n = n < 1 << 24 ? odd_above(sweep, n) : n + 1; /* which a float rounds down */
    if (falls_to_slice(sweep, first))
        sweep_flavour(sweep, call, 0);
    call.n = n < 1 << 24 ? call.n : odd_above(sweep, n);
    for (int i = 0; i < variations; i++) {
        struct call other = varied(sweep, call, order[i]);
        if (order[i] == VARY_MISALIGNED) { /* x by ending at its guard, as its length is odd */
            other.gaps[0] = 0;
            other.at_end = 1;
        }
        if (falls_to_slice(sweep, first + 1 + i))
            sweep_flavour(sweep, other, (i + 1) % 2);
    }
    if (may_add_up(call.op) && variations > 2 && falls_to_slice(sweep, 0))
        try_extremes(sweep, call);
}

/* Bytes that pack other items may be addressed by the bit, and 2^31 bits are twice the ladder. */
static void try_many_bits(struct sweep *sweep) {
    struct call call = sweep->plain;
    EACH_OPERAND (i, call.op) {
        call.n = MIB;
        double bytes = operand_elements(&call.op->operands[i], call.sizes);
        if (item_size(call.op, i) > 1 || call.op->size_count > 1 || bytes < MIB / 8.0 ||
            fabs(bytes - MIB) < 4096)
            continue;
        call.n = odd_above(sweep, (int64_t)(2.0 * LARGEST_ARRAY * MIB / bytes) + 4096);
        if (call_cost(&call) < MOST_MEMORY)
            sweep_flavour(sweep, call, 0);
        return;
    }
}

/* An index that is kept in a float is wrong only if it is odd and past 2^24. */
static void try_late_deciders(struct sweep *sweep, int64_t n) {
    struct call call = sweep->plain;
    call.n = n + n / 16;
    for (int low = 0; low < 2; low++)
        call_plant(&call, op_main_operand(call.op), (n + sweep_random(sweep, n / 32)) | 1, 1,
                   sweep_decider_on_side(sweep, low));
    sweep_try(sweep, &call);
}

void check_large(struct sweep *sweep) {
    for (int strategy = 0; takes_strategies(sweep) && strategy < strategy_count(); strategy++)
        try_strategy(sweep, strategy);
    if (!sweep->takes_long_calls)
        return;
    bool exhaustive = sweep->depth == DEPTH_EXHAUSTIVE;
    bool ladder = exhaustive || sweep->kernels[0].impl->kind == IMPL_PLUGIN;
    int64_t last = length_for_bytes(&sweep->plain, largest_array(sweep));
    for (int64_t n = length_for_bytes(&sweep->plain, 2 * MIB); n < last && ladder; n *= 2) {
        if (exhaustive && falls_to_slice(sweep, 0))
            try_octave(sweep, n);
        try_large(sweep, n, exhaustive ? 2 : n < last / 16, 0);
    }
    try_large(sweep, last, exhaustive ? 7 : 2, 1);
    if (ladder && falls_to_slice(sweep, 0))
        try_many_bits(sweep);
    if (sweep->op->decider == DECIDED_BY_ANY && sweep->op->size_count == 1 &&
        is_integer(sweep->op->operands[sweep->op->output].dtype) && falls_to_slice(sweep, 2))
        try_late_deciders(sweep, 1 << 24);
}
