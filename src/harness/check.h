/* Checks implementations on one case, against the reference and the golden hash. */
#pragma once

#include "harness/golden.h"
#include "harness/operands.h"
#include "harness/result.h"

/* Adds a result for each implementation that has a kernel for the case: skipped if its contract
 * rules the layout out, and failed if it is a plug-in that crashes, hangs or exits. Afterwards
 * `operands` holds the case (a sweep's longest length) and the reference's output, and the caller
 * frees it. False only if the case could not be set up. */
bool check_case(const struct test_case *c, struct impl_list impls, const struct goldens *goldens,
                struct operands *operands, struct results *results);

/* The same for many cases, in `jobs` child processes. */
bool check_cases(struct case_list cases, struct impl_list impls, const struct goldens *goldens,
                 int jobs, struct results *results);

/* The hash of the reference's output. */
bool reference_hash(const struct test_case *c, struct hash *hash);
