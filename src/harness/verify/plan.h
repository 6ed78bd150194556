/* Splits a verification into tasks: one check, or a slice of one, on one op and dtype. */
#pragma once

#include "harness/verify/checks.h"

struct task {
    const struct check *check;
    char *name;         /* "sqrt/f32/check:lengths"; the slices of a check share it */
    struct sweep sweep; /* as it starts, with its contenders */
    size_t first_kin;   /* the first task of the same op and dtype */
};

struct plan {
    struct task *tasks;
    size_t count;
    struct outcome *outcomes; /* in shared memory, for each task and implementation */
    size_t impls;
    size_t turns; /* the checks of all shards */
};

/* Only this shard's tasks. */
struct plan plan_make(const struct verification *verification);
void plan_free(struct plan *plan);
