/* The tuner's ranking as a table for people. */
#pragma once

#include <stdio.h>

#include "timing/tuner.h"

void print_tuning(FILE *out, const struct test_case *c, const struct tuning *tuning);
