/* What the fuzz targets share. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert(), it holds in optimised builds too. */
#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: expected %s; the last failure was: %s\n", __FILE__, __LINE__,  \
                    #condition, last_failure());                                                   \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* The input and a NUL, to be freed. */
static inline char *input_text(const uint8_t *data, size_t size) {
    return memcpy(allocate(size + 1, 1), data, size);
}

/* A stream that discards what is written. */
static inline FILE *nowhere(void) {
    static FILE *stream;
    if (!stream)
        stream = fopen("/dev/null", "w");
    EXPECT(stream);
    return stream;
}
