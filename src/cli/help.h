/* Help, the man page and shell completion, all made from the commands' own tables. */
#pragma once

#include <stdio.h>

#include "cli/command.h"

void print_overview(FILE *out);
void print_command_help(const struct command *command);
void print_man_page(void);
void print_bash_completion(void);

extern const char about_kbench[], about_exit_codes[];

/* Breaks the text between words, to fit a terminal. The cursor is at `indent` already. */
void print_wrapped(FILE *out, int indent, const char *text);
