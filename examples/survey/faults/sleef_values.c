/* Results far outside the manual's bounds. Each is followed by glibc's, or the exact one. */
#include <float.h>
#include <math.h>
#include <sleef.h>
#include <stdio.h>

#define SHOW(call, right)                                                                          \
    printf("%s = %.17g, not %.17g\n", #call, (double)(call)[0], (double)(right))
#define D _mm256_set1_pd
#define F _mm256_set1_ps

int main(void) {
    SHOW(Sleef_log1pf8_u10avx2(F(FLT_MAX)), log1pf(FLT_MAX));
    SHOW(Sleef_log1pd4_u10avx2(D(DBL_MAX)), log1p(DBL_MAX));
    SHOW(Sleef_expd4_u10avx2(D(709.782712)), exp(709.782712));
    SHOW(Sleef_powd4_u10avx2(D(DBL_MAX), D(1 - 0x1p-53)), pow(DBL_MAX, 1 - 0x1p-53));
    float a = 0x1.fc759p+124F, b = 0x1.fc0a2cp+127F;
    SHOW(Sleef_hypotf8_u05avx2(F(a), F(b)), hypotf(a, b));
    SHOW(Sleef_sind4_u10avx2(D(0x1.065c829d6873p+40)), sinl(0x1.065c829d6873p+40));
    SHOW(Sleef_cosd4_u10avx2(D(0x1.065c829d6873p+39)), cosl(0x1.065c829d6873p+39));
    SHOW(Sleef_tand4_u10avx2(D(0x1.065c829d6873p+39)), tanl(0x1.065c829d6873p+39));
    SHOW(Sleef_sinpid4_u05avx2(D(3e8 + 0.5)), 1);
    SHOW(Sleef_cospid4_u05avx2(D(3e8 + 1)), -1);
    SHOW(Sleef_sincospid4_u35avx2(D(3e8 + 0.5)).x, 1);
    SHOW(Sleef_sinpif8_u05avx2(F(8000000.5F)), 1);
    SHOW(Sleef_cospif8_u05avx2(F(8388609)), -1);
    SHOW(Sleef_tgammaf8_u10avx2(F(-0x1.37fffep+5F)), tgamma(-0x1.37fffep+5));
    SHOW(Sleef_tgammad4_u10avx2(D(-200.5)), tgamma(-200.5));
    SHOW(Sleef_ldexpd4_avx2(D(1), _mm_set1_epi32(-2147483647 - 1)), 0);
    SHOW(Sleef_ldexpd4_avx2(D(INFINITY), _mm_set1_epi32(-32768)), INFINITY);
    SHOW(Sleef_frfrexpd4_avx2(D(NAN)), NAN);
    SHOW((__v4si)Sleef_expfrexpd4_avx2(D(0x1p-1074)), -1073);
}
