/* A kernel: one function for one op, and what is asked of it. */
#pragma once

#include "call/contract.h"

struct impl;

struct kernel {
    const struct op *op;
    const struct impl *impl; /* that it belongs to */
    struct function function;
    struct contract contract;
    unsigned implied;    /* the contract's words that nobody wrote, since its prototype says so */
    bool takes_strategy; /* as its `data`: it is one of the built-in kernels */
};

/* The concessions that somebody wrote, to be freed; NULL if there are none. */
static inline char *kernel_concessions(const struct kernel *kernel) {
    return contract_words(&kernel->contract, ~(kernel->implied | PROMISES));
}
