/* Writes kbench's own JSON, which docs/report.schema.json describes. */
#pragma once

#include <stdio.h>

#include "report/report.h"

/* Several reports make one file of the same shape, headed by the last: its `sources` keep the
 * facts of each, and each result names its source. */
void print_reports_json(FILE *out, const struct report *reports, size_t count);

/* The object that a result has under "error". */
void print_result_error(FILE *out, const struct result *result);

/* An object with the machine, the build and the run. */
void print_report_facts(FILE *out, const struct report *report);
