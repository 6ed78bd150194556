/* From 2^29 points on, a count of bytes wraps, and most of the output is never written. */
#include <stdio.h>
#include <stdlib.h>
#include <volk/volk.h>

int main(void) {
    unsigned n = (1U << 29) + 8;
    lv_32fc_t from[2] = {3}, *points = calloc(n, sizeof *points);
    float *y = calloc(n, sizeof *y);
    if (!points || !y)
        return puts("this needs 6 GiB of address space");
    volk_32fc_x2_s32f_square_dist_scalar_mult_32f_manual(y, from, points, 1, n, "u_avx2");
    printf("%g and %g, not 9 and 9\n", y[7], y[8]);
}
