#include "call/case_values.h"

#include <sys/param.h>

#include "call/math_inputs.h"
#include "core/memory.h"
#include "core/random.h"

static uint64_t stream_of(uint64_t seed, int64_t n, int operand) {
    uint64_t state = seed;
    state = random_next(&state) ^ (uint64_t)n;
    state = random_next(&state) ^ (uint64_t)operand;
    return random_next(&state);
}

/* Floats from 1/4 to 64 in magnitude; integers of any value. */
static uint64_t ordinary_value(const struct dtype *t, uint64_t draw) {
    if (!is_float(t))
        return draw;
    return sign_from(t, draw) | power_of_two_bits(t, (int)(draw >> 60 & 7) - 2) |
           (draw & fraction_mask(t));
}

static uint64_t special_value(const struct dtype *t, uint64_t draw) {
    uint64_t choice = draw >> 52 & 0x7ff;
    if (!is_float(t)) {
        uint64_t half = (uint64_t)1 << (4 * t->size);
        const uint64_t values[] = {0, 1, 2, sign_bit(t), sign_bit(t) - 1, half, half - 1, half / 2};
        return values[choice % COUNT_OF(values)] * (draw >> 63 ? UINT64_MAX : 1);
    }
    uint64_t infinity = infinity_bits(t), quiet = quiet_bit(t);
    uint64_t whole = power_of_two_bits(t, t->fraction_bits); /* from here on, floats are integers */
    const uint64_t magnitudes[] = {0,
                                   0,
                                   1,
                                   (draw & fraction_mask(t)),
                                   2 * quiet - 1,
                                   2 * quiet,
                                   infinity - 1,
                                   infinity,
                                   infinity,
                                   infinity | quiet,
                                   infinity | 1,
                                   infinity | (draw & fraction_mask(t)),
                                   power_of_two_bits(t, 0),
                                   power_of_two_bits(t, -1),
                                   power_of_two_bits(t, -1) - 1,
                                   power_of_two_bits(t, 0) | quiet,
                                   power_of_two_bits(t, 1) | quiet / 2,
                                   whole - 1,
                                   whole,
                                   whole + 1};
    return sign_from(t, draw) | magnitudes[choice % COUNT_OF(magnitudes)];
}

static uint64_t nan_or_infinity(const struct dtype *t, uint64_t draw) {
    return infinity_bits(t) | (draw & 1 ? quiet_bit(t) : sign_from(t, draw));
}

/* Each element is the common value, or with some chance a rare one. */
struct mixture {
    uint64_t (*rare)(const struct dtype *t, uint64_t draw);
    unsigned rare_percent;
    uint64_t keep, set; /* masks for the common value */
};

static uint64_t any_bits(const struct dtype *t, uint64_t draw) {
    (void)t;
    return draw;
}

static uint64_t zero_value(const struct dtype *t, uint64_t draw) {
    return is_float(t) ? sign_from(t, draw) : 0;
}

static uint64_t positive_subnormal(const struct dtype *t, uint64_t draw) {
    return (draw & fraction_mask(t)) | 1;
}

static uint64_t subnormal(const struct dtype *t, uint64_t draw) {
    return sign_from(t, draw) | positive_subnormal(t, draw);
}

static struct mixture mixture_of(const struct call *c, const struct dtype *t, bool scalar) {
    struct mixture mixture = {nan_or_infinity, 0, t->kind == 'b' ? 1 : UINT64_MAX, 0};
    if (c->op->wants_positive)
        mixture.keep = ~sign_bit(t);
    if (t->kind == 'b')
        return mixture;
    switch (c->data) {
    case DATA_BITS:
    case DATA_COUNTING:
        return (struct mixture){any_bits, 100, 0, 0};
    case DATA_SPECIAL:
        return (struct mixture){special_value, 70, UINT64_MAX, 0};
    case DATA_ZEROS:
        return (struct mixture){zero_value, scalar ? 0 : 90, mixture.keep, 0};
    case DATA_SUBNORMALS:
        return (struct mixture){c->op->wants_positive ? positive_subnormal : subnormal,
                                is_float(t) && !scalar ? 100 : 0, mixture.keep, 0};
    case DATA_NEGATIVES:
        return (struct mixture){any_bits, 0, UINT64_MAX, sign_bit(t)};
    case DATA_NANS:
    case DATA_ORDINARY:
        if (is_float(t) && !scalar)
            mixture.rare_percent = c->data == DATA_NANS ? 50 : c->op->wants_nans;
    }
    return mixture;
}

void generate_input(const struct call *c, int operand, struct view view) {
    const struct dtype part = *view.dtype->part, *t = &part; /* a copy, which no store aliases */
    int parts = view.dtype->size / t->size;
    bool scalar = view.step == 0;
    const struct operand *described = &c->op->operands[operand];
    if (scalar && is_setting(described) && c->data != DATA_BITS && c->data != DATA_SPECIAL) {
        store_bits(view.at, t->size, described->usual);
        return;
    }
    const struct mixture mixture = mixture_of(c, t, scalar);
    bool counting = c->data == DATA_COUNTING && operand == 0 && t->kind != 'b';
    uint64_t state = stream_of((uint64_t)c->seed, c->case_n, operand), counter = 0;
    for (int64_t i = 0; i < view.length; i++)
        for (ptrdiff_t j = 0; j < parts; j++) {
            uint64_t draw = random_next(&state);
            uint64_t bits =
                c->op->math ? usual_argument(c->op, operand, draw) : ordinary_value(t, draw);
            bits = (bits & mixture.keep) | mixture.set;
            if (mixture.rare_percent && random_below(&state, 100) < mixture.rare_percent)
                bits = mixture.rare(t, draw);
            store_bits(view.at + i * view.step + j * t->size, t->size, counting ? counter++ : bits);
        }
}

static int64_t draw_count(struct counts counts, uint64_t *state) {
    if (counts.kind == COUNTS_SPARSE)
        return random_below(state, 16) ? 0 : 1 + (int64_t)random_below(state, 4);
    if (counts.kind == COUNTS_SKEWED)
        return 1 + (int64_t)(random_below(state, 64) ? 0 : random_below(state, 500));
    return counts.low + (int64_t)random_below(state, (uint64_t)(counts.high - counts.low) + 1);
}

double mean_count(struct counts counts) {
    if (counts.kind == COUNTS_SPARSE || counts.kind == COUNTS_SKEWED)
        return counts.kind == COUNTS_SPARSE ? 2.5 / 16 : 1 + 249.5 / 64;
    return ((double)counts.low + (double)counts.high) / 2;
}

void generate_counts(struct call *c, char *counts) {
    int64_t n = c->case_n, length = 0;
    int64_t total =
        MAX(n / c->sizes[SIZE_OUTER] / (c->sizes[SIZE_CHUNK] / c->op->dtype->size), n > 0);
    if (c->counts.kind == COUNTS_SHARED) {
        int64_t count = c->counts.low;
        length = count ? MAX(total / count, total > 0) : total;
        total = length * count;
        if (counts)
            store_bits(counts, 8, (uint64_t)count);
    } else {
        uint64_t state = stream_of((uint64_t)c->seed, n, c->op->counts);
        for (int64_t left = total; left > 0; length++) {
            int64_t count = draw_count(c->counts, &state);
            count = MIN(count, left);
            left -= count;
            if (counts)
                store_bits(counts + 8 * length, 8, (uint64_t)count);
        }
    }
    c->sizes[SIZE_LENGTH] = length;
    c->sizes[SIZE_TOTAL] = total;
}
