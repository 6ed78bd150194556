/* A case made of the user's own inputs: .npy files and numbers. */
#pragma once

#include "call/arena.h"
#include "call/case.h"
#include "call/npy.h"
#include "core/hash.h"
#include "ops/registry.h"

struct given {
    char *values[MAX_OPERANDS]; /* contiguous and read-only, each just after a guard page */
    struct arena arenas[MAX_OPERANDS];
    int64_t sizes[MAX_SIZES];          /* of an op with counts, whose case does not tell them */
    struct shape shapes[MAX_OPERANDS]; /* of the inputs */
    struct shape out_shape; /* of the outputs that are arrays, or rank 0 to take the op's */
    struct hash hash;       /* of the inputs, for the case's name */
};

struct given_request {
    const struct family *family;
    const struct dtype *dtype; /* or NULL, to take the arrays' own */
    const char *const *inputs; /* each [NAME=] a file, a number or "none"; ends with NULL */
    const char *axis;          /* along which counts apply, or NULL to flatten */
};

/* Checks all that it can before reading any array's data. The case's op is of another family
 * where a bound is absent. */
bool given_case(struct given_request request, struct given *given, struct test_case *c);
