/* Sweeps kernels through every check, in workers, and diagnoses each failure. */
#pragma once

#include "load/impl.h"
#include "result/result.h"
#include "select/selection.h"

enum depth { DEPTH_QUICK, DEPTH_FULL, DEPTH_EXHAUSTIVE };

/* What to verify of each implementation that has a kernel for it. */
struct subject {
    const struct op *op;

    /* The layout that the sweeps vary one factor at a time from, for a kernel with a fast path for
     * one layout; NULL for the contiguous one. */
    const struct test_case *like;
};

/* A call that takes one of a kernel's paths. */
struct path {
    const struct impl *impl;
    struct call call;
    bool passed; /* the kernel was tried on all its paths, the long ones too, and was right */
};

struct path_list {
    struct path *items;
    size_t count;
};

struct verification {
    struct impl_list impls;
    const struct subject *subjects; /* one for each kernel */
    size_t subject_count;
    enum depth depth;
    uint64_t seed;
    int jobs;

    struct words patterns;             /* globs that choose among the checks; none for all */
    const struct selection *selection; /* whose --shard applies; or NULL */

    /* Beside the subjects: cases whose layouts to try against guard pages, and single probes. */
    struct case_list cases;
    const struct call *probes;
    size_t probe_count;

    bool lists_paths;        /* each kernel's paths and unreached code go into a note */
    struct path_list *paths; /* that those paths are added to; or NULL */
    bool explains_nothing;   /* failures get no diagnosis and no detail */
};

/* What all shards together would do. */
struct forecast {
    bool has_checks;
    bool makes_calls; /* the kernels' contracts admit some */
};

/* Sets `used` for each pattern that matches a check. */
struct forecast verification_forecast(const struct verification *verification, bool *used);

/* Adds a result for each kernel and check, named like "sqrt/f32/avx2/check:lengths". */
void verify_kernels(const struct verification *verification, struct results *results);
