/* Looks for the inputs at which a kernel with a tolerance is furthest off. */
#include <math.h>
#include <sys/param.h>

#include "call/math_inputs.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "verify/checks.h"

enum {
    STRETCH = 16 * ARGUMENT_RUN,
    FIRST_LEADERS = 32, /* the ranges of inputs in which the search starts; each round drops half */
    ROUNDS = 6
};

/* Elements, at full effort. The exact value of an f64 result takes several times as long. */
static double budget(const struct sweep *sweep) {
    return sweep->effort / FULL_EFFORT * (sweep->op->dtype->size == 8 ? 1 << 21 : 1 << 23);
}

static bool takes_real_numbers(const struct op *op) {
    bool all = op->elementwise && op->inputs > 0 && op->count == op->output + 1;
    EACH_INPUT (i, op)
        all &= op->operands[i].dtype == op->dtype;
    return all && is_float(op->dtype);
}

int accuracy_slices(const struct sweep *sweep) {
    return takes_real_numbers(sweep->op) && is_measured(sweep->op, &sweep->contract);
}

/* An op with a scalar needs short calls, to see many values of it. */
static void try_stretches(struct sweep *sweep, struct call call, double count) {
    int64_t length = STRETCH;
    EACH_INPUT (i, call.op)
        length = call_has_array(&call, i) ? length : ARGUMENT_RUN;
    call.n = sweep->contract.words & WORD_MAX_N ? MIN(length, sweep->contract.max_n) : length;
    for (int64_t end = call.first + (int64_t)count; call.first < end; call.first += call.n)
        sweep_try(sweep, &call);
}

static int by_falling_error(const void *a, const void *b) {
    const struct largest_error *x = a, *y = b;
    if (x->error != y->error)
        return x->error > y->error ? -1 : 1;
    return memcmp(x->inputs, y->inputs, sizeof x->inputs);
}

/* Rounding errors look like noise under a smooth envelope. So the search cannot climb: it samples
 * around the worst so far, at every scale, and gives ever more samples to ever fewer places. */
static void search(struct sweep *sweep, const struct error_profile *profile, double count) {
    int widest = sweep->op->dtype->fraction_bits;
    for (int round = 0, leaders = FIRST_LEADERS; round < ROUNDS; round++, leaders /= 2) {
        struct error_profile ranked = *profile;
        qsort(ranked.ranges, PROFILE_RANGES, sizeof *ranked.ranges, by_falling_error);
        for (int i = 0; i < leaders && ranked.ranges[i].error > 0; i++) {
            int range =
                profile_range(element_to_double(sweep->op->dtype, ranked.ranges[i].inputs[0]));
            for (int64_t done = 0; (double)done < count / ROUNDS / leaders; done += STRETCH) {
                struct call call = sweep->plain;
                int depth = sweep_random(sweep, 4) ? 10 : widest - 6;
                call_look_near(&call, profile->ranges[range].inputs,
                               widest - (int)sweep_random(sweep, MIN(depth, widest)),
                               random_next(&sweep->random));
                try_stretches(sweep, call, STRETCH);
            }
        }
    }
}

static void send_profile(const struct sweep *sweep, const struct error_profile *profile) {
    AUTO_FREE char *points = NULL;
    for (const struct largest_error *it = profile->ranges; it < profile->ranges + PROFILE_RANGES;
         it++) {
        double input = element_to_double(sweep->op->dtype, it->inputs[0]);
        if (it->error > 0 && isfinite(input))
            append_text(&points, "%s[%.6g, %.4g]", points ? ", " : "", input, it->error);
    }
    if (points && sweep->mailbox)
        mailbox_send_text(sweep->mailbox, SENT_PROFILE, sweep->first_subject, points);
}

static void measure_kernel(struct sweep *sweep) {
    AUTO_FREE struct error_profile *profile = allocate(1, sizeof *profile);
    struct call call = sweep->plain;
    bool has_few_values = sweep->op->inputs == 1 && sweep->op->dtype->size == 2;
    sweep->stage->profile = profile;
    call.pattern = has_few_values ? PATTERN_COUNTING : PATTERN_ARGUMENTS;
    try_stretches(sweep, call, has_few_values ? 1 << 16 : budget(sweep) / 4);
    if (!has_few_values)
        search(sweep, profile, budget(sweep) * 3 / 4);
    sweep->stage->profile = NULL;
    send_profile(sweep, profile);
}

void check_accuracy(struct sweep *sweep) {
    EACH_OPEN_KERNEL (k, sweep) {
        struct sweep alone = sweep_alone(sweep, k);
        measure_kernel(&alone);
    }
}

int consistency_slices(const struct sweep *sweep) {
    return sweep->op->math != NULL;
}

/* The pattern has the engine compare each result with that for its element alone. */
void check_consistency(struct sweep *sweep) {
    struct call call = sweep->plain;
    call.pattern = PATTERN_NEIGHBOURS;
    for (int64_t first = 0; (double)first < budget(sweep) / 16; first += call.n) {
        call.first = first;
        call.n = 1 + sweep_random(sweep, 2 * op_block(call.op) + 32);
        sweep_try(sweep, &call);
    }
}
