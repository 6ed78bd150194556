/* What a kernel is excused from. All zero asks for everything, bit for bit. */
#pragma once

#include "harness/case.h"

/* Layouts come first, and within each group the smaller concession before the larger. */
enum relaxation {
    RELAX_NOT_IN_PLACE = 1 << 0,
    RELAX_SCALAR_BOUNDS = 1 << 1,
    RELAX_ARRAY_BOUNDS = 1 << 2,
    RELAX_ITEM_ALIGNED = 1 << 3,
    RELAX_CONTIGUOUS = 1 << 4,
    RELAX_ALIGNED = 1 << 5,
    RELAX_FLAGS = 1 << 6,
    RELAX_NAN_BITS = 1 << 7,
    RELAX_ZERO_SIGN = 1 << 8,
    RELAX_SIGNALLING = 1 << 9,
    RELAX_ORDER = 1 << 10,
    RELAX_ULP = 1 << 11,
    RELAX_LAST = RELAX_ULP,
    RELAX_VALUES = RELAX_NAN_BITS | RELAX_ZERO_SIGN | RELAX_SIGNALLING | RELAX_ORDER | RELAX_ULP
};

struct contract {
    unsigned relaxations;
    unsigned ulps;      /* with RELAX_ULP */
    unsigned alignment; /* in bytes, with RELAX_ALIGNED */
};

/* Adds words such as "contiguous ulp=1", separated by spaces or commas. */
bool contract_parse(const char *words, struct contract *contract);

/* In a fixed order and spelling, to be freed; NULL if nothing is relaxed. */
char *contract_words(struct contract contract);

/* Excuses whatever either does. */
struct contract contract_join(struct contract a, struct contract b);

/* Whether `contract` excuses something that `than` does not. */
bool contract_is_looser(struct contract contract, struct contract than);

/* Where a call's operands lie. Only an address's alignment matters. */
struct layout {
    const struct formula *op;
    const struct dtype *dtype;
    uintptr_t addresses[MAX_OPERANDS];
    const ptrdiff_t *steps;
    bool in_place;
    int64_t chunk; /* of a repeat */
};

/* The part of the contract that rules the layout out: no relaxations if the kernel must take it. */
struct contract contract_against(struct contract contract, const struct layout *layout);
struct contract contract_against_case(struct contract contract, const struct test_case *c);

static inline bool contract_allows_case(struct contract contract, const struct test_case *c) {
    return !contract_against_case(contract, c).relaxations;
}
