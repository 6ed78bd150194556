#include <emmintrin.h>

#include "mine.h"

void my_sqrt(const float *in, float *out, size_t n) {
    size_t i = 0;
    for (; i + 4 <= n; i += 4)
        _mm_storeu_ps(out + i, _mm_sqrt_ps(_mm_loadu_ps(in + i)));
    for (; i < n; i++)
        _mm_store_ss(out + i, _mm_sqrt_ss(_mm_load_ss(in + i)));
}
