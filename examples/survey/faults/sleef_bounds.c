/* Errors a little beyond the manual's bounds, measured against 113 bits. */
#define __STDC_WANT_IEC_60559_TYPES_EXT__
#include <math.h>
#include <sleef.h>
#include <stdio.h>

#define D _mm256_set1_pd
#define F _mm256_set1_ps

static void show(const char *name, _Float128 actual, _Float128 exact, double ulp, double bound) {
    printf("%s: %g ulp + %.3g\n", name, bound, (double)(fabsf128(actual - exact) / ulp - bound));
}

int main(void) {
    float x = 0x1.aa3118p-125F, a = 0x1.29248p-128F, b = 0x1.8f577cp-127F;
    double c = 0x0.fffffffffffffp-1022, y = 0x1.0000000000001p-53, z = 0x1.fffffffffffffp-54;
    show("erff", Sleef_erff8_u10avx2(F(x))[0], erff128(x), 0x1p-148, 1);
    double w = 3.361219105475185e-308;
    show("erf", Sleef_erfd2_u10sse2(_mm_set1_pd(w))[0], erff128(w), 0x1p-1074, 1);
    show("hypotf", Sleef_hypotf8_u05avx2(F(a), F(b))[0], hypotf128(a, b), 0x1p-149, 0.5);
    show("hypot", Sleef_hypotd4_u05avx2(D(c), D(c))[0], hypotf128(c, c), 0x1p-1074, 0.5);
    show("tanh", Sleef_tanhd4_u10avx2(D(y))[0], tanhf128(y), 0x1p-105, 1);
    show("atanh", Sleef_atanhd4_u10avx2(D(z))[0], atanhf128(z), 0x1p-106, 1);
    /* A little less than c in size, so the next number up is more than 1 ulp away. */
    printf("asinh(%a) = %a\n", c, Sleef_asinhd4_u10avx2(D(c))[0]);
}
