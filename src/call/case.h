/* A case: a call as selectors and golden files name it, by its size, strides and kind of data. */
#pragma once

#include "call/call.h"

struct test_case {
    const struct op *op;
    int64_t n;                     /* the length; for an op with counts, the output's elements */
    bool every_length;             /* a sweep of all lengths up to n, folded into one hash */
    int64_t sizes[MAX_SIZES];      /* the op's others, from index 1 */
    ptrdiff_t steps[MAX_OPERANDS]; /* in bytes */
    int offsets[MAX_OPERANDS];     /* of each operand's first element from an aligned address */
    int in_place;                  /* the input that is also the output, or NONE */
    struct counts counts;
    enum data_kind data;
    uint64_t seed;
    const struct given *given; /* the user's own inputs in place of generated ones, or NULL */
};

struct case_list {
    struct test_case *items;
    size_t count;
};

/* Contiguous and aligned, with ordinary data, and scalar bounds. */
struct test_case case_default(const struct op *op, int64_t n);

/* Whether a kernel must take the case, and it is within kbench's limits; fails with the cause. */
bool case_check(const struct test_case *c);

/* The call that the case stands for at length `n`, which only a sweep has more than one of. */
struct call case_call(const struct test_case *c, int64_t n);

/* The shortest length of a sweep; n itself for any other case. */
int64_t case_shortest(const struct test_case *c);

#define EACH_LENGTH(n, c)                                                                          \
    for (int64_t n = case_shortest(c); n <= (c)->n; n += (c)->op->sizes[SIZE_LENGTH].multiple)

/* The bytes that the case's buffers span, in floating point, which cannot overflow. */
double case_footprint(const struct test_case *c);

/* Fails if those would not fit in memory. */
bool case_fits(const struct test_case *c);
