/* What failed, was relaxed or was skipped, for people: one bug is told once. */
#pragma once

#include <stdio.h>

#include "result/result.h"

/* Grouped by cause. A gate's regressions are left to its own table. */
void print_failures(FILE *out, const struct results *results);

/* A line for each relaxed contract, and for each reason to skip. */
void print_leniency(FILE *out, const struct results *results);
