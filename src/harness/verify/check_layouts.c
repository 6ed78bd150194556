/* Checks that vary where the elements lie, one factor at a time and then at random. */
#include <unistd.h>

#include "core/error.h"
#include "core/memory.h"
#include "harness/verify/checks.h"

/* Past the fourth level of a pairwise sum's tree. */
enum { LONGEST_SWEPT = 2200 };

static int64_t two_blocks(const struct sweep *sweep) {
    return 2 * sweep_block(sweep) + 1;
}

static struct probe at_end(struct probe probe) {
    probe.at_end = all_operands(&probe);
    return probe;
}

static void at_both_ends(struct sweep *sweep, struct probe probe, int64_t longest, double weight) {
    sweep_lengths(sweep, probe, longest, weight);
    sweep_lengths(sweep, at_end(probe), longest, weight);
}

/* As near the guard as a kernel that needs aligned arrays can be put. */
static struct probe aligned_at_end(struct probe probe) {
    probe = at_end(probe);
    for (int operand = 0; operand <= probe_output(&probe); operand++)
        if (probe.steps[operand] || probe.op->kind == KIND_REPEAT)
            probe_align(&probe, operand, 0);
    return probe;
}

void check_lengths(struct sweep *sweep) {
    struct probe probe = sweep->plain;
    bool every = sweep->depth > DEPTH_QUICK;
    for (probe.n = 0; probe.n <= two_blocks(sweep); probe.n++) {
        if (!every && !sweep_affords(sweep, probe.n, 32))
            continue;
        sweep_flavour(sweep, probe, 0);
        sweep_flavour(sweep, at_end(probe), 0);
        sweep_flavour(sweep, aligned_at_end(probe), 1 + (int)(probe.n % 2));
        if (sweep_affords(sweep, probe.n, 2))
            sweep_flavour(sweep, probe, 2 - (int)(probe.n % 2));
    }
    for (; probe.n <= LONGEST_SWEPT; probe.n++)
        if (sweep_affords(sweep, probe.n, probe.op->reduction == FORMULA(sum) ? 16 : 2))
            sweep_layout(sweep, probe.n / 64 % 2 ? probe : at_end(probe));
}

void check_guards(struct sweep *sweep) {
    struct probe probe = sweep->plain, ending = at_end(probe);
    if (!probe_is_valid(&probe)) {
        set_failure("the layout is past the limits of a probe");
        sweep_refused(sweep);
        return;
    }
    for (int operand = 0; operand <= probe_output(&probe); operand++) {
        probe_align(&probe, operand, (int)sweep->plain.gaps[operand]);
        ending.gaps[operand] = 0;
    }
    for (int flavour = 0; flavour < DATA_FLAVOURS; flavour++) {
        sweep_flavour(sweep, probe, flavour);
        sweep_flavour(sweep, ending, flavour);
    }
}

/* `operands` has a bit for each to move. Half the probes end as near the guard as they can. */
static void try_offset(struct sweep *sweep, int64_t operands, int offset, int64_t n) {
    struct probe probe = sweep_random(sweep, 2) ? sweep->plain : at_end(sweep->plain);
    probe.n = n;
    for (int operand = 0; operand <= probe_output(&probe); operand++)
        probe_align(&probe, operand, operands >> operand & 1 ? offset : 0);
    sweep_layout(sweep, probe);
}

void check_alignment(struct sweep *sweep) {
    int output = probe_output(&sweep->plain);
    int64_t longest = two_blocks(sweep), block = sweep_block(sweep);
    for (int offset = 1; offset < BUFFER_ALIGNMENT; offset++)
        for (int operand = 0; operand <= output + 1; operand++) {
            int64_t operands = operand <= output ? 1 << operand : all_operands(&sweep->plain);
            bool is_array = operand > output || sweep->plain.steps[operand];
            double weight = (offset % sweep->plain.dtype->size ? 1.0 / 64 : 1.0 / 16) / output;
            if (!sweep_affords(sweep, 0, 1))
                continue;
            try_offset(sweep, operands, offset, 1 + sweep_random(sweep, block / 4));
            try_offset(sweep, operands, offset, longest + sweep_random(sweep, block));
            for (int64_t n = 0; is_array && n <= longest; n++)
                if (sweep_affords(sweep, n, weight))
                    try_offset(sweep, operands, offset, n);
        }
}

/* Gives the step to each operand alone, to all the array inputs, and to the output as well. */
static void each_with_step(struct sweep *sweep, int64_t step, int64_t longest, double weight) {
    struct probe all = sweep->plain;
    int output = probe_output(&all), arrays = 0;
    for (int operand = 0; operand <= output; operand++) {
        struct probe probe = sweep->plain;
        arrays += operand < output && probe.steps[operand];
        probe.steps[operand] = step;
        if (probe_can_stride(&probe, operand) && step != sweep->plain.steps[operand])
            at_both_ends(sweep, probe, longest, weight);
    }
    set_input_steps(&all, step);
    if (arrays > 1)
        at_both_ends(sweep, all, longest, weight);
    all.steps[output] = step;
    if (probe_can_stride(&all, output))
        at_both_ends(sweep, all, longest, weight);
}

/* Two operands with different strides, since a kernel may test one step for the other's sake. */
static void try_stride_pairs(struct sweep *sweep, int one, int other) {
    const int64_t strides[] = {0, -1, 2, -2, 3, 4, 8, 16};
    if (!probe_can_stride(&sweep->plain, one) || !probe_can_stride(&sweep->plain, other))
        return;
    for (size_t i = 0; i < COUNT_OF(strides) * COUNT_OF(strides); i++) {
        struct probe probe = sweep_random(sweep, 2) ? sweep->plain : at_end(sweep->plain);
        probe.steps[one] = strides[i / COUNT_OF(strides)] * probe.dtype->size;
        probe.steps[other] = strides[i % COUNT_OF(strides)] * probe.dtype->size;
        sweep_lengths(sweep, probe, two_blocks(sweep), 1.0 / 32);
    }
}

void check_strides(struct sweep *sweep) {
    int64_t size = sweep->plain.dtype->size, longest = two_blocks(sweep), page = getpagesize();
    double share = 1.0 / probe_output(&sweep->plain);
    each_with_step(sweep, 0, longest, 1);
    for (int one = 0; one < probe_output(&sweep->plain); one++)
        for (int other = one + 1; other <= probe_output(&sweep->plain); other++)
            try_stride_pairs(sweep, one, other);
    for (int64_t items = 1; items <= 17; items++)
        for (int sign = 1; sign >= -1; sign -= 2)
            each_with_step(sweep, sign * items * size, longest,
                           items <= 4 ? share : share / (items <= 9 ? 8 : 32));
    for (int64_t step = 1; step <= 13 * size; step++)
        for (int sign = 1; sign >= -1 && step % size; sign -= 2)
            each_with_step(sweep, sign * step, longest,
                           share / (double)size / (step % (size / 2) && step > 2 * size ? 64 : 4));
    const int64_t wide[] = {32 * size, 64 * size,  127,  128,        255,
                            256,       257 * size, page, page + size};
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        for (int sign = 1; sign >= -1; sign -= 2)
            each_with_step(sweep, sign * wide[i], 67, share / 256);
}

static void try_far_step(struct sweep *sweep, int64_t step) {
    int output = probe_output(&sweep->plain);
    for (int operand = 0; operand <= output + 1; operand++) {
        struct probe probe = sweep->plain;
        if (operand <= output && !probe_can_stride(&probe, operand))
            continue;
        if (operand > output)
            set_input_steps(&probe, step);
        if (operand <= output || probe_can_stride(&probe, output))
            probe.steps[operand <= output ? operand : output] = step;
        const int64_t lengths[] = {3, 19, 67, 131};
        for (size_t i = 0; i < (sweep->depth == DEPTH_QUICK ? 2 : COUNT_OF(lengths)); i++) {
            probe.n = lengths[i];
            if (sweep_affords(sweep, 0, probe.n == 67 ? 1 : 0.25))
                sweep_flavour(sweep, probe, 0);
        }
    }
}

/* Both ends of each octave, since a kernel's test for a step too large may be off by one. */
void check_far_strides(struct sweep *sweep) {
    int64_t size = sweep->plain.dtype->size;
    for (int bits = 15; bits <= 33; bits += bits < 16 || bits >= 24 ? 1 : 4)
        for (int64_t nudge = -size; nudge <= size; nudge += size) {
            try_far_step(sweep, ((int64_t)1 << bits) + nudge);
            try_far_step(sweep, -((int64_t)1 << bits) - nudge);
        }
}

/* Contiguous as it is, then twisted in the ways that keep the operands alike. */
static void try_sharing(struct sweep *sweep, struct probe probe, double weight) {
    int64_t longest = two_blocks(sweep);
    probe.n = longest - 2;
    sweep_flavour(sweep, probe, 0);
    at_both_ends(sweep, probe, longest, weight);
    sweep_lengths(sweep, sweep_twist(sweep, probe, TWIST_MISALIGNED), longest, weight / 4);
    sweep_lengths(sweep, sweep_twist(sweep, probe, TWIST_ODD_ADDRESS), longest, weight / 8);
    const int64_t strides[] = {-1, 2, 3, -2, 17};
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        struct probe strided = probe;
        for (int operand = 0; operand <= probe_output(&probe); operand++)
            strided.steps[operand] *= strides[i];
        at_both_ends(sweep, strided, longest, weight / 8);
    }
    for (int other = 0; other < probe_output(&probe); other++)
        for (int64_t stride = -1; stride <= 2 && probe_can_stride(&probe, other); stride++) {
            struct probe mixed = probe;
            mixed.steps[other] = stride * probe.dtype->size;
            if (other != probe.in_place && mixed.steps[other] != probe.steps[other])
                sweep_lengths(sweep, mixed, longest, weight / (stride ? 8 : 2));
        }
}

int overlap_slices(const struct sweep *sweep) {
    return !sweep->plain.op->reduction || sweep->plain.op->inputs > 1;
}

void check_overlap(struct sweep *sweep) {
    int inputs = probe_output(&sweep->plain);
    double weight = 2.0 / inputs;
    for (int input = 0; input < inputs; input++) {
        if (!sweep->plain.steps[input])
            continue;
        struct probe in_place = sweep->plain, beside = sweep->plain;
        in_place.in_place = beside.beside = input;
        in_place.steps[inputs] = in_place.steps[input];
        try_sharing(sweep, in_place, weight);
        at_both_ends(sweep, beside, two_blocks(sweep), weight / 2);
        at_both_ends(sweep, sweep_twist(sweep, beside, TWIST_BACKWARDS), 67, weight / 8);
        for (int other = input + 1; other < inputs; other++) {
            struct probe twins = sweep->plain;
            twins.twins = in_place.twins = 1 << input | 1 << other;
            try_sharing(sweep, twins, weight / inputs / 2);
            try_sharing(sweep, in_place, weight / inputs / 2);
        }
    }
    struct probe all = sweep->plain;
    all.twins = (1 << inputs) - 1;
    all.in_place = all.op->reduction ? NO_INPUT : 0;
    if (inputs > 2)
        at_both_ends(sweep, all, two_blocks(sweep), weight / 8);
}

static int64_t random_step(struct sweep *sweep, int64_t size) {
    int64_t sign = sweep_random(sweep, 3) ? 1 : -1;
    switch (sweep_random(sweep, 8)) {
    case 0:
        return 0;
    case 1:
        return sign * (1 + sweep_random(sweep, 20 * size));
    case 2:
        return sign * size * (1 + sweep_random(sweep, 40));
    default:
        return sign * size * (1 + sweep_random(sweep, 4));
    }
}

/* Each probe has its own chance of straying from the plain layout, so that kernels with a narrow
 * contract get their share too. */
static struct probe random_probe(struct sweep *sweep) {
    struct probe probe = sweep->plain;
    int output = probe_output(&probe);
    int64_t striding = sweep_random(sweep, 4), moving = sweep_random(sweep, 4);
    int64_t unit = moving == 1 ? BUFFER_ALIGNMENT : moving == 2 ? probe.dtype->size : 1;
    probe.n =
        sweep_random(sweep, (int64_t)8 << sweep_random(sweep, sweep_random(sweep, 8) ? 7 : 12));
    probe.at_end = sweep_random(sweep, 2) * sweep_random(sweep, all_operands(&probe) + 1);
    for (int operand = 0; operand <= output; operand++) {
        if (probe_can_stride(&probe, operand) && sweep_random(sweep, 3) < striding)
            probe.steps[operand] = random_step(sweep, probe.dtype->size);
        if (moving && sweep_random(sweep, 4))
            probe.gaps[operand] = sweep_random(sweep, sweep_random(sweep, 2) ? 128 : 4096) & -unit;
    }
    int64_t sharing = sweep_random(sweep, 10);
    if (sharing < 2)
        probe = sweep_twist(sweep, probe, TWIST_IN_PLACE);
    else if (sharing == 2)
        probe.beside = sweep_random(sweep, output);
    if (sweep_random(sweep, 12) == 0)
        probe.twins = sweep_random(sweep, 1 << output);
    return probe;
}

void check_random(struct sweep *sweep) {
    for (int turn = 0; turn < 8 + 24 * sweep->effort; turn++) {
        struct probe probe = random_probe(sweep);
        if (sweep_random(sweep, 2)) {
            sweep_layout(sweep, probe);
            continue;
        }
        probe.pattern = sweep_random(sweep, PATTERN_COUNT);
        probe.first = sweep_random(sweep, 1 << 30);
        sweep_try(sweep, &probe);
    }
}
