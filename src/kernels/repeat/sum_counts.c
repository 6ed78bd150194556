/* The pass over repeat's counts that size.c makes. Compiled once for each ISA. */
#include "kernels/names.h"
#include "kernels/vec/vec.h"

enum { COUNTS_PER_VECTOR = VEC_BYTES / sizeof(int64_t) };

INLINE uint64_t fold_words(vec_u64 words, bool adds) {
    UNROLLED
    for (int distance = VEC_BYTES / 2; distance >= 8; distance /= 2) {
        vec_u64 others = (vec_u64)swap_neighbours((vec)words, distance);
        words = adds ? words + others : words | others;
    }
    return words[0];
}

/* The counts at p in lanes [from, to), and zeros in the others. */
INLINE vec_u64 load_counts(const uint64_t *p, ptrdiff_t from, ptrdiff_t to) {
    static const int64_t ramp[2 * COUNTS_PER_VECTOR] = {[0 ... COUNTS_PER_VECTOR - 1] = -1};
    const int64_t *middle = ramp + COUNTS_PER_VECTOR;
    return (vec_u64)(load((const char *)p) & load((const char *)(middle - to)) &
                     ~load((const char *)(middle - from)));
}

/* Stores two words at args[1]: the wrapped sum of the dims[0] counts at args[0], which fill a
 * vector at least, and their OR. It reads backwards, which leaves the first counts cached for the
 * repeat that follows. The first and the last vector overlap the others, which are aligned. */
void KERNEL_NAME(VEC_ISA, sum, counts)(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                                       void *data) {
    (void)steps, (void)data;
    const uint64_t *counts = (const uint64_t *)args[0];
    ptrdiff_t n = dims[0], skew = (ptrdiff_t)((uintptr_t)(counts + n) % VEC_BYTES / sizeof *counts);
    vec_u64 sums =
        load_counts(counts + n - COUNTS_PER_VECTOR, COUNTS_PER_VECTOR - skew, COUNTS_PER_VECTOR);
    vec_u64 all_bits = sums;
    n -= skew;
    for (; n >= 4 * (ptrdiff_t)COUNTS_PER_VECTOR; n -= 4 * (ptrdiff_t)COUNTS_PER_VECTOR) {
        vec_u64 v[4];
        UNROLLED
        for (ptrdiff_t k = 0; k < 4; k++)
            v[k] = (vec_u64)load_once((const char *)(counts + n) - (k + 1) * VEC_BYTES);
        sums += (v[0] + v[1]) + (v[2] + v[3]);
        all_bits |= (v[0] | v[1]) | (v[2] | v[3]);
    }
    for (; n >= COUNTS_PER_VECTOR; n -= COUNTS_PER_VECTOR) {
        vec_u64 v = (vec_u64)load_once((const char *)(counts + n) - VEC_BYTES);
        sums += v, all_bits |= v;
    }
    vec_u64 first = load_counts(counts, 0, n);
    uint64_t *results = (uint64_t *)args[1];
    results[0] = fold_words(sums + first, true);
    results[1] = fold_words(all_bits | first, false);
}
