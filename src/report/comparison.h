/* What differs between two sets of stored reports. */
#pragma once

#include <stdio.h>

#include "report/history.h"

/* Either side may be NULL. */
struct pair {
    const struct result *old, *new;
};

struct pairs {
    struct pair *items;
    size_t count;
};

struct comparison {
    struct pairs failed;   /* in the new reports */
    struct pairs refused;  /* likewise */
    struct pairs changed;  /* passed before, and the hash differs */
    struct pairs vanished; /* judged before, and now absent or skipped */
    struct pairs timed;    /* on both sides, the largest change first */
    size_t same_hashes, added;
    size_t not_runnable; /* old results of a variant that the new machines lack */
    bool other_machine;  /* some times come from unlike machines */
    bool emulated;       /* some times were left out for it */
};

struct comparison compare_histories(const struct history *old, const struct history *new);
void comparison_free(struct comparison *comparison);

enum outcome comparison_outcome(const struct comparison *comparison);

/* For a terminal. Long lists are cut short unless `all`. */
void print_comparison(FILE *out, const struct comparison *comparison, bool all);
