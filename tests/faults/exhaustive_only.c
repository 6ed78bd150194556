/* Faults that only --exhaustive can find. The values come early, to keep the test short. */
#include "kit.h"

UNARY(negative, f32) {
    RIGHT_EXCEPT(get(c, 0, i) == 0x01a2b3c4, 0);
}

BINARY(add, f16) {
    RIGHT_EXCEPT(get(c, 0, i) == 0x5a5b && get(c, 1, i) == 0x0123, 0);
}

/* The length is whole, but the tail's offset keeps 32 bits. */
UNARY(abs, u8) {
    ptrdiff_t body = c.n / 64 * 64;
    memcpy(c.args[1], c.args[0], (size_t)body);
    memcpy(c.args[1] + body, c.args[0] + (uint32_t)body, (size_t)(c.n - body));
}

typedef uint8_t bytes __attribute__((vector_size(16), aligned(1), may_alias));

/* The same in a reduction, whose tail is the last 2,048 elements or so. */
REDUCTION(max, u8) {
    const bytes *x = (const bytes *)c.args[0];
    ptrdiff_t body = c.n < 2048 ? 0 : (c.n - 2048) / 16 * 16;
    bytes most = {0};
    for (ptrdiff_t i = 0; i < body / 16; i++)
        most ^= (most ^ x[i]) & (bytes)(x[i] > most);
    bits start = extreme(c.t, (struct run){(char *)&most, 1, 16}, true);
    bits end = extreme(c.t, (struct run){at(c, 0, (uint32_t)body), 1, c.n - body}, true);
    put(c, 0, rule_maximum(c.t, start, end));
}

/* Right, on contiguous arrays. */
UNARY(negative, u8) {
    const bytes *x = (const bytes *)c.args[0];
    bytes *out = (bytes *)c.args[1];
    for (ptrdiff_t i = 0; i < c.n / 16; i++)
        out[i] = -x[i];
    right(c, c.n / 16 * 16, c.n);
}
