/* Checks that vary where the elements lie, one factor at a time and then at random. */
#include "core/memory.h"
#include "verify/checks.h"

/* Past the fourth level of a pairwise sum's tree. */
enum { LONGEST_SWEPT = 2200 };

static int64_t two_blocks(const struct sweep *sweep) {
    return 2 * op_block(sweep->op) + 1;
}

static void at_both_ends(struct sweep *sweep, struct call call, int64_t longest, double weight) {
    sweep_lengths(sweep, call, longest, weight);
    sweep_lengths(sweep, at_end(call), longest, weight);
}

/* As near the guard as a kernel that needs aligned arrays can be put. */
static struct call aligned_at_end(struct call call) {
    call = at_end(call);
    EACH_OPERAND (operand, call.op)
        if (call_has_array(&call, operand))
            call_align(&call, operand, 0);
    return call;
}

void check_lengths(struct sweep *sweep) {
    struct call call = sweep->plain;
    bool every = sweep->depth > DEPTH_QUICK;
    for (call.n = 0; call.n <= two_blocks(sweep); call.n++) {
        if (!every && !sweep_affords(sweep, call.n, 32))
            continue;
        sweep_flavour(sweep, call, 0);
        sweep_flavour(sweep, at_end(call), 0);
        sweep_flavour(sweep, aligned_at_end(call), 1 + (int)(call.n % 2));
        if (sweep_affords(sweep, call.n, 2))
            sweep_flavour(sweep, call, 2 - (int)(call.n % 2));
    }
    for (; call.n <= LONGEST_SWEPT; call.n++)
        if (sweep_affords(sweep, call.n,
                          op_reduces(call.op) && call.op->decider == DECIDED_BY_ALL ? 16 : 2))
            sweep_layout(sweep, call.n / 64 % 2 ? call : at_end(call));
}

void check_guards(struct sweep *sweep) {
    struct call call = sweep->plain, ending = at_end(call);
    if (!call_is_valid(&call))
        sweep_note(sweep, 0, "The layout is past the limits of a probe.");
    EACH_OPERAND (operand, call.op) {
        call_align(&call, operand, (int)sweep->plain.gaps[operand]);
        ending.gaps[operand] = 0;
    }
    for (int flavour = 0; flavour < DATA_FLAVOURS; flavour++) {
        sweep_flavour(sweep, call, flavour);
        sweep_flavour(sweep, ending, flavour);
    }
}

/* `operands` has a bit for each to move. Half the calls end as near the guard as they can. */
static void try_offset(struct sweep *sweep, int64_t operands, int offset, int64_t n) {
    struct call call = sweep_random(sweep, 2) ? sweep->plain : at_end(sweep->plain);
    call.n = n;
    EACH_OPERAND (operand, call.op)
        call_align(&call, operand, operands >> operand & 1 ? offset : 0);
    sweep_layout(sweep, call);
}

/* A loop that peels elements until a pointer is aligned goes wrong where the array ends first, so
 * the lengths within two vectors get most of the calls. */
void check_alignment(struct sweep *sweep) {
    const struct op *op = sweep->op;
    int64_t longest = two_blocks(sweep), block = op_block(op);
    for (int offset = 1; offset < BUFFER_ALIGNMENT; offset++)
        for (int operand = 0; operand <= op->count; operand++) {
            int64_t operands = operand < op->count ? 1 << operand : all_operands(op);
            bool is_array = operand == op->count || call_has_array(&sweep->plain, operand);
            bool whole_items = offset % (BLOCK_BYTES / block) == 0;
            double weight = (whole_items ? 1.0 / 16 : 1.0 / 64) / (op->count - 1 ?: 1);
            if (!sweep_affords(sweep, 0, 1))
                continue;
            try_offset(sweep, operands, offset, 1 + sweep_random(sweep, block / 4));
            try_offset(sweep, operands, offset, longest + sweep_random(sweep, block));
            for (int64_t n = 0; is_array && n <= longest; n++)
                if (sweep_affords(sweep, n,
                                  whole_items && n <= block / 4 ? 0.125 + weight : weight))
                    try_offset(sweep, operands, offset, n);
        }
}

static int array_inputs(const struct call *call) {
    int arrays = 0;
    for (int i = 0; i < call->op->output; i++)
        arrays += can_stride(call, i) && call_has_array(call, i);
    return arrays;
}

/* Gives the stride to each operand alone, to all the array inputs, and to the outputs as well. */
static void each_with_stride(struct sweep *sweep, struct stride stride, int64_t longest,
                             double weight) {
    struct call all = sweep->plain;
    EACH_OPERAND (operand, sweep->op) {
        struct call call = sweep->plain;
        set_stride(&call, operand, stride);
        if (can_stride(&call, operand) && call.steps[operand] != sweep->plain.steps[operand])
            at_both_ends(sweep, call, longest, weight);
    }
    set_input_strides(&all, stride);
    if (array_inputs(&sweep->plain) > 1)
        at_both_ends(sweep, all, longest, weight);
    set_output_strides(&all, stride);
    if (can_stride(&all, all.op->output))
        at_both_ends(sweep, all, longest, weight);
}

/* Two operands with different strides, since a kernel may test one step for the other's sake. */
static void try_stride_pairs(struct sweep *sweep, int one, int other) {
    const int64_t strides[] = {0, -1, 2, -2, 3, 4, 8, 16};
    if (!can_stride(&sweep->plain, one) || !can_stride(&sweep->plain, other))
        return;
    for (size_t i = 0; i < COUNT_OF(strides) * COUNT_OF(strides); i++) {
        struct call call = sweep_random(sweep, 2) ? sweep->plain : at_end(sweep->plain);
        set_stride(&call, one, (struct stride){strides[i / COUNT_OF(strides)], 0});
        set_stride(&call, other, (struct stride){strides[i % COUNT_OF(strides)], 0});
        sweep_lengths(sweep, call, two_blocks(sweep), 1.0 / 32);
    }
}

/* A little over 4 KiB stands for "more than a page" on every machine. */
void check_strides(struct sweep *sweep) {
    const struct op *op = sweep->op;
    int64_t size = op_main_dtype(op)->size, longest = two_blocks(sweep);
    double share = 1.0 / (op->count - 1 ?: 1);
    each_with_stride(sweep, (struct stride){0, 0}, longest, 1);
    EACH_OPERAND (one, op)
        for (int other = one + 1; other < op->count; other++)
            try_stride_pairs(sweep, one, other);
    for (int64_t items = 1; items <= 17; items++)
        for (int sign = 1; sign >= -1; sign -= 2)
            each_with_stride(sweep, (struct stride){sign * items, 0}, longest,
                             items <= 4 ? share : share / (items <= 9 ? 8 : 32));
    for (int64_t step = 1; step <= 13 * size; step++)
        for (int sign = 1; sign >= -1 && step % size; sign -= 2)
            each_with_stride(sweep, (struct stride){0, sign * step}, longest,
                             share / (double)size /
                                 (step % (size / 2) && step > 2 * size ? 64 : 4));
    const struct stride wide[] = {{32, 0},  {64, 0},  {0, 127},  {0, 128}, {0, 255},
                                  {0, 256}, {257, 0}, {0, 4096}, {1, 4096}};
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        for (int sign = 1; sign >= -1; sign -= 2)
            each_with_stride(sweep, (struct stride){sign * wide[i].items, sign * wide[i].bytes}, 67,
                             share / 256);
}

static void try_far_stride(struct sweep *sweep, struct stride stride) {
    for (int operand = 0; operand <= sweep->op->count; operand++) {
        struct call call = sweep->plain;
        if (operand < call.op->count && can_stride(&call, operand)) {
            set_stride(&call, operand, stride);
        } else if (operand == call.op->count) {
            set_input_strides(&call, stride);
            set_output_strides(&call, stride);
        }
        if (memcmp(call.steps, sweep->plain.steps, sizeof call.steps) == 0)
            continue;
        const int64_t lengths[] = {3, 19, 67, 131};
        for (size_t i = 0; i < (sweep->depth == DEPTH_QUICK ? 2 : COUNT_OF(lengths)); i++) {
            call.n = lengths[i];
            if (sweep_affords(sweep, 0, call.n == 67 ? 1 : 0.25))
                sweep_flavour(sweep, call, 0);
        }
    }
}

/* Both ends of each octave, since a kernel's test for a step too large may be off by one. */
void check_far_strides(struct sweep *sweep) {
    for (int bits = 15; bits <= 33; bits += bits < 16 || bits >= 24 ? 1 : 4)
        for (int64_t nudge = -1; nudge <= 1; nudge++) {
            try_far_stride(sweep, (struct stride){nudge, (int64_t)1 << bits});
            try_far_stride(sweep, (struct stride){-nudge, -((int64_t)1 << bits)});
        }
}

static struct call scaled(struct call call, int64_t stride) {
    EACH_OPERAND (operand, call.op)
        call.steps[operand] *= stride;
    return call;
}

/* Contiguous as it is, then varied in the ways that keep the operands alike. */
static void try_sharing(struct sweep *sweep, struct call call, double weight) {
    int64_t longest = two_blocks(sweep);
    call.n = longest - 2;
    sweep_flavour(sweep, call, 0);
    at_both_ends(sweep, call, longest, weight);
    sweep_lengths(sweep, varied(sweep, call, VARY_MISALIGNED), longest, weight / 4);
    sweep_lengths(sweep, varied(sweep, call, VARY_ODD_ADDRESS), longest, weight / 8);
    const int64_t strides[] = {-1, 2, 3, -2, 17};
    for (size_t i = 0; i < COUNT_OF(strides); i++)
        at_both_ends(sweep, scaled(call, strides[i]), longest, weight / 8);
    for (int other = 0; other < call.op->output; other++)
        for (int64_t stride = -1; stride <= 2 && can_stride(&call, other); stride++) {
            struct call mixed = call;
            set_stride(&mixed, other, (struct stride){stride, 0});
            if (other != call.in_place && mixed.steps[other] != call.steps[other])
                sweep_lengths(sweep, mixed, longest, weight / (stride ? 8 : 2));
        }
}

int overlap_slices(const struct sweep *sweep) {
    int arrays = 0;
    for (int i = 0; i < sweep->op->output; i++)
        arrays += (sweep->op->operands[i].rank > 0 && op_has_one_length(sweep->op)) +
                  2 * op_can_share(sweep->op, i);
    return arrays > 1;
}

void check_overlap(struct sweep *sweep) {
    int inputs = sweep->op->output;
    double weight = 2.0 / inputs;
    for (int input = 0; input < inputs; input++) {
        if (!call_has_array(&sweep->plain, input))
            continue;
        struct call shared = in_place(sweep->plain, input), beside = sweep->plain;
        beside.beside = input;
        try_sharing(sweep, shared, weight);
        at_both_ends(sweep, beside, two_blocks(sweep), weight / 2);
        at_both_ends(sweep, varied(sweep, beside, VARY_BACKWARDS), 67, weight / 8);
        for (int other = input + 1; other < inputs; other++) {
            struct call twins = sweep->plain;
            twins.twins = shared.twins = 1 << input | 1 << other;
            try_sharing(sweep, twins, weight / inputs / 2);
            try_sharing(sweep, shared, weight / inputs / 2);
        }
    }
    struct call all = sweep->plain;
    all.twins = (1 << inputs) - 1;
    all.in_place = op_can_share(all.op, 0) ? 0 : NONE;
    if (inputs > 2)
        at_both_ends(sweep, all, two_blocks(sweep), weight / 8);
}

int ufunc_slices(const struct sweep *sweep) {
    return sweep->contract.words & WORD_UFUNC && op_can_fold(sweep->op);
}

/* Each result feeds the next, so one NaN or one large product decides all that follow. Values near
 * 1, and whole numbers, keep a long run telling. */
static void try_folding(struct sweep *sweep, struct call call, double weight) {
    static const enum pattern patterns[] = {PATTERN_SIMPLE, PATTERN_CLOSE, PATTERN_ZEROS,
                                            PATTERN_TIES, PATTERN_CANCELLING};
    at_both_ends(sweep, call, two_blocks(sweep), weight);
    for (int64_t power = 4; power <= (sweep->depth == DEPTH_QUICK ? 1 << 12 : 1 << 16);
         power *= 2) {
        call.n = power + sweep_random(sweep, power);
        call.pattern = patterns[sweep_random(sweep, COUNT_OF(patterns))];
        call.first = sweep_random(sweep, 1 << 20);
        if (sweep_affords(sweep, call.n / 64, weight))
            sweep_try(sweep, &call);
    }
}

/* NumPy's `reduce` is the first input in place at step 0; its `accumulate` is one step ahead. */
void check_ufunc(struct sweep *sweep) {
    const int64_t strides[] = {1, -1, 2, 3, 0};
    for (size_t out = 0; out < COUNT_OF(strides); out++)
        for (size_t other = 0; other < COUNT_OF(strides); other++) {
            struct call call = sweep->plain;
            set_stride(&call, 0, (struct stride){strides[out], 0});
            set_stride(&call, 1, (struct stride){strides[other], 0});
            call = in_place(call, 0);
            call.ahead = strides[out] != 0;
            bool usual = strides[out] == strides[other] || !call.ahead;
            try_folding(sweep, call, usual ? 0.25 : 1.0 / 32);
            try_folding(sweep, varied(sweep, call, VARY_MISALIGNED), 1.0 / 64);
        }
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

/* Each call has its own chance of straying from the plain layout, so that kernels with a narrow
 * contract get their share too. */
static struct call random_call(struct sweep *sweep) {
    struct call call = sweep->plain;
    int64_t striding = sweep_random(sweep, 4), moving = sweep_random(sweep, 4);
    int64_t unit = moving == 1 ? BUFFER_ALIGNMENT : moving == 2 ? op_main_dtype(call.op)->size : 1;
    call.n =
        sweep_random(sweep, (int64_t)8 << sweep_random(sweep, sweep_random(sweep, 8) ? 7 : 12));
    call.at_end = sweep_random(sweep, 2) * sweep_random(sweep, all_operands(call.op) + 1);
    EACH_OPERAND (operand, call.op) {
        if (can_stride(&call, operand) && sweep_random(sweep, 3) < striding)
            call.steps[operand] = random_step(sweep, item_size(call.op, operand));
        if (moving && sweep_random(sweep, 4))
            call.gaps[operand] = sweep_random(sweep, sweep_random(sweep, 2) ? 128 : 4096) & -unit;
    }
    int64_t sharing = sweep_random(sweep, 10);
    if (sharing < 2)
        call = varied(sweep, call, VARY_IN_PLACE);
    else if (sharing == 2)
        call.beside = sweep_random(sweep, call.op->output);
    if (sweep_random(sweep, 12) == 0)
        call.twins = sweep_random(sweep, 1 << call.op->output);
    return call;
}

void check_random(struct sweep *sweep) {
    for (int turn = 0; turn < 8 + 24 * sweep->effort; turn++) {
        struct call call = random_call(sweep);
        if (sweep_random(sweep, 2)) {
            sweep_layout(sweep, call);
            continue;
        }
        call.pattern = sweep_random(sweep, PATTERN_COUNT);
        call.first = sweep_random(sweep, 1 << 30);
        sweep_try(sweep, &call);
    }
}
