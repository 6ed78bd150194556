/* The table of `kbench run --details`: a row for each implementation on each case. */
#pragma once

#include <stdio.h>

#include "report/report.h"

void print_details_head(FILE *out, bool timed);

/* One case's results. `ceiling_ns` is 0 where nothing was timed. */
void print_case_details(FILE *out, struct results results, double ceiling_ns);
