/* Every op that this command knows: kbench's own, expressions, and any that are added later. */
#pragma once

#include "ops/op.h"

/* The ops of one name. */
struct family {
    const char *name;
    const char *aliases; /* other spellings, separated by spaces */
    unsigned dtypes;     /* a bit for each enum dtype_id */
    const struct op *ops[DTYPE_COUNT];
    size_t index;  /* for family_at() */
    bool built_in; /* it is in kbench.h, and has golden hashes in the binary */
    bool is_math;  /* it has a reference, and only users bring kernels */
    bool declared; /* by a manifest, with a reference of its own */
};

/* Keeps a copy of the description for good, and returns that. Fails if its name and dtype are
 * taken. */
const struct op *op_register(const struct op *description);

/* Makes the name a manifest's. Any ops of kbench's that had it go, but for the `kept` dtypes. */
void family_declare(const char *name, unsigned kept);

/* For an op whose reference shows this only once it has run. */
void op_mark_elementwise(const struct op *op);

/* In the order of their registration, kbench's own first. */
size_t family_count(void);
const struct family *family_at(size_t index);

/* By name or alias, in any letter case. Fails with the nearest name. */
const struct family *family_find(const char *name);

/* Fails with the dtypes that it does have. */
const struct op *family_op(const struct family *family, const struct dtype *dtype);

/* Cuts "sqrt/f32" off the front of a name, in place. */
const struct op *op_take_from_name(char **rest);

/* The op for each of a family's dtypes. */
#define EACH_OP(it, family)                                                                        \
    for (const struct op *const *it##_slot = (family)->ops, *it;                                   \
         it##_slot < (family)->ops + DTYPE_COUNT; it##_slot++)                                     \
        if ((it = *it##_slot))
