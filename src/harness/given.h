/* A case made of the user's own inputs: .npy files and numbers. */
#pragma once

#include "core/hash.h"
#include "harness/case.h"
#include "harness/npy.h"

struct given {
    char *values[MAX_INPUTS]; /* contiguous, in the case's dtypes */
    ptrdiff_t dims[4];        /* of a repeat */
    struct shape out_shape;
    struct hash hash; /* of the inputs, for the case's name */
};

struct given_request {
    const struct formula *op;
    const struct dtype *dtype; /* or NULL, to take the arrays' own */
    const char *const *inputs; /* each [NAME=] a file, a number or "none"; ends with NULL */
    const char *axis;          /* of a repeat, or NULL to flatten */
};

/* Checks all that it can before reading any array's data. The case's op differs from the request
 * where a clip lacks a bound. */
bool given_case(struct given_request request, struct given *given, struct test_case *c);
