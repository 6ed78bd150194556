/* Repeat by a count each, most of which are zero. A first pass lists the others in a block of
 * counts, with no branch, and a second writes their runs. */
#pragma once

#include "kernels/repeat/exact_runs.h"

#if VEC_MASKS
enum { LISTED_AT_ONCE = VEC_BYTES / sizeof(uint16_t), SPARSE_BLOCK = 32 * LISTED_AT_ONCE };

/* Lists the places of the counts that are not zero, and returns how many there are. */
INLINE ptrdiff_t list_nonzero(uint16_t *places, const char *counts, ptrdiff_t n) {
    vec_u16 labels = {EACH_16(LANE_INDEX)};
    ptrdiff_t found = 0, i = 0;
    ROLLED
    for (; i + LISTED_AT_ONCE <= n; i += LISTED_AT_ONCE, labels += LISTED_AT_ONCE)
        found += store_nonzero_labels(places + found, counts + i * sizeof(int64_t), labels);
    if (i < n && n >= LISTED_AT_ONCE) { /* the last counts, of which some are listed already */
        ptrdiff_t first = n - LISTED_AT_ONCE;
        while (found > 0 && places[found - 1] >= first)
            found--;
        labels -= (uint16_t)(i - first);
        return found +
               store_nonzero_labels(places + found, counts + first * sizeof(int64_t), labels);
    }
    ROLLED
    for (; i < n; i++) {
        places[found] = (uint16_t)i;
        found += UNALIGNED(int64_t, counts + i * sizeof(int64_t)) != 0;
    }
    return found;
}

/* Needs chunk < VEC_BYTES. */
static void repeat_sparse_runs(const struct repeat_job *shared) {
    const struct repeat_job job = *shared;
    const struct exact_writer writer = exact_writer_for(job.chunk, job.source + job.source_bytes);
    uint16_t places[SPARSE_BLOCK];
    ptrdiff_t found = 0;
    char *out = job.out;
    for (ptrdiff_t row = 0; row < job.rows; row++) {
        for (ptrdiff_t first = 0; first < job.n; first += SPARSE_BLOCK) {
            const char *counts = job.counts + first * sizeof(int64_t);
            const char *p = job.source + (row * job.n + first) * job.chunk;
            if (row == 0 || job.n > SPARSE_BLOCK) /* or else the list is that of the row before */
                found = list_nonzero(places, counts, least(job.n - first, SPARSE_BLOCK));
            ROLLED
            for (ptrdiff_t k = 0; k < found; k++)
                out = write_exact_run(&writer, out, p + places[k] * job.chunk,
                                      UNALIGNED(int64_t, counts + places[k] * sizeof(int64_t)));
        }
    }
}
#endif
