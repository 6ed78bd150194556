/* The outcome of `kbench verify`, for people. */
#pragma once

#include <stdio.h>

#include "result/result.h"

/* Failures grouped by cause, then what was relaxed or skipped, then the verdict. */
void print_verification(FILE *out, const struct results *results);
