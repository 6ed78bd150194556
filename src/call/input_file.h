/* One --input: a .npy file, a number, or nothing. */
#pragma once

#include "call/arena.h"
#include "call/npy.h"
#include "ops/op.h"

struct input_file {
    const char *text; /* NULL for "none", and where nothing was given */
    FILE *stream;     /* NULL for a number */
    struct npy_header header;
};

/* Gives each input to the operand that it names, or else the next one, and reads the headers. */
bool input_files_open(const struct op *op, const char *const *inputs, struct input_file *files);
void input_files_close(struct input_file *files);

static inline bool input_is_array(const struct input_file *file) {
    return file->stream && file->header.shape.rank > 0;
}

/* A file's elements in its own dtype, or a number as `dtype`, at the start of the arena's large
 * region. NULL on failure. */
char *input_read(const struct input_file *file, const struct dtype *dtype, bool to_c_order,
                 struct arena *arena);
