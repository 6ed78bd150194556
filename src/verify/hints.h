/* Which contract words would make a failing kernel right. */
#pragma once

#include "verify/diagnosis.h"

/* For all the diagnoses of one kernel: a sentence that names the words and what they stop checking,
 * to be freed. It is NULL unless the kernel then passes every check, since a word that excuses one
 * call may only hide the bug. */
char *find_hint(const struct verification *verification, const struct diagnosis *diagnoses,
                size_t count);
