/* The input generator. A case's name fixes its inputs for ever, so nothing here may change. */
#pragma once

#include "harness/case.h"
#include "harness/view.h"

/* Fills `view` with the case's input number `operand`. */
void generate_input(const struct test_case *c, int operand, struct view view);

/* Draws repeat's counts into `counts` unless it is NULL, and sets the kernel's dims. */
void generate_counts(const struct test_case *c, char *counts, ptrdiff_t dims[4]);

/* To estimate the source's length without drawing the counts. */
double mean_count(struct counts counts);

/* nan_to_num's default fills, and the bounds that generated cases give clip. */
uint64_t usual_parameter(const struct formula *op, const struct dtype *t, int operand);
