#include "core/hash.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "core/error.h"

/* The same hash with the CPU's widest vectors. Only some builds of the library have it. */
extern __typeof__(XXH3_128bits_update) XXH3_128bits_update_dispatch __attribute__((weak));

static struct hash to_hex(XXH128_hash_t value) {
    struct hash hash;
    snprintf(hash.hex, sizeof hash.hex, "%016" PRIx64 "%016" PRIx64, value.high64, value.low64);
    return hash;
}

struct hash hash_bytes(const void *bytes, size_t length) {
    return to_hex(XXH3_128bits(bytes, length));
}

struct hasher *hasher_start(void) {
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        die("out of memory");
    XXH3_128bits_reset(state);
    return (struct hasher *)state;
}

void hasher_add(struct hasher *hasher, const void *bytes, size_t length) {
    (XXH3_128bits_update_dispatch ?: XXH3_128bits_update)((XXH3_state_t *)hasher, bytes, length);
}

struct hash hasher_finish(struct hasher *hasher) {
    struct hash hash = to_hex(XXH3_128bits_digest((XXH3_state_t *)hasher));
    XXH3_freeState((XXH3_state_t *)hasher);
    return hash;
}

bool hash_parse(const char *text, struct hash *hash) {
    if (strspn(text, "0123456789abcdefABCDEF") != HASH_DIGITS || text[HASH_DIGITS])
        return FAIL("'%.80s' is not %d hex digits", text, HASH_DIGITS);
    for (int i = 0; i <= HASH_DIGITS; i++)
        hash->hex[i] = (char)tolower((unsigned char)text[i]);
    return true;
}
