/* NumPy's .npy files, format versions 1 to 3. */
#pragma once

#include <stdio.h>

#include "call/view.h"

enum { MAX_RANK = 64 };

struct shape {
    int rank;
    int64_t lengths[MAX_RANK];
    bool fortran_order; /* only where that differs from C order */
};

struct npy_header {
    const struct dtype *dtype;
    bool big_endian;
    struct shape shape;
    int64_t elements;
};

/* Whether a file of this dtype says only how large its items are. */
bool npy_is_raw(const struct dtype *dtype);

/* Leaves the stream at the data. A regular file that is too short for it fails here. */
bool npy_read_header(FILE *stream, struct npy_header *header);

/* Reads the elements, little-endian, in the file's order or else in C order. */
bool npy_read_data(FILE *stream, const struct npy_header *header, bool to_c_order, char *data);

/* The stream's error flag tells of a failure. */
void npy_write(FILE *stream, const struct shape *shape, struct view elements);

/* As Python prints it: "(3,)". To be freed. */
char *shape_text(const struct shape *shape);
