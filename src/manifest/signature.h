/* What a prototype means: the operands and sizes that it shows, and how to pass them. */
#pragma once

#include "call/contract.h"
#include "manifest/declaration.h"

struct signature {
    struct excerpt symbol;
    struct op op; /* with a dtype, operands and sizes, and nothing else */
    struct prototype prototype;
    struct contract implied;
    const char *places[MAX_OPERANDS]; /* where each operand is declared */
    char names[MAX_OPERANDS + MAX_SIZES][LONGEST_OPERAND_NAME + 1]; /* of operands, then sizes */
};

/* Reads a prototype. It is released with free(), and NULL on failure. */
struct signature *signature_parse(struct scanner *scanner);
