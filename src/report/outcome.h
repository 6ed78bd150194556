/* What a command's results come to. The exit code and every format take it from here. */
#pragma once

#include "report/names.h"
#include "report/report.h"

/* From best to worst. Empty is no pass: nothing was checked, as in a shard with no work. */
enum outcome { OUTCOME_EMPTY, OUTCOME_PASSED, OUTCOME_UNDECIDED, OUTCOME_FAILED };

/* "empty", "passed", "undecided" and "failed". */
extern const char *const outcome_words[];

/* All zero is a tally of nothing. */
struct tally {
    size_t passed, wrong, slower, undecided, refused, skipped; /* each result is one of these */
    size_t faster, unchanged, timed;
    size_t untimed_kernels;
    double checks;
};

/* Adds the results of one command. What a gate's base got right is not counted. */
void tally_add(struct tally *tally, const struct results *results);

enum outcome tally_outcome(const struct tally *tally);
enum outcome outcome_of(const struct results *results);
int outcome_exit_code(enum outcome outcome);

/* "2 failed, 1 slower, 310 passed". To be freed. */
char *tally_phrase(const struct tally *tally);

/* The kernels that both builds of a gate have, and that neither failed nor got a verdict on any
 * case. Nothing is known of their speed. For names_free(). */
struct names untimed_kernels(const struct results *results);

/* The base's result on the same case as `head`, which is one of `results`; or NULL. */
const struct result *gate_base_of(const struct results *results, const struct result *head);
