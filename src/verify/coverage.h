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

/* In the parent: what the workers sent. Starts zeroed. */
struct coverage {
    struct branch *branches;
    size_t count;
};

/* `results` are the ones that take the figures of the sender's kernels. */
void coverage_add(struct coverage *coverage, const struct message *message,
                  const struct library *library, struct result *results);

/* Puts each kernel's figures in its result. Code that no kernel reached goes in the note of the
 * first that has it. Frees the rest. */
void coverage_conclude(struct coverage *coverage);
