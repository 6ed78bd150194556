#include "core/memory.h"

#include "core/error.h"

void *allocate(size_t count, size_t size) {
    void *items = calloc(count ? count : 1, size ? size : 1);
    if (!items)
        die_refused("memory");
    return items;
}

void *grow(void *items, size_t count, size_t size) {
    if (count & (count - 1))
        return items;
    items = reallocarray(items, count ? 2 * count : 1, size);
    if (!items)
        die_refused("memory");
    return items;
}

void *keep_for_good(void *allocation) {
    static void **volatile kept;
    static size_t count;
    APPEND(kept, count, allocation);
    return allocation;
}
