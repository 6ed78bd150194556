/* The expressions that have golden hashes. A kernel and its reference share the parser, so only
 * these hashes, which the oracle recomputes with NumPy, would show a fault in it. */
#pragma once

#include "ops/registry.h"

/* Registers the one with this number, from 0. NULL past the last. */
const struct family *register_golden_expression(size_t number);
