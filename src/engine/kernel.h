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
    const char *known_failures; /* globs of checks, with commas between them; or NULL */
};

/* A prototype implies that its arrays do not overlap, until somebody promises otherwise. */
static inline void kernel_add_words(struct kernel *kernel, const struct contract *words) {
    kernel->implied &= ~words->words;
    kernel->contract = contract_join(kernel->contract, words);
    if (kernel->implied & WORD_NOT_IN_PLACE && kernel->contract.words & WORD_IN_PLACE)
        kernel->contract.words &= ~WORD_NOT_IN_PLACE;
}

/* The concessions that somebody wrote, to be freed; NULL if there are none. */
static inline char *kernel_concessions(const struct kernel *kernel) {
    return contract_words(&kernel->contract, ~(kernel->implied | PROMISES));
}
