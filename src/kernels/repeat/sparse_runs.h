/* Repeat by a count each, most of which are zero. A first pass lists the others in a block of
 * counts, with no branch, and a second writes their runs. */
#pragma once

#include "kernels/repeat/exact_runs.h"

#if VEC_MASKS
enum { LISTED_AT_ONCE = VEC_BYTES / sizeof(uint16_t), SPARSE_BLOCK = 32 * LISTED_AT_ONCE };

/* Lists the places of the counts that are not zero, and returns how many there are. The first and
 * the last load overlap the others, which are aligned. */
INLINE ptrdiff_t list_nonzero(uint16_t *places, const char *counts, ptrdiff_t n) {
    const vec_u16 lanes = {EACH_16(LANE_INDEX)};
    ptrdiff_t found = 0, last = n - LISTED_AT_ONCE;
    if (last < 0) {
        ROLLED
        for (ptrdiff_t i = 0; i < n; i++) {
            places[found] = (uint16_t)i;
            found += UNALIGNED(int64_t, counts + i * sizeof(int64_t)) != 0;
        }
        return found;
    }
    size_t skew = (uintptr_t)counts % VEC_BYTES / sizeof(int64_t);
    ptrdiff_t i = LISTED_AT_ONCE - (ptrdiff_t)skew;
    found = store_nonzero_labels(places, counts, lanes, UINT32_MAX >> skew);
    ROLLED
    for (vec_u16 labels = lanes + (uint16_t)i; i < last;
         i += LISTED_AT_ONCE, labels += LISTED_AT_ONCE)
        found +=
            store_nonzero_labels(places + found, counts + i * sizeof(int64_t), labels, UINT32_MAX);
    return found + store_nonzero_labels(places + found, counts + last * sizeof(int64_t),
                                        lanes + (uint16_t)last,
                                        (uint32_t)(UINT64_MAX << (i - last)));
}

/* If `blindly`, a short run is one store of half a vector, and the next overwrites the excess. */
INLINE void write_listed_runs(const struct repeat_job *shared, bool blindly) {
    enum { WINDOW = 16, REACH = VEC_BYTES / 2 };
    const struct repeat_job job = *shared;
    const struct exact_writer writer = exact_writer_for(job.chunk, job.source + job.source_bytes);
    const char *last_source = writer.source_end - WINDOW,
               *last_out = job.out + job.out_bytes - REACH;
    uint16_t places[SPARSE_BLOCK + LISTED_AT_ONCE];
    ptrdiff_t found = 0;
    char *out = job.out;
    for (ptrdiff_t row = 0; row < job.rows; row++) {
        for (ptrdiff_t first = 0; first < job.n; first += SPARSE_BLOCK) {
            const char *counts = job.counts + first * sizeof(int64_t);
            const char *block = job.source + (row * job.n + first) * job.chunk;
            if (row == 0 || job.n > SPARSE_BLOCK) /* or else the list is that of the row before */
                found = list_nonzero(places, counts, least(job.n - first, SPARSE_BLOCK));
            ROLLED
            for (ptrdiff_t k = 0; k < found; k++) {
                const char *p = block + places[k] * job.chunk;
                ptrdiff_t count = UNALIGNED(int64_t, counts + places[k] * sizeof(int64_t));
                if (blindly &&
                    LIKELY(count * job.chunk <= REACH && p <= last_source && out <= last_out)) {
                    store_low_half(out, shuffle_windows(load_repeated(p, WINDOW), writer.indices));
                    out += count * job.chunk;
                } else {
                    out = write_exact_run(&writer, out, p, count);
                }
            }
        }
    }
}

/* Needs chunk < VEC_BYTES. */
static void repeat_sparse_runs(const struct repeat_job *job) {
    if (job->chunk <= 8)
        write_listed_runs(job, true);
    else
        write_listed_runs(job, false);
}
#endif
