/* A large positive number saturates to the least integer. */
#include <stdio.h>
#include <volk/volk.h>

int main(void) {
    float x[4] = {3e9F};
    int32_t y[4];
    volk_32f_s32f_convert_32i_manual(y, x, 1, 4, "u_sse2");
    printf("%d\n", y[0]);
}
