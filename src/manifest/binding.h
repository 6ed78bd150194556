/* A signature as a way to call an op, whose operands it has in the same order. */
#pragma once

#include "manifest/signature.h"

struct binding {
    struct prototype prototype;
    struct contract implied;
    int operands[MAX_OPERANDS]; /* the op's, for each of the signature's */
};

/* Fails, with a caret, where the two differ. `whose` names the op's side in that message. */
bool signature_bind(const struct document *source, const struct signature *signature,
                    const struct op *op, const char *whose, struct binding *binding);
