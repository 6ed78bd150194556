/* Prints anyone's text so that it stays text. Bytes that are not UTF-8 become U+FFFD, and control
 * characters that a format cannot hold become their pictures (U+2400...). */
#pragma once

#include <stdio.h>

/* With its quotes, and safe inside an HTML script element. NULL gives null. */
void print_json_text(FILE *out, const char *text);

/* Reads back as the same double. What is not finite gives null. */
void print_json_number(FILE *out, double value);

/* For an attribute in double quotes, or between tags. */
void print_xml_text(FILE *out, const char *text);

/* One cell, which a spreadsheet will not take for a formula. NULL gives an empty one. */
void print_csv_text(FILE *out, const char *text);

/* A code span on one line, where no link, tag or mention is live. */
void print_markdown_code(FILE *out, const char *text);

/* The same for a table, where a bar would end the cell. */
void print_markdown_cell(FILE *out, const char *text);

/* A fenced block. */
void print_markdown_block(FILE *out, const char *text);

/* For a terminal. Each line after the first starts with `indent`. */
void print_plain_text(FILE *out, const char *text, const char *indent);
