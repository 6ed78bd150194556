/* Compares the code that a kernel runs for a failing call with that for others. */
#pragma once

#include "verify/shrink.h"

enum { WORDS_ON_STRIDES = WORD_CONTIGUOUS | WORD_CONTIGUOUS_OUTPUT };

/* Whether the kernel has code of its own for some layout that the advice rules out, or gets one
 * right that it could not by chance. Sets `has_own_code` if the failing call runs such code, and
 * `lead` if another call fails in such code. */
bool means_to_support(struct shrinker *shrinker, const struct contract *advice);

/* Sets the diagnosis's `edge` or `has_no_edge`, for a failure that needs a long call. */
void find_edge(struct shrinker *shrinker);
