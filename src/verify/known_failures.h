/* Failures that a manifest expects: reported, and no failure for as long as they last. */
#pragma once

#include "engine/kernel.h"
#include "result/result.h"

/* Whether each of the globs, which have commas between them, matches a check. */
bool names_a_check(const char *globs);

/* Turns a failed result into a skipped one if the kernel is known to fail that check. A case has no
 * check, and is excused for a kernel that is known to fail any but those of threads. */
void excuse_if_known(struct result *result, const struct kernel *kernel, const char *check);

/* A kernel's result for each check that ran on it. */
struct checked {
    const char *check;
    struct result *result;
    bool failed;
};

/* Fails a result for each known failure that is none any more. A glob needs `all_checks`. */
void fail_mended(const struct kernel *kernel, const struct checked *checked, size_t count,
                 bool all_checks);
