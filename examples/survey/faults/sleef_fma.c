/* The fused multiply-add for CPUs that have none. */
#include <math.h>
#include <sleef.h>
#include <stdio.h>

int main(void) {
    __m128 big = _mm_set1_ps(1e16F);
    __m128d x = _mm_set1_pd(1 - 0x1p-53), zero = _mm_setzero_pd();
    printf("%g, not 0\n", Sleef_fmaf4_sse2(big, _mm_set1_ps(-1), big)[0]);
    printf("%a, not %a\n", Sleef_fmad2_sse2(x, x, x)[0], fma(x[0], x[0], x[0]));
    printf("%g, not 0\n", Sleef_fmad2_sse2(zero, zero, -zero)[0]);
}
