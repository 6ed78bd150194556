/* Each kernel's worst error, over all its results. */
#pragma once

#include <stdio.h>

#include "report/groups.h"

/* Files the result under its kernel, if an error was measured. */
void add_if_measured(struct groups *kernels, const struct result *result);

/* It borrows its text, and has no profile. */
struct measured_error worst_error_of(const struct group *kernel);

/* "0.5016 ulp at -0x1.ce651ep-8; 1.2e-07 (relative) at 0x1p+0". To be freed. */
char *describe_errors(const struct measured_error *error);

/* A line for each kernel. */
void print_worst_errors(FILE *out, const struct results *results);
