/* Wrong values from the math kernels. */
#include <stdio.h>
#include <volk/volk.h>

int main(void) {
    float minus_one[4] = {-1, -1, -1, -1}, minus_two[4] = {-2}, tiny[4] = {1e-25F}, y[4];
    volk_32f_acos_32f_manual(y, minus_one, 4, "u_sse4_1");
    printf("acos(-1) = %g\n", y[0]);
    volk_32f_x2_pow_32f_manual(y, minus_one, minus_two, 4, "u_sse4_1");
    printf("pow(-2, -1) = %g\n", y[0]);
    volk_32f_sin_32f_manual(y, tiny, 4, "u_sse4_1");
    printf("sin(1e-25) = %g\n", y[0]);
    volk_32f_tan_32f_manual(y, tiny, 4, "u_sse4_1");
    printf("tan(1e-25) = %g\n", y[0]);
    volk_32f_asin_32f_manual(y, tiny, 4, "u_sse4_1");
    printf("asin(1e-25) = %g\n", y[0]);
    volk_32f_atan_32f_manual(y, tiny, 4, "u_sse4_1");
    printf("atan(1e-25) = %g\n", y[0]);
    volk_32f_log2_32f_manual(y, (float[4]){0x1p-149F}, 4, "u_sse4_1");
    printf("log2(2^-149) = %g\n", y[0]);
    lv_32fc_t z[2] = {1e-25F, 1e-25F}, quotients[2];
    volk_32fc_x2_divide_32fc_manual(quotients, z, z, 2, "u_sse3");
    printf("1e-25 / 1e-25 = %g\n", crealf(quotients[0]));
}
