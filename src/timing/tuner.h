/* Finds the fastest right kernel for one case. */
#pragma once

#include "golden/golden.h"
#include "load/choice.h"
#include "result/result.h"

struct timed_choice {
    struct choice choice;
    struct impl *impl;
    size_t code_bytes; /* 0 for a built-in kernel */
    bool passed, finalist, tie;
    struct interval ns, ratio; /* its time over the fastest one's, paired */
};

struct tuning {
    struct test_case timed;       /* the case, cut short if it is far beyond the caches */
    struct timed_choice *choices; /* the fastest first, and those that failed last */
    size_t count;
};

struct tuning_request {
    struct impl_list variants;
    const struct goldens *goldens;
    uint64_t seed;
    int jobs;
};

/* Compiles, checks and times the choices, and adds their results. False if it could not. */
bool tune_case(const struct test_case *c, const struct tuning_request *request,
               struct tuning *tuning, struct results *results);

/* Of the choices that tie with the fastest, the built-in one, or else the smallest. With
 * `generated`, the same without the built-in one. NULL if none passed. */
const struct timed_choice *tuning_pick(const struct tuning *tuning, bool generated);

/* Checks a kernel on the whole case and runs the full verification, with results under `name`.
 * Gives whether it passed. */
bool verify_pick(const struct test_case *c, const struct tuning_request *request, const char *name,
                 struct kernel kernel, struct results *results);
