/* A lane's result depends on what is in the other lanes. */
#include <sleef.h>
#include <stdio.h>

int main(void) {
    double x = 0.00024450098000686866;
    printf("beside 0: %a\n", Sleef_cosd4_u10avx2((__m256d){x, 0})[0]);
    printf("beside 1e20: %a\n", Sleef_cosd4_u10avx2((__m256d){x, 1e20})[0]);
    __v4si exponents = (__v4si)Sleef_expfrexpd4_avx2((__m256d){0, 8, 8, 8});
    printf("exponents of 8 after a 0: %d %d %d\n", exponents[1], exponents[2], exponents[3]);
}
