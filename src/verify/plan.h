/* Splits a verification into tasks, and those into the bundles that workers take. */
#pragma once

#include "verify/checks.h"

/* One check, or a slice of one, on kernels that go together. */
struct task {
    const struct check *check;
    char *name;              /* "sqrt/f32/check:lengths"; the slices of a check share it */
    struct sweep sweep;      /* as it starts; its kernels are its bundle's */
    size_t first_of_kernels; /* the first task on the same kernels */
};

/* Tasks that one process does in turn. A plug-in's kernel has that process to itself. */
struct bundle {
    size_t first, end;
    struct kernel *kernels;
};

struct task_plan {
    struct task *tasks;
    size_t task_count;
    struct bundle *bundles;
    size_t bundle_count;

    /* One for each task and kernel, in shared memory. A message's subject is an index into it. */
    struct score *scores;
    size_t score_count;
};

/* Only this shard's tasks, unless the verification has no selection. Sets `used`, if it is not
 * NULL, for each of its patterns that matches a check. */
struct task_plan plan_make(const struct verification *verification, bool *used);
void plan_free(struct task_plan *plan);
