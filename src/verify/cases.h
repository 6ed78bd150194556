/* Checks implementations on cases, against the reference and the golden hashes. */
#pragma once

#include "golden/golden.h"
#include "load/impl.h"
#include "result/result.h"

struct case_checking {
    struct case_list cases;
    struct impl_list impls;
    const struct goldens *goldens;
    int jobs;
    FILE *answer; /* where the first implementation's worker saves the answer as .npy; or NULL */
};

/* For each case, adds a result for each implementation that has a kernel for it: skipped if its
 * contract rules the case out, and failed if it crashes, hangs or exits. False, with a failure, if
 * an answer was wanted and could not be saved. */
bool check_cases(const struct case_checking *checking, struct results *results);

/* The same for one case, with no answer saved. */
void check_case(const struct test_case *c, struct impl_list impls, const struct goldens *goldens,
                struct results *results);
