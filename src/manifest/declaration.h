/* A C prototype as a manifest writes it. */
#pragma once

#include "manifest/c_type.h"
#include "ops/op.h"

/* A `struct dimension`, with its sizes still as names. */
struct written_dimension {
    struct excerpt size, other;
    int64_t times, over, plus, other_times;
};

struct c_parameter {
    const char *at;
    struct excerpt name; /* may be absent */
    struct c_type type;
    enum role role;
    int rank; /* 0 where it is passed by value */
    struct written_dimension shape[MAX_DIMENSIONS];
    struct excerpt step;  /* the parameter that holds it */
    struct excerpt value; /* that it is fixed at */
};

struct declaration {
    struct excerpt symbol; /* a name, or a pattern */
    struct c_type returns;
    struct c_parameter parameters[MAX_ARGUMENTS];
    int count;
};

/* Reads up to the end of the prototype's last line. */
bool declaration_parse(struct scanner *scanner, struct declaration *declaration);
