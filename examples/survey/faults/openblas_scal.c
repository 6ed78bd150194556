/* Scaling loses NaNs. */
#include <cblas.h>
#include <math.h>
#include <stdio.h>

int main(void) {
    float x = 1;
    double y = 1, z = NAN;
    cblas_sscal(1, NAN, &x, 1);
    cblas_dscal(1, NAN, &y, 1);
    cblas_dscal(1, 0, &z, 1);
    printf("sscal: NaN * 1 = %g\ndscal: NaN * 1 = %g, 0 * NaN = %g\n", x, y, z);
}
