/* The parts of a Markdown summary. Each prints nothing where it has nothing to say, and cuts a
 * long list short. */
#pragma once

#include <stdio.h>

#include "report/history.h"

void print_markdown_failures(FILE *out, const struct revision *revision);
void print_markdown_gates(FILE *out, const struct revision *revision);
void print_markdown_errors(FILE *out, const struct revision *revision);
void print_markdown_branches(FILE *out, const struct revision *revision);
void print_markdown_leniency(FILE *out, const struct revision *revision);
void print_markdown_times(FILE *out, const struct revision *revision);

/* A tick only for a pass. */
const char *outcome_sign(enum outcome outcome);

/* The first `limit` bytes or so, and an ellipsis if there were more. To be freed. */
char *clipped_text(const char *text, size_t limit);
