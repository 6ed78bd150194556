#include <immintrin.h>

#include "mine.h"

__attribute__((target("avx2"))) void my_sqrt(const float *in, float *out, size_t n) {
    size_t i = 0;
    for (; i + 8 <= n; i += 8)
        _mm256_storeu_ps(out + i, _mm256_sqrt_ps(_mm256_loadu_ps(in + i)));
    __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    __m256i tail = _mm256_cmpgt_epi32(_mm256_set1_epi32((int)(n - i)), lanes);
    _mm256_maskstore_ps(out + i, tail, _mm256_sqrt_ps(_mm256_maskload_ps(in + i, tail)));
}
