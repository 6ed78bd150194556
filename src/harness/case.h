/* A case: an op, a dtype, a shape and a layout, with seeded inputs. */
#pragma once

#include <stddef.h>

#include "reference/formula.h"

enum { BUFFER_ALIGNMENT = 64, NOT_IN_PLACE = -1 };

/* clang-format off */
#define DATA_KINDS(X) \
    X(ORDINARY, "ordinary") X(BITS, "bits") X(SPECIAL, "special") X(COUNTING, "counting") \
    X(NANS, "nans") X(ZEROS, "zeros") X(NEGATIVES, "negatives")
/* clang-format on */
#define DATA_ID(id, name) DATA_##id,
enum data_kind { DATA_KINDS(DATA_ID) };
#undef DATA_ID

/* How repeat's counts are drawn. */
struct counts {
    enum { COUNTS_SHARED, COUNTS_RANGE, COUNTS_SPARSE, COUNTS_SKEWED } kind;
    int64_t low, high; /* both are the count, where it is shared */
};

struct given;

struct test_case {
    const struct formula *op;
    const struct dtype *dtype;
    int64_t n;                     /* for repeat, output elements */
    bool every_length;             /* a sweep of all lengths up to n, folded into one hash */
    ptrdiff_t steps[MAX_OPERANDS]; /* in bytes, one for each arg */
    int offsets[MAX_OPERANDS];     /* of each arg's first element from an aligned address */
    int in_place;                  /* the input that is also the output, or NOT_IN_PLACE */
    int64_t outer, chunk;          /* repeat: rows, and bytes copied as one */
    struct counts counts;
    enum data_kind data;
    uint64_t seed;
    const struct given *given; /* the user's own inputs in place of generated ones, or NULL */
};

struct case_list {
    struct test_case *items;
    size_t count;
};

/* Contiguous and aligned, with ordinary data, and scalar bounds and fills. */
struct test_case case_default(const struct formula *op, const struct dtype *dtype, int64_t n);

/* Whether the case is within the kernel contract and kbench's limits; fails with the cause. */
bool case_check(const struct test_case *c);

/* The shortest length of a sweep; n itself for any other case. */
int64_t case_shortest(const struct test_case *c);
