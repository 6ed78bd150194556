/* kbench's own ops and expressions, as descriptions. */
#pragma once

#include "ops/registry.h"

/* For the registry, which calls it once. */
void register_built_in_ops(void);

/* Parses an expression and registers it for each dtype that it suits. On failure it is NULL, and
 * the message has a caret under the cause. */
const struct family *register_expression(const char *text);

/* Whether the op's expression rules the dtype out. If so, the last failure says where. */
bool explain_missing_dtype(const struct op *op, const struct dtype *dtype);

/* The op that is left where a caller gives only one of two bounds, or none: as in NumPy, a clip
 * with a lower bound alone is a maximum. */
const struct op *op_with_one_bound(const struct op *op, enum meaning kept);

/* For an op with counts: sets the last of its inner loop's `dims` to their total, and gives the
 * output's size. Fails if the counts do not suit the other three. */
bool add_up_counts(ptrdiff_t dims[4], const int64_t *counts, int64_t number, ptrdiff_t *out_bytes);

/* Whether src/codegen can write kernels for it. Those have one dtype throughout. */
bool op_can_be_generated(const struct op *op);

/* The built-in kernels share their loops, so one op of each shape and item size can stand for the
 * rest in the checks that take long. An op that shares nothing stands for itself. */
const struct op *op_representative(const struct op *op);
