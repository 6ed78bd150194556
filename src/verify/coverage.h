/* How many of a plug-in kernel's branches the checks reach. Each worker sends what it saw. */
#pragma once

#include "result/result.h"
#include "verify/sweep.h"

/* In a worker, for a kernel that is bound. It does nothing the second time. */
void coverage_start(const struct sweep *sweep);
void coverage_send(const struct sweep *sweep);

/* In the parent: what the workers sent of one kernel. Starts zeroed. */
struct coverage {
    struct branch *branches;
    size_t count;
};

void coverage_add(struct coverage *coverage, const struct message *message);

/* Puts the figure in the result, and any list of unreached code in its note. Frees the rest. */
void coverage_conclude(struct coverage *coverage, struct result *result);
