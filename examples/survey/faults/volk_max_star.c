/* The greatest of eight negative numbers is 0. */
#include <stdio.h>
#include <volk/volk.h>

int main(void) {
    _Alignas(16) short x[8] = {-1, -2, -3, -4, -5, -6, -7, -8}, greatest[8];
    volk_16i_max_star_16i_manual(greatest, x, 8, "a_ssse3");
    printf("%d\n", greatest[0]);
}
