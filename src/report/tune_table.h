/* The tuner's ranking as a table for people. */
#pragma once

#include <stdio.h>

#include "timing/tuner.h"

/* Unless `all` is set, only the fastest few, the built-in kernel and any that failed. */
void print_tuning(FILE *out, const struct test_case *c, const struct tuning *tuning, bool all);
