/* One input has two results: the first four are the vector loop, and the fifth its tail. */
#include <stdio.h>
#include <volk/volk.h>

int main(void) {
    for (float v = 0; v >= -1; v--) {
        _Alignas(16) float x[5] = {v, v, v, v, v}, y[5];
        volk_32f_invsqrt_32f_manual(y, x, 5, "a_sse");
        printf("1/sqrt(%g): %g and %g\n", v, y[0], y[4]);
    }
}
