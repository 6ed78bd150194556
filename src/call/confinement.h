/* Which values of an input a contract admits, and how to keep generated ones to those. */
#pragma once

#include "call/contract.h"

/* Replaces the operand's values that the contract rules out, each by one that depends only on its
 * bits. Gives whether there were any. */
bool contract_confine(const struct contract *contract, const struct operand *operand,
                      struct view values);

/* Whether it rules any of them out. */
bool contract_rules_out_values(const struct contract *contract, const struct operand *operand,
                               struct view values);
