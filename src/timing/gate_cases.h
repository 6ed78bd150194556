/* What the gate times where no selector names cases: each kind of call, and each path. */
#pragma once

#include "timing/duel.h"
#include "verify/verify.h"

struct gate_case {
    struct duel duel;
    const char *covers; /* "strided", "path" and so on; NULL for a case that a selector named */
    char *left_out;     /* why it is not timed; or NULL */
    bool
        is_checked; /* a large path that both builds have passed, and that is dear to check again */
};

struct gate_cases {
    struct gate_case *items;
    size_t count;
};

/* The further cases for the head's kernel that serves `op`, which its base has too. None is among
 * `usual`. `paths` may have those of any kernels. */
struct gate_cases further_cases(struct impl *head, const struct op *op, struct case_list usual,
                                struct path_list paths, double threshold);

void gate_cases_free(struct gate_cases *cases);
