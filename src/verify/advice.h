/* The contract word that would excuse one failure, if that may be no bug. */
#pragma once

#include "verify/shrink.h"

/* Sets the diagnosis's `advice` and `has_own_code`. `ulps` is the error before shrinking. */
void advise(struct shrinker *shrinker, double ulps);
