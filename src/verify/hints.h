/* Finds the contract words with which a failing kernel would pass, or what its failures hide. */
#pragma once

#include "verify/diagnosis.h"
#include "verify/plan.h"

/* The caller frees both pointers. */
struct second_look {
    char *hint; /* names the words and what they stop checking, if every check then passes */
    struct diagnosis *hidden; /* failures that the checks stopped short of */
    size_t hidden_count;
};

static inline bool same_kernel(const struct kernel *a, const struct kernel *b) {
    return a->impl == b->impl && a->op->twin == b->op->twin;
}

/* For all the diagnoses of one kernel, which came from running `plan`. */
struct second_look look_again(const struct verification *verification, const struct task_plan *plan,
                              const struct diagnosis *diagnoses, size_t count);
