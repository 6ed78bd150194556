/* The values of cases. A case's name fixes its inputs for ever, so nothing here may change. */
#pragma once

#include "call/call.h"

/* Fills `view` with input number `operand`. */
void generate_input(const struct call *c, int operand, struct view view);

/* Draws the counts into `counts` unless it is NULL, and sets the call's length and total. */
void generate_counts(struct call *c, char *counts);

/* To estimate the source's length without drawing the counts. */
double mean_count(struct counts counts);
