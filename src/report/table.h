/* What the tables for people share. */
#pragma once

#include <stdio.h>

#include "report/outcome.h"

enum { TERMINAL_WIDTH = 80 };

enum color { COLOR_BOLD = 1, COLOR_DIM = 2, COLOR_RED = 31, COLOR_GREEN = 32, COLOR_YELLOW = 33 };

/* Plain where the stream does not want colour. */
void print_colored(FILE *out, enum color color, const char *text);

/* "PASSED", "FAILED" and so on, in colour. */
void print_outcome(FILE *out, enum outcome outcome);

/* Each line of `text`, indented. Nothing for NULL. */
void print_indented(FILE *out, int indent, const char *text);

/* The CPU, and a warning if times were taken under emulation. */
void print_machine_line(FILE *out, bool timed);
