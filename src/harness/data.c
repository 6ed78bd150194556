#include "harness/data.h"

#include <sys/param.h>

#include "core/memory.h"
#include "core/random.h"

static uint64_t stream_of(const struct test_case *c, int operand) {
    uint64_t state = c->seed;
    state = random_next(&state) ^ (uint64_t)c->n;
    state = random_next(&state) ^ (uint64_t)operand;
    return random_next(&state);
}

/* The float 2^exponent. */
static uint64_t power_of_two(const struct dtype *t, int exponent) {
    uint64_t bias = infinity_bits(t) >> (t->fraction_bits + 1);
    return (bias + (uint64_t)exponent) << t->fraction_bits;
}

static uint64_t fraction_of(const struct dtype *t, uint64_t draw) {
    return draw & (((uint64_t)1 << t->fraction_bits) - 1);
}

static uint64_t sign_of(const struct dtype *t, uint64_t draw) {
    return draw >> 63 ? sign_bit(t) : 0;
}

/* Floats from 1/4 to 64 in magnitude; integers of any value. */
static uint64_t ordinary_value(const struct dtype *t, uint64_t draw) {
    if (!is_float(t))
        return draw;
    return sign_of(t, draw) | power_of_two(t, (int)(draw >> 60 & 7) - 2) | fraction_of(t, draw);
}

static uint64_t special_value(const struct dtype *t, uint64_t draw) {
    uint64_t choice = draw >> 52 & 0x7ff;
    if (!is_float(t)) {
        uint64_t half = (uint64_t)1 << (4 * t->size);
        const uint64_t values[] = {0, 1, 2, sign_bit(t), sign_bit(t) - 1, half, half - 1, half / 2};
        return values[choice % COUNT_OF(values)] * (draw >> 63 ? UINT64_MAX : 1);
    }
    uint64_t infinity = infinity_bits(t), quiet = quiet_bit(t);
    uint64_t whole = power_of_two(t, t->fraction_bits); /* from here on, floats are integers */
    const uint64_t magnitudes[] = {0,
                                   0,
                                   1,
                                   fraction_of(t, draw),
                                   2 * quiet - 1,
                                   2 * quiet,
                                   infinity - 1,
                                   infinity,
                                   infinity,
                                   infinity | quiet,
                                   infinity | 1,
                                   infinity | fraction_of(t, draw),
                                   power_of_two(t, 0),
                                   power_of_two(t, -1),
                                   power_of_two(t, -1) - 1,
                                   power_of_two(t, 0) | quiet,
                                   power_of_two(t, 1) | quiet / 2,
                                   whole - 1,
                                   whole,
                                   whole + 1};
    return sign_of(t, draw) | magnitudes[choice % COUNT_OF(magnitudes)];
}

static uint64_t nan_or_infinity(const struct dtype *t, uint64_t draw) {
    return infinity_bits(t) | (draw & 1 ? quiet_bit(t) : sign_of(t, draw));
}

/* The ops that exist to handle NaNs get some among their ordinary values. */
static bool expects_nans(const struct formula *op) {
    return op->kind == KIND_NAN_TO_NUM || op->kind == KIND_CLIP || op == FORMULA(maximum) ||
           op == FORMULA(minimum) || op == FORMULA(fmax) || op == FORMULA(fmin);
}

/* Each element is the common value, or with some chance a rare one. */
struct recipe {
    uint64_t (*rare)(const struct dtype *t, uint64_t draw);
    unsigned rare_percent;
    uint64_t keep, set; /* masks for the common value */
};

static uint64_t any_bits(const struct dtype *t, uint64_t draw) {
    (void)t;
    return draw;
}

static uint64_t zero_value(const struct dtype *t, uint64_t draw) {
    return is_float(t) ? sign_of(t, draw) : 0;
}

static struct recipe recipe_of(const struct test_case *c, const struct dtype *t, bool scalar) {
    struct recipe recipe = {nan_or_infinity, 0, t->kind == 'b' ? 1 : UINT64_MAX, 0};
    if (c->op == FORMULA(sqrt))
        recipe.keep = ~sign_bit(t);
    if (t->kind == 'b')
        return recipe;
    switch (c->data) {
    case DATA_BITS:
    case DATA_COUNTING:
        return (struct recipe){any_bits, 100, 0, 0};
    case DATA_SPECIAL:
        return (struct recipe){special_value, 70, UINT64_MAX, 0};
    case DATA_ZEROS:
        return (struct recipe){zero_value, scalar ? 0 : 90, recipe.keep, 0};
    case DATA_NEGATIVES:
        return (struct recipe){any_bits, 0, UINT64_MAX, sign_bit(t)};
    case DATA_NANS:
    case DATA_ORDINARY:
        if (is_float(t) && !scalar)
            recipe.rare_percent = c->data == DATA_NANS ? 50 : expects_nans(c->op);
    }
    return recipe;
}

uint64_t usual_parameter(const struct formula *op, const struct dtype *t, int operand) {
    if (op->kind == KIND_NAN_TO_NUM)
        return operand == 1 ? 0 : (infinity_bits(t) - 1) | (operand == 3 ? sign_bit(t) : 0);
    if (is_float(t))
        return power_of_two(t, 3) | (operand == 1 ? sign_bit(t) : 0);
    uint64_t quarter = sign_bit(t) / 2;
    return (operand == 1) == (t->kind == 'i') ? 3 * quarter : quarter;
}

void generate_input(const struct test_case *c, int operand, struct view view) {
    const struct dtype part = *view.dtype->part, *t = &part; /* a copy, which no store aliases */
    int parts = view.dtype->size / t->size;
    bool scalar = view.step == 0;
    bool parameter = operand > 0 && (c->op->kind == KIND_CLIP || c->op->kind == KIND_NAN_TO_NUM);
    if (scalar && parameter && c->data != DATA_BITS && c->data != DATA_SPECIAL) {
        store_bits(view.at, t->size, usual_parameter(c->op, t, operand));
        return;
    }
    const struct recipe recipe = recipe_of(c, t, scalar);
    bool counting = c->data == DATA_COUNTING && operand == 0 && t->kind != 'b';
    uint64_t state = stream_of(c, operand), counter = 0;
    for (int64_t i = 0; i < view.length; i++)
        for (ptrdiff_t j = 0; j < parts; j++) {
            uint64_t draw = random_next(&state);
            uint64_t bits = (ordinary_value(t, draw) & recipe.keep) | recipe.set;
            if (recipe.rare_percent && random_below(&state, 100) < recipe.rare_percent)
                bits = recipe.rare(t, draw);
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

void generate_counts(const struct test_case *c, char *counts, ptrdiff_t dims[4]) {
    int64_t total = MAX(c->n / c->outer / (c->chunk / c->dtype->size), c->n > 0);
    int64_t length = 0;
    if (c->counts.kind == COUNTS_SHARED) {
        int64_t count = c->counts.low;
        length = count ? MAX(total / count, total > 0) : total;
        total = length * count;
        if (counts)
            store_bits(counts, 8, (uint64_t)count);
    } else {
        uint64_t state = stream_of(c, 1);
        for (int64_t left = total; left > 0; length++) {
            int64_t count = draw_count(c->counts, &state);
            count = MIN(count, left);
            left -= count;
            if (counts)
                store_bits(counts + 8 * length, 8, (uint64_t)count);
        }
    }
    memcpy(dims, (ptrdiff_t[]){c->outer, length, c->chunk, total}, 4 * sizeof *dims);
}
