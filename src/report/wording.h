/* Phrases that several formats use for a result. */
#pragma once

#include "core/number.h"
#include "report/report.h"

/* "+12.5%", for a ratio of times. */
struct label change_label(double ratio);

/* "+12.1% to +12.9%" */
struct label change_range_label(struct interval ratio);

/* The kernel with its implementation: "sqrt/f32/avx2". To be freed. */
char *result_kernel(const struct result *result);

/* The result's detail, or else what its other fields tell. To be freed. */
char *result_reason(const struct result *result);

/* What follows a gate's outcome: "at 5%: 1 faster, 0 slower, ...". To be freed. */
char *gate_headline(const struct results *results, double threshold);
