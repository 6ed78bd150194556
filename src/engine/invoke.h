/* Calls a function, by the inner-loop signature or by its own C prototype: plainly, for timing, or
 * with checks of all that the calling convention promises. */
#pragma once

#include "arch/frame.h"
#include "judge/finding.h"

enum { MOST_INTEGER_ARGUMENTS = 16 };

struct registers {
    uint64_t integers[MOST_INTEGER_ARGUMENTS];
    double floats[FLOAT_REGISTERS];
};

/* How one register gets its contents from an operand's item. */
struct passage {
    size_t place; /* in a struct registers */
    int bytes;    /* 0 for the item's address */
    uint64_t sign, kept, junk;
    int operand, offset;
};

/* The arguments of one call, worked out once. */
struct invocation {
    kbench_kernel *loop; /* NULL for a prototype that takes whole arrays */
    void *data;
    char *args[MAX_OPERANDS];
    ptrdiff_t dims[MAX_SIZES], steps[MAX_OPERANDS];
    int vector_bytes; /* the function's */

    void *function;
    const struct prototype *prototype; /* or NULL, and then all below is unset */
    struct registers registers;
    int operand_count, integer_count, float_count;
    const struct dtype *result_dtype; /* of the return value, or NULL */
    struct passage
        passages[MOST_INTEGER_ARGUMENTS + FLOAT_REGISTERS]; /* that change for each item */
    int passage_count;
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
