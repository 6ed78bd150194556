/* The floating-point control bits and exception flags, read straight from their registers:
 * <fenv.h> hides the flush-to-zero bits, and is too slow to wrap millions of calls.
 *
 * Each architecture defines fp_state(), and fp_reset(), which sets the control bits
 * and clears the flags. */
#pragma once

#include <stdint.h>

struct fp_state {
    uint64_t control;
    unsigned flags; /* invalid, divide and overflow */
};

#if defined(__x86_64__)
#include "arch/x86_64/fp_state.h"
#elif defined(__aarch64__)
#include "arch/aarch64/fp_state.h"
#else
#error "kbench checks kernels on x86-64 and AArch64"
#endif
