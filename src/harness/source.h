/* One --input: a .npy file, a number, or nothing. */
#pragma once

#include "harness/npy.h"
#include "reference/formula.h"

struct source {
    const char *text; /* NULL for "none", and where nothing was given */
    FILE *stream;     /* NULL for a number */
    struct npy_header header;
};

/* Gives each input to the operand that it names, or else the next one, and reads the headers. */
bool sources_open(const struct formula *op, const char *const *inputs, struct source *sources);
void sources_close(struct source *sources);

static inline bool source_is_array(const struct source *source) {
    return source->stream && source->header.shape.rank > 0;
}

/* An array in its own dtype, or a scalar converted to `dtype`. NULL on failure; to be freed. */
char *source_read(const struct source *source, const struct dtype *dtype, bool to_c_order);
