/* Puts special values at every position, alone among ordinary ones and filling whole vectors. */
#include "call/specials.h"
#include "core/memory.h"
#include "verify/checks.h"

enum { LONG_REDUCTION = 2047 };

/* A call with a place in it, and how much of the effort that deserves. */
struct spot {
    struct call call;
    int64_t at;
    double weight;
};

static bool afford(struct sweep *sweep, const struct spot *spot, struct call *call) {
    if (!sweep_affords(sweep, spot->call.n, spot->weight))
        return false;
    *call = spot->call;
    call->first = sweep_random(sweep, PATTERN_PERIOD);
    return true;
}

static void try_alone(struct sweep *sweep, const struct spot *spot) {
    struct call call;
    EACH_INPUT (operand, sweep->op) {
        const struct specials *specials = specials_for(sweep->op, operand);
        for (int i = 0; i < specials->most_telling && call_has_array(&spot->call, operand); i++)
            if (afford(sweep, spot, &call)) {
                call_plant(&call, operand, spot->at, 1, specials->values[i]);
                sweep_try(sweep, &call);
            }
    }
}

/* Each sign of zero against each, NaN against NaN and infinity against infinity; for integers,
 * the extremes. Scalars take part too. */
static void try_together(struct sweep *sweep, const struct spot *spot) {
    static const int groups[][2] = {{0, 2}, {2, 4}, {6, 2}}; /* where each starts, and its size */
    int inputs = sweep->op->inputs;
    struct call call;
    for (size_t g = 0; g < COUNT_OF(groups); g++)
        for (int signs = 0; signs < (inputs > 2 ? 8 : 4); signs++) {
            if (!afford(sweep, spot, &call))
                continue;
            for (int operand = 0; operand < inputs; operand++) {
                int kind = 2 * (int)sweep_random(sweep, groups[g][1] / 2);
                call_plant(&call, operand, call.steps[operand] ? spot->at : 0, 1,
                           specials_for(sweep->op, operand)
                               ->values[groups[g][0] + kind + (signs >> operand % 3 & 1)]);
            }
            sweep_try(sweep, &call);
        }
}

/* Two elements that a reduction must choose between, and one that differs by a bit from the rest.
 */
static void try_rivals(struct sweep *sweep, const struct spot *spot) {
    int main = op_main_operand(sweep->op);
    const struct dtype *part = op_main_dtype(sweep->op)->part;
    const struct specials *specials = specials_of(part);
    struct call call;
    for (int i = 0; i < 8 && is_float(part); i++)
        if (afford(sweep, spot, &call)) {
            int rival = i < 2 || i >= 6 ? i ^ 1 : 2 + (i - 1 + (int)sweep_random(sweep, 3)) % 4;
            if (i < 2)
                call.pattern =
                    call.op->decider == DECIDED_BY_GREATEST ? PATTERN_NEGATIVE : PATTERN_POSITIVE;
            call_plant(&call, main, sweep_random(sweep, call.n), 1, specials->values[rival]);
            call_plant(&call, main, spot->at, 1, specials->values[i]);
            sweep_try(sweep, &call);
        }
    for (int i = 0; i < 4 && part->kind != 'b'; i++)
        if (afford(sweep, spot, &call)) {
            uint64_t rest =
                i < 2 ? specials->values[i] : random_next(&sweep->random) & all_bits(part);
            uint64_t bit =
                i < 2 ? sign_bit(part) : (uint64_t)1 << sweep_random(sweep, 8 * part->size);
            call_plant(&call, main, 0, call.n, rest);
            call_plant(&call, main, spot->at, 1, rest ^ bit);
            sweep_try(sweep, &call);
        }
}

static void try_filled(struct sweep *sweep, const struct spot *spot) {
    const struct op *op = sweep->op;
    int64_t size = op_main_dtype(op)->part->size;
    struct call call;
    for (int64_t bytes = 16; bytes <= 256 && spot->at * size % bytes == 0; bytes *= 2)
        for (int i = 0; i < specials_of(op_main_dtype(op)->part)->most_telling; i++)
            if (afford(sweep, spot, &call)) {
                int operand = (int)sweep_random(sweep, op->inputs);
                operand = call_has_array(&call, operand) ? operand : op_main_operand(op);
                const struct specials *specials = specials_for(op, operand);
                call_plant(&call, operand, spot->at, bytes / size,
                           specials->values[i % specials->count]);
                sweep_try(sweep, &call);
            }
}

static void try_every_place(struct sweep *sweep, struct call call, int64_t n, double weight) {
    struct spot spot = {call, 0, weight};
    spot.call.n = n;
    for (; spot.at < n * dtype_parts(op_main_dtype(call.op)); spot.at++) {
        try_alone(sweep, &spot);
        try_filled(sweep, &spot);
        if (call.op->inputs > 1 && call.op->operands[1].meaning != MEANS_FILL)
            try_together(sweep, &spot);
        if (!call.op->elementwise)
            try_rivals(sweep, &spot);
    }
}

/* A length one short of a power of two has a block of every smaller size, down to the tail. */
void check_lanes(struct sweep *sweep) {
    int64_t longest = 2 * op_block(sweep->op) - 1;
    /* The cost grows with the cube of the lanes, so at full effort narrow items still get samples.
     */
    double share = sweep->op->inputs > 3 || (sweep->effort > 500 && longest > 500) ? 0.5 : 1;
    try_every_place(sweep, sweep->plain, longest, share);
    for (int64_t n = 1; n < longest; n++)
        if ((n & (n + 1)) == 0 || n == op_block(sweep->op))
            try_every_place(sweep, sweep->plain, n, share / 2);
        else if (sweep_affords(sweep, n, 1.0 / 16))
            try_every_place(sweep, sweep->plain, n, share / 32);
    for (int64_t at = 0; at < LONG_REDUCTION && op_reduces(sweep->op); at++) {
        struct call call = sweep->plain;
        call.n = LONG_REDUCTION;
        call_plant(&call, op_main_operand(call.op), at, 1, sweep_decider(sweep));
        if (sweep_affords(sweep, call.n, 2))
            sweep_try(sweep, &call);
    }
    for (int variation = 0; variation < VARIATIONS; variation++)
        try_every_place(sweep, varied(sweep, sweep->plain, (enum variation)variation),
                        op_main_dtype(sweep->op)->size < 8 ? 95 : 47, share / 8);
}
