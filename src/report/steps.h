/* Finds the run from which a result was slower or faster. Times from separate runs move with the
 * machine, so a result is judged by its ratio to what was timed beside it. */
#pragma once

#include "report/history.h"

struct step {
    const struct result *result; /* that names the series */
    size_t revision;             /* the first at the new level */
    size_t last_before;          /* the previous revision that timed it */
    double ratio;                /* the new level over the old */
    bool recent; /* a large slowdown in the last run or two, too new to have lasted */
};

struct steps {
    struct step *items; /* to be freed */
    size_t count;
};

/* Of each result name on each track that is not emulated. */
struct steps find_steps(const struct history *history);
