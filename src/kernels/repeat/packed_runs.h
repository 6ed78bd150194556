/* Repeat by a count each, when runs are a few bytes. Each of several chunks is tiled across its own
 * slot of a vector, and one compress then drops the copies that the counts do not ask for. */
#pragma once

#include "kernels/repeat/exact_runs.h"

#if VEC_MASKS
enum { MAX_SLOT_BYTES = 16 };

INLINE void pack_runs(const struct repeat_job *shared, ptrdiff_t slot) {
    const struct repeat_job job = *shared;
    const struct exact_writer writer = exact_writer_for(job.chunk, job.source + job.source_bytes);
    const ptrdiff_t slots = VEC_BYTES / slot;
    const vec lanes = {EACH_8(LANE_INDEX)};
    const vec slot_of = lanes / (uint8_t)slot, in_slot = lanes % (uint8_t)slot;
    const vec sources = slot_of * (uint8_t)job.chunk + shuffle_windows(writer.indices, in_slot);
    const vec ranks = shuffle_windows(staircase(0, divisor_of(job.chunk), 1), in_slot);
    /* Only the words that have a slot can hold too large a count. */
    const vec_u64 most = (vec_u64)((vec_u64){EACH_64(LANE_INDEX)} >= (uint64_t)slots) |
                         (uint64_t)quotient(slot, divisor_of(job.chunk));
    const char *p = job.source, *last_out = job.out + job.out_bytes - VEC_BYTES;
    char *out = job.out;
    for (ptrdiff_t row = 0; row < job.rows; row++) {
        const char *count = job.counts, *counts_end = count + job.n * (ptrdiff_t)sizeof(int64_t);
        const char *last_count = counts_end - VEC_BYTES;
        for (; count <= last_count && out <= last_out;
             count += slots * sizeof(int64_t), p += slots * job.chunk) {
            vec counts = load_once(count);
            if (UNLIKELY(any_above((vec_u64)counts, most))) {
                out = write_exact_runs(&writer, out, p, count, slots);
                continue;
            }
            out += store_ranked(out,
                                shuffle_windows(load_window_before(writer.source_end, p), sources),
                                ranks, shuffle_windows(counts, slot_of * (uint8_t)sizeof(int64_t)));
        }
        ptrdiff_t left = (counts_end - count) / (ptrdiff_t)sizeof(int64_t);
        out = write_exact_runs(&writer, out, p, count, left);
        p += left * job.chunk;
    }
}

/* Needs chunk <= longest <= MAX_SLOT_BYTES. */
static void repeat_packed_runs(const struct repeat_job *job, ptrdiff_t longest) {
    if (longest <= MAX_SLOT_BYTES / 2)
        pack_runs(job, MAX_SLOT_BYTES / 2);
    else
        pack_runs(job, MAX_SLOT_BYTES);
}
#endif
