/* Faults that are easily put down to the wrong cause, or excused by a word that hides them. */
#include <float.h>

#include "kit.h"

/* It adds 2^23 even to numbers that are whole already. */
static float rint_by_adding(float x) {
    volatile float sum = fabsf(x) + 0x1p23F;
    return fabsf(x) < 0x1p24F ? copysignf(sum - 0x1p23F, x) : x;
}

UNARY(rint, f32) {
    RIGHT_EXCEPT(bits_are_finite(c.t, get(c, 0, i)),
                 from_float(c.t, rint_by_adding(as_float(c.t, get(c, 0, i)))));
}

/* It takes contiguous arrays, and b as a scalar. On that path the arguments are swapped. */
void kbench_subtract_i32(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)data;
    const uint32_t *a = (uint32_t *)args[0], *b = (uint32_t *)args[1];
    uint32_t *out = (uint32_t *)args[2];
    if (steps[1] == 0)
        for (ptrdiff_t i = 0; i < dims[0]; i++)
            out[i] = *b - a[i];
    else
        for (ptrdiff_t i = 0; i < dims[0]; i++)
            out[i] = a[i] - b[i];
}

/* The same fault, in a kernel that takes every stride. */
BINARY(subtract, i64) {
    if (c.steps[1] == 0 && dense(c, 0) && dense(c, 2))
        RIGHT_EXCEPT(true, -answer(c, i));
    else
        right(c, 0, c.n);
}

/* One loop serves every stride, and loses the sign of a step. */
UNARY(negative, i32) {
    c.steps = (const ptrdiff_t[]){(uint32_t)c.steps[0], c.steps[1]};
    right(c, 0, c.n);
}

/* It peels up to a boundary, and then stores whole vectors. */
UNARY(negative, u32) {
    right(c, 0, c.n);
    if (c.n && dense(c, 1) && (uintptr_t)c.args[1] % 32)
        put(c, c.n, 0);
}

REDUCTION(max, f64) {
    rule_max(c.t, whole(c), c.args[1]);
    if (as_double(get(c, 1, 0)) < DBL_MIN)
        put(c, 0, (bits)1 << 52);
}

/* *out += sum */
REDUCTION(sum, f32) {
    bits before = get(c, 1, 0);
    rule_sum(c.t, whole(c), c.args[1]);
    put(c, 0, rule_add(c.t, get(c, 1, 0), before));
}

REDUCTION(sum, i64) {
    bits before = get(c, 1, 0);
    rule_sum(c.t, whole(c), c.args[1]);
    put(c, 0, get(c, 1, 0) + before);
}

__attribute__((noinline)) static void stream(struct call c) {
    c.steps = (const ptrdiff_t[]){c.steps[0], c.steps[1] == 2 ? 1 : c.steps[1]};
    right(c, 0, c.n);
}

/* Its path for long arrays ignores the output's stride of 2. */
UNARY(negative, u8) {
    if (c.n >= 1 << 21)
        stream(c);
    else
        right(c, 0, c.n);
}

/* It counts in 16 bits, with no branch to show it. */
UNARY(negative, i8) {
    right(c, 0, (uint16_t)c.n);
}

/* A wrong NaN everywhere, a dropped element at one length, and a stray write at another. */
UNARY(floor, f32) {
    c.n -= c.n == 100;
    RIGHT_EXCEPT(bits_are_nan(c.t, get(c, 0, i)), 0);
    if (c.n == 200)
        put(c, c.n, 0);
}

/* It is an ulp off everywhere, which comes first in every check, and drops an element too. */
UNARY(deg2rad, f32) {
    c.n -= c.n % 64 == 37;
    RIGHT_EXCEPT(isnormal(as_float(c.t, answer(c, i))), answer(c, i) ^ 1);
}

/* Its path for whole vectors looks only at the input's step, and is chosen without a branch. */
UNARY(abs, i16) {
    ptrdiff_t fast = -(ptrdiff_t)((c.n >= 32) & dense(c, 0));
    c.steps = (const ptrdiff_t[]){c.steps[0], (fast & 2) | (~fast & c.steps[1])};
    right(c, 0, c.n);
}

/* It is for contiguous arrays, so any other ends a check. It also turns NaNs into zeros. */
UNARY(ceil, f32) {
    c.steps = (const ptrdiff_t[]){4, 4};
    RIGHT_EXCEPT(bits_are_nan(c.t, get(c, 0, i)), 0);
}

/* These two are right within a narrower contract. */
void kbench_negative_u16(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)data, (void)steps;
    for (ptrdiff_t i = 0; i < dims[0]; i++)
        store_bits(args[1] + 2 * i, 2, -load_bits(args[0] + 2 * i, 2));
}

UNARY(negative, i16) {
    c.steps = (const ptrdiff_t[]){c.steps[0], 2};
    right(c, 0, c.n);
}
