/* Calls a function by its own C prototype. For invoke.c. */
#pragma once

#include "engine/invoke.h"

/* The invocation has its function, args and steps. */
void prototype_prepare(struct invocation *it, const struct prototype *prototype,
                       const struct op *op, const int64_t *sizes);

/* For a function that takes whole arrays. */
void prototype_invoke(const struct invocation *it, int64_t times);

/* Stores the return value, from the two integer and then the two float registers that may hold it.
 */
void prototype_store_result(const struct invocation *it, const uint64_t returned[4]);

/* Splits a call of a function that takes one item into a direct call for the first item, and the
 * loop over the rest. False for any other. */
bool prototype_split_first(const struct invocation *it, struct invocation *first,
                           struct invocation *rest);
