/* Loops around a function that takes and returns floats or vectors by value. */
#pragma once

#include <stddef.h>
#include <string.h>

enum { MOST_VECTOR_ARGUMENTS = 3, WIDEST_VECTOR_BYTES = 64 };

/* Calls it `count` times, on packed values. It may take fewer than all three. */
typedef void value_loop(void *function, char *const inputs[MOST_VECTOR_ARGUMENTS], char *output,
                        ptrdiff_t count);

/* For values of 4, 8 or 16 bytes, and wider ones up to widest_vector_bytes(). */
value_loop *value_loop_for(int bytes);

/* The calling conventions put every type of one size in the same registers. */
#define VALUE_LOOP(name, type, attributes)                                                         \
    attributes static void name(void *function, char *const inputs[MOST_VECTOR_ARGUMENTS],         \
                                char *output, ptrdiff_t count) {                                   \
        const char *first = inputs[0], *second = inputs[1], *third = inputs[2];                    \
        for (size_t at = 0; at < (size_t)count * sizeof(type); at += sizeof(type)) {               \
            type a, b, c;                                                                          \
            memcpy(&a, first + at, sizeof a);                                                      \
            memcpy(&b, second + at, sizeof b);                                                     \
            memcpy(&c, third + at, sizeof c);                                                      \
            a = ((type(*)(type, type, type))function)(a, b, c);                                    \
            memcpy(output + at, &a, sizeof a);                                                     \
        }                                                                                          \
    }
