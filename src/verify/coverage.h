/* How many of a kernel's branches the checks reach. Each worker sends what it saw. */
#pragma once

#include "result/result.h"
#include "verify/sweep.h"

/* A library's kernel always is. The built-in ones are so many that only `paths` traces them. */
bool is_traced(const struct sweep *sweep);

/* In a worker, for the sweep's first kernel, which is bound and is to be traced. */
void coverage_start(const struct sweep *sweep);

/* Ends the tracing. */
void coverage_send(const struct sweep *sweep);

/* In the parent: what the workers sent of the kernels that go together. Starts zeroed. */
struct coverage {
    struct branch *branches;
    size_t count;
};

void coverage_add(struct coverage *coverage, const struct message *message);

/* Puts each kernel's figure in its result, and any unreached code in its note. Frees the rest. */
void coverage_conclude(struct coverage *coverage, struct result *results, size_t count);
