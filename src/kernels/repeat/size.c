/* Checks repeat's arguments and works out the size of its output. */
#include <stdbool.h>

#include "kbench.h"

typedef uint64_t two_counts __attribute__((vector_size(16), aligned(1), may_alias));

/* Sums blindly, and returns whether all counts were so small that the sum can be trusted. */
static bool sum_small_counts(const int64_t *counts, ptrdiff_t n, ptrdiff_t *total) {
    two_counts sums = {0}, bits = {0};
    ptrdiff_t i = 0;
    for (; i + 8 <= n; i += 8) {
        const two_counts *pairs = (const two_counts *)(counts + i);
        sums += (pairs[0] + pairs[1]) + (pairs[2] + pairs[3]);
        bits |= (pairs[0] | pairs[1]) | (pairs[2] | pairs[3]);
    }
    uint64_t sum = sums[0] + sums[1], seen = bits[0] | bits[1];
    for (; i < n; i++)
        sum += (uint64_t)counts[i], seen |= (uint64_t)counts[i];
    *total = (ptrdiff_t)sum;
    ptrdiff_t bound = 0;
    return !__builtin_mul_overflow(seen, n, &bound);
}

static enum kbench_status sum_counts(const int64_t *counts, ptrdiff_t n, ptrdiff_t *total) {
    if (sum_small_counts(counts, n, total))
        return KBENCH_OK;
    bool overflowed = false;
    *total = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        if (counts[i] < 0)
            return KBENCH_NEGATIVE_COUNT;
        overflowed |= __builtin_add_overflow(*total, counts[i], total);
    }
    return overflowed ? KBENCH_OVERFLOW : KBENCH_OK;
}

enum kbench_status kbench_repeat_size(ptrdiff_t outer, ptrdiff_t n, ptrdiff_t chunk_bytes,
                                      const int64_t *counts, ptrdiff_t count_length,
                                      ptrdiff_t *total, ptrdiff_t *out_bytes) {
    if (outer < 0 || n < 0 || chunk_bytes < 0)
        return KBENCH_NEGATIVE_SIZE;
    if (count_length != 1 && count_length != n)
        return KBENCH_WRONG_NUMBER_OF_COUNTS;
    ptrdiff_t sum = 0, bytes = 0;
    enum kbench_status status = sum_counts(counts, count_length, &sum);
    if (status != KBENCH_OK)
        return status;
    if (count_length == 1 && __builtin_mul_overflow(sum, n, &sum))
        return KBENCH_OVERFLOW;
    if (outer > 0 && (__builtin_mul_overflow(sum, chunk_bytes, &bytes) ||
                      __builtin_mul_overflow(bytes, outer, &bytes)))
        return KBENCH_OVERFLOW;
    *total = sum;
    *out_bytes = bytes;
    return KBENCH_OK;
}
