/* Which calls a contract admits, and how to make a call one of those. */
#pragma once

#include "call/contract.h"

/* The words that rule the call out; 0 if the kernel must take it. A call that needs a promise
 * which was not made gives that promise's word. */
unsigned contract_objections(const struct contract *contract, const struct call *call,
                             const struct layout *layout);
unsigned contract_objections_to_case(const struct contract *contract, const struct test_case *c);

/* The values of one size that the op and the contract both allow. */
struct size_rule {
    int64_t least, most, multiple;
};
struct size_rule contract_size_rule(const struct contract *contract, const struct op *op, int size);

/* The nearest value of that size, upwards if possible, that the op and the contract allow. */
int64_t contract_fit_size(const struct contract *contract, const struct op *op, int size,
                          int64_t value);

/* Changes the sizes and the kind of bounds as little as the contract needs. */
void contract_fit_case(const struct contract *contract, struct test_case *c);

/* The same for a call, whose inputs' guard pages move as far off as the kernel may read. */
void contract_fit_call(const struct contract *contract, struct call *call);

/* Fails if a range names no input of the op. */
bool contract_suits_op(const struct contract *contract, const struct op *op);
