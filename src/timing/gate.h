/* The regression gate: is the head right, whole, and no slower than the base? */
#pragma once

#include "golden/golden.h"
#include "select/selection.h"
#include "timing/duel.h"

struct gate {
    const struct selection *selection;
    struct impl_list impls; /* each of the head's knows its base */
    const struct goldens *goldens;
    bool quick; /* in verifying the head */
    double threshold;
    double budget_seconds; /* 0 for the default */
};

/* False only for a bad selection. */
bool run_gate(const struct gate *gate, struct results *results, double *timing_seconds);
