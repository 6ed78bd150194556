/* Checks the paths that a kernel chooses by size: blocking, flushing and streaming stores. */
#include <sys/param.h>

#include "core/machine.h"
#include "core/memory.h"
#include "harness/verify/checks.h"
#include "harness/verify/specials.h"

enum { ROUND_LENGTH = 1 << 24, LARGEST_ARRAY = 136 * MIB };

static int64_t odd_above(struct sweep *sweep, int64_t n) {
    return n + 1 + 2 * sweep_random(sweep, sweep_block(sweep));
}

/* The greatest and least value throughout, which overflow a narrow running sum soonest. */
static void try_extremes(struct sweep *sweep, struct probe probe) {
    const struct dtype *dtype = probe.dtype;
    uint64_t greatest = dtype->kind == 'u' ? all_bits(dtype) : sign_bit(dtype) - 1;
    for (int i = 0; i < (dtype->kind == 'i' ? 2 : 1); i++) {
        struct probe filled = probe;
        probe_plant(&filled, 0, 0, probe.n,
                    is_float(dtype) ? power_of_two_bits(dtype, -9) | 0x133
                                    : greatest + (uint64_t)i);
        sweep_try(sweep, &filled);
    }
}

/* A reduction that works in blocks must carry a NaN or a zero's sign from one to the next. */
static void try_rare_elements(struct sweep *sweep, struct probe probe) {
    const struct specials *specials = specials_of(probe.dtype);
    int64_t kind = sweep_random(sweep, 3);
    probe.pattern = probe.op->reduction == FORMULA(max) ? PATTERN_NEGATIVE : PATTERN_POSITIVE;
    for (int i = 0; i < 2; i++) {
        int64_t which = kind ? 2 + sweep_random(sweep, 6) : sweep_random(sweep, 2);
        probe_plant(&probe, 0, sweep_random(sweep, probe.n), 1, specials->values[which]);
    }
    sweep_try(sweep, &probe);
}

/* The element that decides a max or min, or a NaN, on each side of every edge that a block could
 * have, counting from either end. */
static void try_block_edges(struct sweep *sweep, struct probe base, int64_t cost) {
    for (int64_t block = 16; block < base.n; block *= 2)
        for (int place = 0; place < 8; place++) {
            if (!sweep_affords(sweep, 4 * cost, place < 2 ? 2 : 0.5))
                continue;
            const int64_t edges[] = {block, base.n / block * block, base.n - block,
                                     block * (1 + sweep_random(sweep, base.n / block))};
            for (int turn = 0; turn <= is_float(base.dtype); turn++) {
                struct probe probe = base;
                probe_plant(&probe, 0, edges[place / 2] - place % 2, 1,
                            turn ? specials_of(probe.dtype)->values[2] | 5 : sweep_decider(sweep));
                sweep_try(sweep, &probe);
            }
        }
}

static void try_long_reduction(struct sweep *sweep, struct probe probe, int64_t cost) {
    bool overflows_16_bits = probe.n >> 17 == 1; /* in each of many lanes */
    if (probe.op->reduction != FORMULA(sum) && sweep_affords(sweep, 4 * cost, 4))
        try_block_edges(sweep, probe, cost);
    if (probe.op->reduction == FORMULA(sum) && (sweep_affords(sweep, cost, 8) || overflows_16_bits))
        try_extremes(sweep, probe);
    for (int i = 0; i < 6 && is_float(probe.dtype); i++)
        if (sweep_affords(sweep, cost, 4))
            try_rare_elements(sweep, probe);
}

static void try_octave(struct sweep *sweep, int64_t power) {
    struct probe probe = sweep->plain;
    int64_t cost = power * MAX(probe.dtype->size, probe.op->reduction ? 8 : 2) / 1024;
    const int64_t lengths[] = {odd_above(sweep, power), power - 1, power, power + 1,
                               (power + sweep_random(sweep, power)) | 1};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        probe.n = lengths[i];
        probe.at_end = i % 2 ? all_operands(&probe) : 0;
        if (i == 0 || sweep_affords(sweep, cost, 8))
            sweep_flavour(sweep, probe, i ? (int)sweep_random(sweep, DATA_FLAVOURS) : 0);
    }
    probe.n = odd_above(sweep, power);
    for (int twist = 0; twist < TWIST_COUNT; twist++)
        if (sweep_affords(sweep, cost * (twist == TWIST_STRIDE_17 ? 16 : 1), twist < 3 ? 4 : 1) &&
            (twist != TWIST_STRIDE_17 || cost < 512))
            sweep_layout(sweep, sweep_twist(sweep, probe, (enum twist)twist));
    if (probe.op->reduction)
        try_long_reduction(sweep, probe, cost);
}

void check_sizes(struct sweep *sweep) {
    int64_t last = sweep->depth == DEPTH_QUICK ? 1 << 14 : MIB / sweep->plain.dtype->size;
    for (int64_t power = 2 * sweep_block(sweep); power <= last; power *= 2)
        try_octave(sweep, power);
    struct probe probe = sweep->plain;
    for (probe.n = 1000; probe.n <= last; probe.n *= 10)
        if (sweep_affords(sweep, probe.n / 256, 4))
            sweep_layout(sweep, probe);
}

int64_t beyond_caches(void) {
    int64_t largest = (int64_t)streaming_threshold();
    for (int level = 0; level < CACHE_LEVELS; level++)
        largest = MAX(largest, this_machine()->caches[level]);
    return largest + largest / 32;
}

static bool has_kind(const struct sweep *sweep, bool built_in) {
    for (size_t i = 0; i < sweep->count; i++)
        if ((sweep->contenders[i].impl->kind == IMPL_BUILT_IN) == built_in)
            return true;
    return false;
}

/* The built-in kernels share their loops, so one of each kind and item size can stand for all. */
bool merits_large_sizes(const struct sweep *sweep) {
    return sweep->depth > DEPTH_QUICK &&
           (sweep->few || sweep->representative || has_kind(sweep, false));
}

int large_slices(const struct sweep *sweep) {
    return merits_large_sizes(sweep) || (has_kind(sweep, true) && !sweep->plain.op->reduction);
}

/* Each built-in kernel's streaming path, reached cheaply by lowering its threshold. */
static void try_streaming(struct sweep *sweep) {
    struct probe probe = sweep->plain;
    probe.streaming = true;
    probe.n = odd_above(sweep, 2 * sweep_block(sweep));
    sweep_layout(sweep, probe);
    sweep_lengths(sweep, probe, 4 * sweep_block(sweep), 0.25);
    for (int twist = 0; twist < TWIST_COUNT; twist++)
        sweep_lengths(sweep, sweep_twist(sweep, probe, (enum twist)twist), 4 * sweep_block(sweep),
                      1.0 / 16);
}

static void try_large(struct sweep *sweep, int64_t n, int twists) {
    struct probe probe = sweep->plain;
    probe.n = odd_above(sweep, n);
    sweep_flavour(sweep, probe, 0);
    for (int i = 0; i < twists; i++) {
        static const enum twist order[] = {TWIST_MISALIGNED, TWIST_IN_PLACE, TWIST_ODD_ADDRESS,
                                           TWIST_SCALAR,     TWIST_STRIDE_2, TWIST_BACKWARDS,
                                           TWIST_AT_END};
        struct probe twisted = sweep_twist(sweep, probe, order[i]);
        if (order[i] == TWIST_MISALIGNED) { /* x by ending at its guard, as its length is odd */
            twisted.gaps[0] = 0;
            twisted.at_end = 1;
        }
        sweep_flavour(sweep, twisted, (i + 1) % 2);
    }
    if (probe.op->reduction == FORMULA(sum) && twists > 2)
        try_extremes(sweep, probe);
}

void check_large(struct sweep *sweep) {
    if (has_kind(sweep, true) && !sweep->plain.op->reduction)
        try_streaming(sweep);
    if (!merits_large_sizes(sweep))
        return;
    int64_t size = sweep->plain.dtype->size, arrays = 0, n = beyond_caches() / size;
    for (int operand = 0; operand <= probe_output(&sweep->plain); operand++)
        arrays += sweep->plain.steps[operand] != 0;
    bool ladder = sweep->few || sweep->depth == DEPTH_EXHAUSTIVE;
    for (int64_t power = 2 * MIB / size; power < n && ladder; power *= 2) {
        if (sweep->depth == DEPTH_EXHAUSTIVE)
            try_octave(sweep, power);
        try_large(sweep, power, sweep->depth == DEPTH_EXHAUSTIVE ? 2 : power * size < 8 * MIB);
    }

    /* A stranger's threshold may be on one array's size, or be a round length. */
    bool stranger = has_kind(sweep, false);
    try_large(sweep, stranger ? n : n / MAX(arrays, 1),
              sweep->depth == DEPTH_EXHAUSTIVE ? 7
              : sweep->few                     ? 5
                                               : 2);
    if (stranger && ladder && n < ROUND_LENGTH && ROUND_LENGTH * size < LARGEST_ARRAY &&
        ROUND_LENGTH * size * (arrays + 1) < sweep->memory)
        try_large(sweep, ROUND_LENGTH, 1);
}
