/* Repeat with masked loads and stores, which write each run exactly and need no set-up. It serves
 * short calls, and what the other masked paths leave. */
#pragma once

#include "kernels/repeat/job.h"

#if VEC_MASKS
/* The hardware does not prefetch for masked loads, so a long loop uses them only at the end. */
INLINE vec load_window_before(const char *end, const char *p) {
    return LIKELY(end - p >= VEC_BYTES) ? load_once(p) : load_first_bytes(p, end - p);
}

/* For chunks of less than a vector. */
struct exact_writer {
    vec indices;
    ptrdiff_t chunk, advance; /* the latter is the bytes of whole chunks in a vector */
    const char *source_end;
};

INLINE struct exact_writer exact_writer_for(ptrdiff_t chunk, const char *source_end) {
    struct divisor divisor = divisor_of(chunk);
    return (struct exact_writer){sawtooth(0, divisor), chunk,
                                 VEC_BYTES - modulo(VEC_BYTES, divisor), source_end};
}

/* Returns the run's end. */
INLINE char *write_exact_run(const struct exact_writer *writer, char *out, const char *p,
                             ptrdiff_t count) {
    vec pattern = shuffle_windows(load_first_bytes(p, writer->chunk), writer->indices);
    char *end = out + count * writer->chunk;
    ROLLED
    for (; end - out >= VEC_BYTES; out += writer->advance)
        store(out, pattern);
    store_masked(out, end - out, pattern);
    return end;
}

INLINE char *write_exact_runs(const struct exact_writer *writer, char *out, const char *p,
                              const char *counts, ptrdiff_t n) {
    ROLLED
    for (; n > 0; n--, p += writer->chunk, counts += sizeof(int64_t))
        out = write_exact_run(writer, out, p, UNALIGNED(int64_t, counts));
    return out;
}

/* The same, with no work for a count of zero. */
INLINE char *write_nonempty_runs(const struct exact_writer *writer, char *out, const char *p,
                                 const char *counts, ptrdiff_t n) {
    for (ptrdiff_t first = 0; first < n; first += 64) {
        uint64_t left = nonzero_words(counts + first * sizeof(int64_t), least(n - first, 64));
        for (; left; left &= left - 1) {
            ptrdiff_t i = first + __builtin_ctzll(left);
            out = write_exact_run(writer, out, p + i * writer->chunk,
                                  UNALIGNED(int64_t, counts + i * sizeof(int64_t)));
        }
    }
    return out;
}

/* For a count each. Returns false, and writes nothing, if this path does not suit. */
INLINE bool try_few_runs(char **args, const ptrdiff_t *dims) {
    ptrdiff_t rows = dims[0], n = dims[1], chunk = dims[2];
    /* Many rows soon repay a period, and sparse counts a list. */
    const bool is_sparse = 4 * dims[3] <= n;
    ptrdiff_t few = rows >= 8 ? 16 : is_sparse ? 256 : 64;
    if (rows * n > few || chunk >= VEC_BYTES || rows * dims[3] * chunk > PAGE_BYTES)
        return false;
    const struct exact_writer writer = exact_writer_for(chunk, args[0] + rows * n * chunk);
    const char *p = args[0], *counts = args[1];
    for (char *out = args[2]; rows > 0; rows--, p += n * chunk)
        out = is_sparse ? write_nonempty_runs(&writer, out, p, counts, n)
                        : write_exact_runs(&writer, out, p, counts, n);
    return true;
}
#endif
