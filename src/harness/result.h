/* What became of one implementation on one case, or on a folded sweep of them. */
#pragma once

#include "core/hash.h"
#include "harness/case.h"
#include "harness/statistics.h"

enum status { STATUS_OK, STATUS_FAILED, STATUS_SKIPPED };
enum golden_status { GOLDEN_NONE, GOLDEN_MATCH, GOLDEN_MISMATCH };
enum verdict { VERDICT_NONE, VERDICT_FASTER, VERDICT_SLOWER, VERDICT_UNCHANGED, VERDICT_UNDECIDED };

/* Owns its strings; those that may be absent are NULL. */
struct result {
    char *name; /* with the implementation */
    char *case_name;
    char *op, *dtype, *impl;
    int64_t n;
    enum status status;
    struct hash hash; /* of this implementation's output; may be empty */
    enum golden_status golden;
    char *detail;   /* why it failed or was skipped; may span lines */
    char *replay;   /* a command that shows the failure again */
    char *relaxed;  /* the contract's words */
    int64_t checks; /* kernel calls judged, where a sweep is folded into this result; else 0 */

    /* Each figure is 0 where it was not measured. */
    struct interval ns; /* per call, with its 95% interval */
    double bytes_per_second;
    double of_ceiling;
    double speedup; /* over the reference */

    enum verdict verdict;  /* of the gate, on the head's result */
    struct interval ratio; /* head time over base time */
};

struct results {
    struct result *items;
    size_t count;
};

/* Appends a passed, untimed result. The pointer lasts until the next one is added. */
struct result *results_add(struct results *results, const struct test_case *c, const char *impl);

size_t results_with_status(const struct results *results, enum status status);
void results_free(struct results *results);
