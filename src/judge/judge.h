/* Compares a kernel's output with the reference's, as strictly as its contract says. */
#pragma once

#include "judge/finding.h"

/* A count of wrong values stops here. */
enum { MOST_WRONG_COUNTED = 4096 };

/* One output of one call. Where it is elementwise, all but `actual` may be tiles. */
struct judged_output {
    const struct op *op;
    int operand;
    bool elementwise;
    const struct view *inputs;
    struct view expected, actual;
    int64_t first_index; /* of `actual`, where it is a piece of the output */
    int64_t n;           /* of the call */
    bool prefilled;      /* with the complement of `expected`, before the call */

    /* Under `order`: how far each value may be off, repeating as a tile does; or NULL. */
    const double *bounds;
    int64_t bound_count;

    /* Under `flush-subnormals`: the answer where subnormal inputs are zero; or no dtype. */
    struct view flushed;

    /* Where set, it takes each error, and a math function's right results are measured too. */
    struct error_profile *profile;
};

/* Adds the values that the contract does not excuse to `finding`, and notes the worst error. */
void judge_values(const struct judged_output *values, const struct contract *contract,
                  struct finding *finding);

/* Whether some order of additions could make `sum` of these floats. */
bool sum_is_plausible(struct view terms, uint64_t sum);

/* How many floats apart two numbers are. */
uint64_t ulps_between(const struct dtype *part, uint64_t a, uint64_t b);
