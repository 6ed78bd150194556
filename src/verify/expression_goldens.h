/* Holds the parser and the reference of expressions to their golden hashes. It needs no compiler.
 */
#pragma once

#include "result/result.h"

/* Registers the golden expressions, so it comes after any work on "all ops". `folder` is NULL for
 * the hashes in the binary. A folder need not have every expression, as it may be older. False if a
 * file cannot be read. */
bool check_expression_goldens(const char *folder, int jobs, struct results *results);
