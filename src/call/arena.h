/* Memory for one operand, with guard pages at both ends. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GUARD_BYTES = 1 << 20 };

struct region {
    char *start;
    size_t size;
    ptrdiff_t to_read_only; /* added to an address, gives the same byte, unwritable */
};

/* Starts zeroed. The small region is mapped twice, once read-only, so that the millions of small
 * calls make no system call. The large one is on huge pages, and is locked when asked. */
struct arena {
    struct region small, large;
    bool locked;
};

/* A writable region of at least `bytes`, or NULL and a failure. */
const struct region *arena_open(struct arena *arena, size_t bytes);

/* The same, but always the large region. */
const struct region *arena_open_large(struct arena *arena, size_t bytes);

/* Makes `to_read_only` of the region that was just opened true. */
void arena_lock(struct arena *arena, const struct region *region);

void arena_release_large(struct arena *arena);
void arena_release(struct arena *arena);

/* The start of 2^42 bytes of addresses that nothing else uses, for operands too wide to map. */
char *remote_address(int operand);

/* Maps exactly there, or fails. */
bool map_remote(char *at, size_t bytes, int protection);

/* Aligned, with no guard, and on huge pages when large; NULL and a failure if there is no room.
 * Released with free(). */
void *allocate_array(size_t bytes);

/* Maps the pages that hold these remote bytes, if they are not mapped already, and keeps them. */
bool touch_remote(char *at, size_t bytes);

/* Before a call is set out: unmaps those pages if they leave too little room for its own. */
void trim_remote(void);
