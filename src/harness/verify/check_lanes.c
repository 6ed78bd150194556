/* Puts special values at every position, alone among ordinary ones and filling whole vectors. */
#include "core/memory.h"
#include "harness/verify/checks.h"
#include "harness/verify/specials.h"

enum { LONG_REDUCTION = 2047 };

/* A probe with a place in it, and how much of the effort that deserves. */
struct spot {
    struct probe probe;
    int64_t at;
    double weight;
};

static bool afford(struct sweep *sweep, const struct spot *spot, struct probe *probe) {
    if (!sweep_affords(sweep, spot->probe.n, spot->weight))
        return false;
    *probe = spot->probe;
    probe->first = sweep_random(sweep, PATTERN_PERIOD);
    return true;
}

static void try_alone(struct sweep *sweep, const struct spot *spot) {
    const struct specials *specials = specials_of(spot->probe.dtype->part);
    struct probe probe;
    for (int operand = 0; operand < probe_output(&spot->probe); operand++)
        for (int i = 0; i < specials->notorious && spot->probe.steps[operand]; i++)
            if (afford(sweep, spot, &probe)) {
                probe_plant(&probe, operand, spot->at, 1, specials->values[i]);
                sweep_try(sweep, &probe);
            }
}

/* Each sign of zero against each, NaN against NaN and infinity against infinity; for integers,
 * the extremes. Scalars take part too. */
static void try_together(struct sweep *sweep, const struct spot *spot) {
    static const int groups[][2] = {{0, 2}, {2, 4}, {6, 2}}; /* where each starts, and its size */
    const struct specials *specials = specials_of(spot->probe.dtype->part);
    int inputs = probe_output(&spot->probe);
    struct probe probe;
    for (size_t g = 0; g < COUNT_OF(groups); g++)
        for (int signs = 0; signs < (inputs > 2 ? 8 : 4); signs++) {
            if (!afford(sweep, spot, &probe))
                continue;
            for (int operand = 0; operand < inputs; operand++) {
                int kind = 2 * (int)sweep_random(sweep, groups[g][1] / 2);
                probe_plant(&probe, operand, probe.steps[operand] ? spot->at : 0, 1,
                            specials->values[groups[g][0] + kind + (signs >> operand % 3 & 1)]);
            }
            sweep_try(sweep, &probe);
        }
}

/* Two elements that a reduction must choose between, and one that differs by a bit from the rest.
 */
static void try_rivals(struct sweep *sweep, const struct spot *spot) {
    const struct dtype *part = spot->probe.dtype;
    const struct specials *specials = specials_of(part);
    struct probe probe;
    for (int i = 0; i < 8 && is_float(part); i++)
        if (afford(sweep, spot, &probe)) {
            int rival = i < 2 || i >= 6 ? i ^ 1 : 2 + (i - 1 + (int)sweep_random(sweep, 3)) % 4;
            if (i < 2)
                probe.pattern =
                    probe.op->reduction == FORMULA(max) ? PATTERN_NEGATIVE : PATTERN_POSITIVE;
            probe_plant(&probe, 0, sweep_random(sweep, probe.n), 1, specials->values[rival]);
            probe_plant(&probe, 0, spot->at, 1, specials->values[i]);
            sweep_try(sweep, &probe);
        }
    for (int i = 0; i < 4; i++)
        if (afford(sweep, spot, &probe)) {
            uint64_t rest =
                i < 2 ? specials->values[i] : random_next(&sweep->random) & all_bits(part);
            uint64_t bit =
                i < 2 ? sign_bit(part) : (uint64_t)1 << sweep_random(sweep, 8 * part->size);
            probe_plant(&probe, 0, 0, probe.n, rest);
            probe_plant(&probe, 0, spot->at, 1, rest ^ bit);
            sweep_try(sweep, &probe);
        }
}

static void try_filled(struct sweep *sweep, const struct spot *spot) {
    const struct specials *specials = specials_of(spot->probe.dtype->part);
    int64_t size = spot->probe.dtype->part->size;
    struct probe probe;
    for (int64_t bytes = 16; bytes <= 256 && spot->at * size % bytes == 0; bytes *= 2)
        for (int i = 0; i < specials->notorious; i++)
            if (afford(sweep, spot, &probe)) {
                int operand = (int)sweep_random(sweep, probe_output(&probe));
                probe_plant(&probe, probe.steps[operand] ? operand : 0, spot->at, bytes / size,
                            specials->values[i]);
                sweep_try(sweep, &probe);
            }
}

static void try_every_place(struct sweep *sweep, struct probe probe, int64_t n, double weight) {
    struct spot spot = {probe, 0, weight};
    spot.probe.n = n;
    for (; spot.at < n * dtype_parts(probe.dtype); spot.at++) {
        try_alone(sweep, &spot);
        try_filled(sweep, &spot);
        if (probe.op->inputs > 1 && probe.op->kind != KIND_NAN_TO_NUM)
            try_together(sweep, &spot);
        if (probe.op->reduction)
            try_rivals(sweep, &spot);
    }
}

/* A length one short of a power of two has a block of every smaller size, down to the tail. */
void check_lanes(struct sweep *sweep) {
    int64_t longest = 2 * sweep_block(sweep) - 1;
    /* The cost grows with the cube of the lanes, so at full effort narrow items still get samples.
     */
    double share = sweep->plain.op->inputs > 3 || (sweep->effort > 500 && longest > 500) ? 0.5 : 1;
    try_every_place(sweep, sweep->plain, longest, share);
    for (int64_t n = 1; n < longest; n++)
        if ((n & (n + 1)) == 0 || n == sweep_block(sweep))
            try_every_place(sweep, sweep->plain, n, share / 2);
        else if (sweep_affords(sweep, n, 1.0 / 16))
            try_every_place(sweep, sweep->plain, n, share / 32);
    for (int64_t at = 0; at < LONG_REDUCTION && sweep->plain.op->reduction; at++) {
        struct probe probe = sweep->plain;
        probe.n = LONG_REDUCTION;
        probe_plant(&probe, 0, at, 1, sweep_decider(sweep));
        if (sweep_affords(sweep, probe.n, 2))
            sweep_try(sweep, &probe);
    }
    for (int twist = 0; twist < TWIST_COUNT; twist++)
        try_every_place(sweep, sweep_twist(sweep, sweep->plain, (enum twist)twist),
                        sweep->plain.dtype->size < 8 ? 95 : 47, share / 8);
}
