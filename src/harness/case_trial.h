/* Calls kernels on one case and judges them, in this process. */
#pragma once

#include "harness/operands.h"
#include "harness/verify/finding.h"

/* One kernel on one case. */
struct entrant {
    const struct impl *impl;
    struct kernel kernel;
    enum { ENTRANT_OPEN, ENTRANT_CALLED, ENTRANT_DONE, ENTRANT_LEFT_OUT } state;
    struct hash hash; /* of its output, unless it did not return */
    struct hash reference;
    struct finding finding;
    int64_t n; /* of the call that failed */
};

/* Takes each open entrant to ENTRANT_DONE. One that is left as ENTRANT_CALLED did not return.
 * Leaves the case and the reference's output in `operands`; false if it could not be set up. */
bool try_case(const struct test_case *c, struct entrant *entrants, size_t count,
              struct operands *operands);

/* The same with no kernels, and for a sweep's longest length alone. */
bool answer_case(const struct test_case *c, struct operands *operands);
