/* What the gate learns by putting the base through the head's checks: its paths, and its errors. */
#pragma once

#include "verify/verify.h"

/* `of_head` is how the head was verified, and has the list that the base's paths go to. `checked`
 * are its results. For each kernel among those that has a tolerance, adds a result which fails if
 * the head is less accurate than the base. */
void study_base(const struct verification *of_head, struct impl *head, struct results checked,
                struct results *results);

/* Whether the kernel is among those results, and failed none. */
bool passed_checks(struct results checked, const struct impl *impl, const struct op *op);
