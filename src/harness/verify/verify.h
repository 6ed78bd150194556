/* Sweeps kernels through every check, in child processes, and diagnoses each failure. */
#pragma once

#include "harness/impl.h"
#include "harness/result.h"

enum depth { DEPTH_QUICK, DEPTH_FULL, DEPTH_EXHAUSTIVE };

/* What to verify of each implementation that has a kernel for it. */
struct subject {
    const struct formula *op;
    const struct dtype *dtype;

    /* The layout that the sweeps vary one factor at a time from, for a kernel with a fast path for
     * one layout; NULL for the contiguous one. */
    const struct test_case *like;
};

struct probe;
struct selection;

struct verification {
    struct impl_list impls;
    const struct subject *subjects; /* each op and dtype at most once; any one dtype for repeat */
    size_t subject_count;
    enum depth depth;
    uint64_t seed;
    int jobs;

    /* Whose --case globs and --shard choose among the checks; NULL runs them all. */
    const struct selection *selection;

    /* Beside the subjects: cases whose layouts to try against guard pages, and single probes. */
    struct case_list cases;
    const struct probe *probes;
    size_t probe_count;
};

/* Whether any shard has something to do. */
bool verification_has_checks(const struct verification *verification);

/* Adds a result for each kernel and check, named like "sqrt/f32/avx2/check:lengths". */
void verify_kernels(const struct verification *verification, struct results *results);
