/* After an Orc kernel, the whole thread flushes subnormals to zero. */
#include <stdio.h>
#include <volk/volk.h>

int main(void) {
    volatile float tiny = 1e-38F;
    float x[1] = {1}, sum[1];
    printf("before: %g\n", tiny / 2);
    volk_32f_x2_add_32f_manual(sum, x, x, 1, "u_orc");
    printf("after: %g\n", tiny / 2);
}
