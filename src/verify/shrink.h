/* Makes a failing call simpler for as long as it fails in the same way. */
#pragma once

#include "verify/diagnosis.h"

enum { MOST_ATTEMPTS = 2048 };

/* It lies in shared memory. An attempt may end its worker, and then the parent logs how. The next
 * worker starts from the beginning, takes what is logged as done, and so goes on from there. */
struct shrinker {
    struct diagnosis best;
    struct stage stage;
    size_t next, logged;
    double spent; /* elements, in long attempts */
    struct finding log[MOST_ATTEMPTS];
};

/* Calls the kernel. False if the call is invalid or outside its contract. */
bool attempt(struct shrinker *shrinker, const struct call *call, struct finding *finding);

/* Part number `index` of an input, without setting the call out. */
uint64_t input_value(struct shrinker *shrinker, const struct call *call, int operand,
                     int64_t index);

struct call without_plants(struct call call);

void shrink(struct shrinker *shrinker);
