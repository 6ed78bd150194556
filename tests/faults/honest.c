/* Kernels as real libraries write them, each right under a contract that says what it does. With
 * FAULTY set, each has a bug that its contract must not excuse. DOT and AXPY name two expressions.
 */
#include <pthread.h>

#include "kit.h"

#ifndef FAULTY
#define FAULTY 0
#endif

#define TEXT(name) #name
#define NAME(expression) TEXT(expression)
#define JOIN(expression, dtype) kbench_##expression##_##dtype
#define EXPRESSION(expression, dtype)                                                              \
    void JOIN(expression, dtype)(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,       \
                                 __attribute__((unused)) void *data)

const char kbench_contract[] =
    "negative/u8: max-n=4294967295\n"
    "maximum: no-nans zero-sign\n"
    "abs: contiguous-output\n" NAME(DOT) ": order finite\n" NAME(AXPY) ": order finite\n";

/* Its length is an unsigned int. The fault: a short. */
UNARY(negative, u8) {
    right(c, 0, FAULTY ? (unsigned short)c.n : (unsigned)c.n);
}

/* a > b ? a : b. The fault: the last of a tail of seven is the lesser. */
BINARY(maximum, f32) {
    for (ptrdiff_t i = 0; i < c.n; i++) {
        bool greater = as_float(c.t, get(c, 0, i)) > as_float(c.t, get(c, 1, i));
        put(c, i, get(c, greater == (FAULTY && i == c.n / 8 * 8 + 6), i));
    }
}

/* It gathers into a contiguous output. The fault: a stride of 3 is taken for 2. */
UNARY(abs, f64) {
    c.steps = (const ptrdiff_t[]){FAULTY && c.steps[0] == 24 ? 16 : c.steps[0], 8};
    right(c, 0, c.n);
}

static uint16_t squares[1 << 16];

/* Signalling NaNs and large numbers raise flags here. The fault: the last entry is left out. */
static void fill_squares(void) {
    for (bits x = 0; x < (1 << 16) - FAULTY; x++)
        squares[x] = (uint16_t)rule_square(&types[DTYPE_f16], x);
}

UNARY(square, f16) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_squares);
    RIGHT_EXCEPT(true, squares[get(c, 0, i)]);
}

/* Eight fused sums in f32. The fault: from 16 elements on, the arguments are swapped. */
static inline void dot(struct call c) {
    float sums[8] = {0};
    for (ptrdiff_t i = 0; i < c.n; i++) {
        float x = as_float(c.t, get(c, 0, i)), y = as_float(c.t, get(c, 1, i));
        sums[i % 8] = FAULTY && c.n >= 16 ? fmaf(sums[i % 8], x, y) : fmaf(x, y, sums[i % 8]);
    }
    for (int i = 1; i < 8; i++)
        sums[0] += sums[i];
    put(c, 0, from_float(c.t, sums[0]));
}

EXPRESSION(DOT, f32) {
    dot((struct call){args, dims[0], steps, &types[DTYPE_f32], .out = 2});
}

EXPRESSION(DOT, f16) {
    dot((struct call){args, dims[0], steps, &types[DTYPE_f16], .out = 2});
}

/* The fault: where a is a scalar, it and y change places. */
EXPRESSION(AXPY, f32) {
    struct call c = {args, dims[0], steps, &types[DTYPE_f32], .out = 3};
    int a = FAULTY && !steps[0] ? 2 : 0;
    for (ptrdiff_t i = 0; i < c.n; i++)
        put(c, i,
            from_float(c.t, fmaf(as_float(c.t, get(c, a, i)), as_float(c.t, get(c, 1, i)),
                                 as_float(c.t, get(c, 2 - a, i)))));
}
