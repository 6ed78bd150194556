/* Thousands of ulps are lost on huge arguments near a multiple of pi/2. long double is right. */
#include <math.h>
#include <stdio.h>

int main(void) {
    volatile double x = 0x1.5ad5a62cb1cc9p+145, y = 0x1.a6427ab7d6a9ap+700;
    volatile double z = 0x1.f5d3de1d90fb2p+890;
    printf("sin: %.17g, not %.17g\n", sin(x), (double)sinl(x));
    printf("cos: %.17g, not %.17g\n", cos(y), (double)cosl(y));
    printf("tan: %.17g, not %.17g\n", tan(z), (double)tanl(z));
}
