/* Repeat by one count, with next to no set-up. One shuffle makes as many whole runs as a vector
 * holds, or tiles a longer run. The stores are unaligned, and each overwrites the last's excess. */
#pragma once

#include "kernels/repeat/exact_runs.h"

#if VEC_MASKS
/* Repeats n chunks, each of less than a vector, into runs of `run` bytes. */
INLINE void repeat_equal_runs(char *out, const char *p, ptrdiff_t n, ptrdiff_t chunk,
                              ptrdiff_t run) {
    const char *out_end = out + n * run;
    struct exact_writer writer = exact_writer_for(chunk, p + n * chunk);
    ptrdiff_t runs = 1; /* for each shuffle */
    if (2 * run <= VEC_BYTES) {
        runs = quotient(VEC_BYTES, divisor_of(run));
        writer.indices += staircase(0, divisor_of(run), chunk);
    }
    const ptrdiff_t out_step = runs * run, source_step = runs * chunk;
    const char *last_out = out_end - out_step - VEC_BYTES;
    for (; out <= last_out; out += out_step, p += source_step) {
        vec pattern = shuffle_windows(load_window_before(writer.source_end, p), writer.indices);
        store(out, pattern);
        ROLLED
        for (ptrdiff_t at = writer.advance; UNLIKELY(at < run); at += writer.advance)
            store(out + at, pattern);
    }
    for (; out < out_end; out += out_step, p += source_step) {
        vec pattern = shuffle_windows(
            load_first_bytes(p, least(writer.source_end - p, source_step)), writer.indices);
        char *at = out, *end = out + least(out_step, out_end - out);
        ROLLED
        for (; end - at >= VEC_BYTES; at += writer.advance)
            store(at, pattern);
        store_masked(at, end - at, pattern);
    }
}

/* Returns false, and writes nothing, if this path does not suit. */
INLINE bool try_few_equal_runs(char **args, const ptrdiff_t *dims) {
    ptrdiff_t n = dims[0] * dims[1], chunk = dims[2], run = UNALIGNED(int64_t, args[1]) * chunk;
    /* With more stores than these, aligned ones repay their set-up. */
    bool is_few = 2 * run <= VEC_BYTES ? n * run <= 96 * (ptrdiff_t)VEC_BYTES
                                       : n <= 64 && n * run <= PAGE_BYTES;
    if (chunk >= VEC_BYTES || !is_few)
        return false;
    repeat_equal_runs(args[2], args[0], n, chunk, run);
    return true;
}
#endif
