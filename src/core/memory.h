/* Small allocations, which end the program if they fail, and growing arrays. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/* Makes room for one more item after `count`, doubling at each power of two. */
void *grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Gives it back. It lasts until the program ends, and a leak checker is not to report it. */
void *keep_for_good(void *allocation) __attribute__((returns_nonnull));

/* Appends to an array that starts as NULL and 0, and is released with free(). */
#define APPEND(items, count, ...)                                                                  \
    do {                                                                                           \
        (items) = grow((items), (size_t)(count), sizeof(__typeof__(*(items))));                    \
        (items)[count] = (__VA_ARGS__);                                                            \
        (count)++;                                                                                 \
    } while (0)

static inline void free_pointer(void *pointer) {
    free(*(void **)pointer);
}

/* Frees a local pointer when it leaves scope. */
#define AUTO_FREE __attribute__((cleanup(free_pointer)))
