/* With OPENBLAS_CORETYPE=SkylakeX, the sum of a 1 and fifteen zeros depends on its place. */
#include <cblas.h>
#include <stdio.h>

int main(void) {
    for (int place = 0; place < 16; place++) {
        float x[16] = {0};
        x[place] = 1;
        printf("%g ", cblas_ssum(16, x, 1));
    }
    puts("");
}
