/* Checks repeat's arguments and works out the size of its output. */
#include <stdbool.h>

#include "kernels/tables.h"

/* Right even for a caller whose constructor runs before the one below. */
static kbench_kernel *const *table = portable_kernel_table;

__attribute__((constructor)) static void choose_variant(void) {
    table = variant_table(variant_dispatched());
}

/* Sums blindly, and returns whether all counts were so small that the sum can be trusted. */
static bool sum_small_counts(const int64_t *counts, ptrdiff_t n, ptrdiff_t *total) {
    enum { FEW_COUNTS = 16 }; /* fewer do not repay a call */
    uint64_t sum = 0, seen = 0;
    if (n < FEW_COUNTS) {
        for (ptrdiff_t i = 0; i < n; i++)
            sum += (uint64_t)counts[i], seen |= (uint64_t)counts[i];
    } else {
        uint64_t results[2];
        table[SLOT_sum_counts]((char *[]){(char *)counts, (char *)results}, &n, NULL, NULL);
        sum = results[0], seen = results[1];
    }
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
