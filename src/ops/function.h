/* A function that kbench can call: a kernel, or a reference. */
#pragma once

#include "core/dtypes.h"
#include "kbench.h"

enum { MAX_ARGUMENTS = 20 };

/* One parameter of a C prototype, and what is passed for it. */
struct argument {
    enum {
        PASS_ADDRESS, /* of operand `index` */
        PASS_VALUE,   /* of the scalar operand `index` */
        PASS_SIZE,    /* number `index` */
        PASS_STEP,    /* of operand `index`, in items */
        PASS_BITS     /* always `bits` */
    } passes;
    int index;
    const struct dtype *dtype;
    uint64_t bits;
};

struct prototype {
    struct argument arguments[MAX_ARGUMENTS];
    int count;
    int returns;         /* the operand that the return value is, or -1 */
    int64_t length_unit; /* what it is told for each of n, as for a length in bytes */

    /* 0 where it takes whole arrays. Otherwise kbench supplies the loop, with so many items a call.
     */
    int lanes;
    int vector_bytes; /* of the widest vector that it takes or returns */
};

struct library;

struct function {
    void *address; /* NULL for one in a library, until a worker binds it */
    void *data;
    const struct prototype *prototype; /* NULL for the inner-loop signature */
    struct library *library;
    const char *symbol;

    /* Of the widest registers that it can read, or 0 if that is not known. Junk in wider ones would
     * only slow it, as x86 then carries their upper parts through each SSE instruction. */
    int vector_bytes;
};

/* Whether the loop over the elements is kbench's, and so needs no checking. */
static inline bool function_has_no_loop(const struct function *function) {
    return function->prototype && function->prototype->lanes;
}

static inline bool function_exists(const struct function *function) {
    return function->address || function->symbol;
}
