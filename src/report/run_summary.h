/* How `kbench run` ends. */
#pragma once

#include <stdio.h>

#include "report/report.h"

/* Who is fastest and by how much, and which cases are furthest from the ceiling. Nothing if no
 * result was timed. */
void print_speed_summary(FILE *out, const struct results *results);

/* Of two timed results on one case, the one whose share of the ceiling matters: a plug-in's, since
 * that is the user's own code, or else the faster. `a` may be NULL. */
const struct result *result_to_improve(const struct result *a, const struct result *b);

/* One line: the outcome, and what the results were checked against. */
void print_run_outcome(FILE *out, const struct results *results, size_t cases);
