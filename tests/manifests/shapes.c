/* A function for each way of passing arguments, on every architecture. shapes.kbench declares them.
 * Their references are expressions or kbench's own, so a misplaced argument shows. */
#include <complex.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

typedef float floats __attribute__((vector_size(16)));
typedef double doubles __attribute__((vector_size(16)));
typedef int32_t integers __attribute__((vector_size(16)));

/* The last of these integers go on the stack. */
void crowded(int8_t a, uint8_t b, int16_t c, int mode, const void *unused, uint16_t d, int32_t e,
             int rows, const int32_t *x, int8_t f, int32_t *out, int n) {
    if (mode != -3 || unused || rows != n)
        abort();
    for (int i = 0; i < n; i++)
        out[i] = (int32_t)((uint32_t)(a + 2 * b + 3 * c + 5 * d + 11 * f) + 7U * (uint32_t)e +
                           (uint32_t)x[i]);
}

void mingled(float a, const double *x, double b, size_t n, float c, double *out, double half) {
    for (size_t i = 0; i < n; i++)
        out[i] = (a * x[i] + b) * half - c;
}

void scale_in_place(size_t n, double *x, double by) {
    for (size_t i = 0; i < n; i++)
        x[i] *= by;
}

double scalar_floor(double x) {
    return floor(x);
}

int16_t scalar_add(int16_t a, int16_t b) {
    return (int16_t)(a + b);
}

floats vector_subtract(floats a, floats b) {
    return a - b;
}

doubles vector_negative(doubles x) {
    return -x;
}

integers vector_square(integers x) {
    return (integers){(int32_t)((int64_t)x[0] * x[0]), (int32_t)((int64_t)x[1] * x[1]),
                      (int32_t)((int64_t)x[2] * x[2]), (int32_t)((int64_t)x[3] * x[3])};
}

void total_behind_a_pointer(const uint8_t *x, size_t n, uint64_t *total) {
    *total = 0;
    for (size_t i = 0; i < n; i++)
        *total += x[i];
}

void turn_c(float complex a, double complex b, double *out) {
    out[0] = -cimagf(a);
    out[1] = crealf(a);
    out[2] = -cimag(b);
    out[3] = creal(b);
}

/* Takes the same numbers from memory. */
void turn(const float *a, const double *b, double *out) {
    turn_c(*(const float complex *)a, *(const double complex *)b, out);
}

void ramp_c(uint16_t *out, size_t n) {
    for (size_t i = 0; i < n; i++)
        out[i] = (uint16_t)i;
}

void ramp(uint16_t *out, size_t n) {
    while (n--)
        out[n] = (uint16_t)n;
}
