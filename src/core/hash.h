/* Canonical XXH3-128, as `xxhsum -H2` prints it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { HASH_DIGITS = 32 };

/* Lower-case hex, or empty for no hash. */
struct hash {
    char hex[HASH_DIGITS + 1];
};

struct hash hash_bytes(const void *bytes, size_t length);

struct hasher;
struct hasher *hasher_start(void);
void hasher_add(struct hasher *hasher, const void *bytes, size_t length);
struct hash hasher_finish(struct hasher *hasher); /* also frees it */

/* Reads exactly 32 hex digits in either letter case. */
bool hash_parse(const char *text, struct hash *hash);

static inline bool hashes_equal(struct hash a, struct hash b) {
    return strcmp(a.hex, b.hex) == 0;
}
