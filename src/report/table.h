/* Results as a table for people, within 80 columns. */
#pragma once

#include <stdio.h>

#include "report/outcome.h"

enum color { COLOR_BOLD = 1, COLOR_DIM = 2, COLOR_RED = 31, COLOR_GREEN = 32, COLOR_YELLOW = 33 };

/* Plain where the stream does not want colour. */
void print_colored(FILE *out, enum color color, const char *text);

/* "PASSED", "FAILED" and so on, in colour. */
void print_outcome(FILE *out, enum outcome outcome);

/* Each line of `text`, indented. Nothing for NULL. */
void print_indented(FILE *out, int indent, const char *text);

void print_table_head(FILE *out, bool timed);

/* One case's results. `ceiling_ns` is 0 where nothing was timed. */
void print_table_case(FILE *out, struct results results, double ceiling_ns);

void print_table_foot(FILE *out, const struct results *results, size_t cases);
