/* Calls a kernel and checks all that the calling convention promises. */
#pragma once

#include "harness/impl.h"
#include "harness/verify/finding.h"

/* The CPU seconds that a call on a few elements may take before it counts as a hang. */
extern double call_patience;

/* The same for a call on this many elements. */
double call_limit(double elements);

/* Sets `finding` if the kernel changed a callee-saved register, its caller's stack, the FP control
 * bits, or its dims or steps, and undoes the change. Returns the invalid, divide and overflow
 * flags that it raised. Unused stack and vector registers hold signalling NaNs, so that a kernel
 * that computes on what it never set fails every time. */
unsigned checked_call(struct kernel kernel, char *const args[MAX_OPERANDS], const ptrdiff_t dims[4],
                      const ptrdiff_t steps[MAX_OPERANDS], struct finding *finding);
