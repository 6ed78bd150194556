/* The table of `kbench run`: a row for each case, with the implementations side by side. */
#pragma once

#include <stdio.h>

#include "report/names.h"
#include "report/report.h"

/* Rows are printed as they are measured, so all that decides the widths is given first. */
struct run_table {
    FILE *out;
    bool timed;
    struct names impls; /* the columns */
    int name_width;     /* of the longest case name */
};

/* Prints the headings. To stay within 80 columns it may leave out built-in implementations, from
 * the first variant on, and put names on lines of their own. False if even that is not enough. */
bool run_table_start(struct run_table *table);

/* The results of one case. */
void run_table_add(const struct run_table *table, const struct results *results);
