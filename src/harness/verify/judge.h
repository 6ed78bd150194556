/* Compares a kernel's output with the reference's, as strictly as its contract says. */
#pragma once

#include "harness/impl.h"
#include "harness/verify/finding.h"
#include "harness/view.h"

/* The inputs and `expected` of an elementwise op may be tiles. */
struct evidence {
    const struct formula *op;
    struct kernel reference;
    const struct view *inputs;
    int64_t n; /* of a reduction */
    struct view expected, actual;
    int64_t first_index; /* of `actual`, where it is a piece of the output */
    bool prefilled;      /* with the complement of `expected`, before the call */
};

/* Adds the values that the contract does not excuse to `finding`. */
void judge_values(const struct evidence *evidence, struct contract contract,
                  struct finding *finding);

/* Whether some order of additions could give the float sum in `actual`. */
bool sum_is_plausible(const struct evidence *evidence);

/* How many floats apart two numbers are. */
uint64_t ulps_between(const struct dtype *part, uint64_t a, uint64_t b);
