/* A library has one repeat kernel, so $FAULT chooses among these. With none, it is right. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "kbench.h"

static const char *fault = "";

__attribute__((constructor)) static void choose_fault(void) {
    if (getenv("FAULT"))
        fault = getenv("FAULT");
}

static bool is(char letter) {
    return fault[0] == letter;
}

struct row {
    const char *source, *counts;
    ptrdiff_t n, chunk, count_step, number;
};

static int64_t count_at(struct row row, ptrdiff_t i) {
    int64_t count;
    memcpy(&count, row.counts + i * row.count_step, sizeof count);
    return count;
}

static int64_t copies_written(struct row row, int64_t count) {
    if (is('o') && count == 49 && row.chunk == 2 && !row.count_step) /* one count */
        return count - 1;
    if (is('v') && row.chunk == 2 && row.count_step) /* vectors, counted in 16 bits */
        return (uint16_t)(count / 32) * 32 + count % 32;
    return is('w') ? (uint16_t)count : count; /* wide counts */
}

static char *repeat_row(struct row row, char *out) {
    for (ptrdiff_t i = 0; i < row.n; i++) {
        const char *chunk = row.source + i * row.chunk;
        int64_t count = count_at(row, i), written = copies_written(row, count);
        if (is('z') && row.count_step && count == 0 && row.chunk == 4) /* zeros */
            memcpy(out, chunk, 4);
        if (is('r') && row.number == 2 && row.count_step && i > 0) /* rows */
            chunk -= row.chunk;
        if (is('p') && row.chunk == 3 && i == row.n - 1) /* past the source */
            (void)*(const volatile char *)(chunk + 3);
        size_t bytes = is('c') && row.chunk == 41 ? 40 : (size_t)row.chunk; /* chunk */
        for (int64_t j = 0; j < written; j++)
            memcpy(out + j * row.chunk, chunk, bytes);
        if (is('f') && row.chunk == 4 && count && (chunk[3] & 0x7f) == 0x7f && chunk[2] & 0x80 &&
            chunk[0]) /* floats: a move that quietens NaNs */
            out[2] |= 0x40;
        out += count * row.chunk;
    }
    return out;
}

void kbench_repeat(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)data;
    struct row row = {args[0], args[1], dims[1], dims[2], steps[1], 0};
    for (char *out = args[2]; row.number < dims[0]; row.number++, row.source += row.n * row.chunk)
        out = repeat_row(row, out);
}
