/* C's names for numbers and vectors, as dtypes. */
#pragma once

#include "core/dtypes.h"
#include "manifest/scanner.h"

struct c_type {
    const struct dtype *dtype; /* NULL for void */
    int lanes;                 /* 1 unless it is a vector */
};

/* From the words of a type, such as "unsigned" and "long", without qualifiers. */
bool c_type_find(const struct document *source, const struct excerpt *words, int count,
                 struct c_type *type);

/* Whether it is one of C's own words for a type, and so cannot be a parameter's name. */
bool is_type_keyword(struct excerpt word);

/* A keyword, or a whole type in one word. */
bool is_type_name(struct excerpt word);
