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

/* Stores two words at args[1]: the wrapped sum of the dims[0] counts at args[0], and their OR. It
 * reads backwards, which leaves the first counts cached for the repeat that follows. */
void KERNEL_NAME(VEC_ISA, sum, counts)(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                                       void *data) {
    (void)steps, (void)data;
    const uint64_t *counts = (const uint64_t *)args[0];
    uint64_t sum = 0, bits = 0;
    ptrdiff_t n = dims[0];
    if (n >= 16 * (ptrdiff_t)COUNTS_PER_VECTOR) {
        for (ptrdiff_t skew = (ptrdiff_t)((uintptr_t)(counts + n) % VEC_BYTES / 8); skew > 0;
             skew--)
            n--, sum += counts[n], bits |= counts[n];
    }
    vec_u64 sums = {0}, all_bits = {0};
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
    while (n-- > 0)
        sum += counts[n], bits |= counts[n];
    uint64_t *results = (uint64_t *)args[1];
    results[0] = sum + fold_words(sums, true);
    results[1] = bits | fold_words(all_bits, false);
}
