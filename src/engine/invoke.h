/* Calls a function, by the inner-loop signature or by its own C prototype: plainly, for timing, or
 * with checks of all that the calling convention promises. */
#pragma once

#include "arch/frame.h"
#include "judge/finding.h"

enum { MOST_INTEGER_ARGUMENTS = 16 };

/* The arguments of one call, worked out once. */
struct invocation {
    kbench_kernel *loop; /* or NULL for a prototype */
    void *data;
    char *args[MAX_OPERANDS];
    ptrdiff_t dims[MAX_SIZES], steps[MAX_OPERANDS];

    void *function;
    uint64_t integers[MOST_INTEGER_ARGUMENTS];
    double floats[FLOAT_REGISTERS];
    int integer_count, float_count;
    char *result; /* where the return value goes, or NULL */
    const struct dtype *result_dtype;
};

/* The function must be bound. The values of scalars that it takes by value are read here. */
void invocation_prepare(struct invocation *invocation, const struct function *function,
                        const struct op *op, const int64_t *sizes, char *const *args,
                        const ptrdiff_t *steps);

/* Makes the call so many times. */
void invoke(const struct invocation *invocation, int64_t times);

/* Sets `finding` if the function changed a callee-saved register, its caller's stack, the FP
 * control bits, or its dims or steps, and undoes the change. Returns the invalid, divide and
 * overflow flags that it raised. Whatever it was not given holds POISON. */
unsigned invoke_checked(const struct invocation *invocation, struct finding *finding);

/* Calls it once: see frame_call_leaves_vectors_dirty(). */
bool invoke_leaves_vectors_dirty(const struct invocation *invocation);

/* The CPU seconds that a call on a few elements may take before it counts as a hang. */
extern double call_patience;

/* The same for a call on this many elements. */
double call_limit(double elements);
