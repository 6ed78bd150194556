/* The gate's findings for people: what failed, what changed, and one closing line. */
#pragma once

#include <stdio.h>

#include "result/result.h"

void print_gate_table(FILE *out, const struct results *results, double threshold);
