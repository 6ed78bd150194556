/* Inputs at which functions of real numbers go wrong. As with every pattern, each value is a pure
 * function of its index. */
#pragma once

#include "call/call.h"

/* Values come in runs of this many that lie close together. A vector often takes a slower and safer
 * path if one of its lanes is extreme, so mixed values would never test the usual path. */
enum { ARGUMENT_RUN = 64 };

/* For a math op: a value from the input's usual range. */
uint64_t usual_argument(const struct op *op, int operand, uint64_t random);

/* The same, but most are smaller. Checks of layouts make calls on hundreds of millions of these,
 * and small inputs take a math function's quickest path. */
uint64_t quick_argument(const struct op *op, int operand, uint64_t random);

static inline bool is_about_arguments(const struct series *series) {
    return is_float(series->part) && series->pattern >= PATTERN_ARGUMENTS &&
           series->pattern <= PATTERN_NEAR;
}

/* Writes those three patterns. */
void arguments_fill(const struct series *series, uint64_t first, int64_t count, char *to);

/* Gives the call PATTERN_NEAR: its first two inputs lie within 2^radius floats of the centre's.
 * `start` chooses among the many such series. */
void call_look_near(struct call *call, const uint64_t centre[2], int radius, uint64_t start);
