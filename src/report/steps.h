/* Finds where stored times moved to a new level and stayed. Times from separate runs are noisy,
 * so a step has to stand clear of its own series' noise. */
#pragma once

#include "report/history.h"

struct step {
    const struct result *result; /* the first at the new level */
    size_t revision;
    double ratio; /* the new level over the old */
};

struct steps {
    struct step *items; /* to be freed */
    size_t count;
};

/* Of each result name on each machine that is not emulated. */
struct steps find_steps(const struct history *history);
