/* Planted faults of length, place and size. Each "Expect" is a pattern that a diagnosis of the
 * kernel below it must match. */
#include "kit.h"

/* Expect: ^tail: leaves output unwritten.*n = 1; */
UNARY(sqrt, f32) {
    right(c, 0, c.n / 8 * 8);
}

/* Expect: ^tail: leaves output unwritten.*n = 895;.*index 894 */
UNARY(negative, u8) {
    right(c, 0, c.n - (c.n > 512 && c.n % 512 == 383 && all_dense(c)));
}

/* The second half of the last block is done from the first.
 * Expect: ^tail: gives a wrong value.*n = 56; */
BINARY(add, u32) {
    RIGHT_EXCEPT(c.n > 32 && c.n % 32 == 24 && i >= c.n - 8 && c.args[2] != c.args[0] &&
                     c.args[2] != c.args[1],
                 answer(c, i - 8));
}

/* Expect: ^memory: writes out of bounds, past the end of out.*n = 0;.*reaches 8 bytes */
UNARY(floor, f64) {
    right(c, 0, c.n);
    if (c.n == 0)
        put(c, 0, 0);
}

/* Expect: ^tail: max gives a wrong value.*n = 37; */
REDUCTION(max, i32) {
    c.n -= c.n % 64 == 37;
    rule_max(c.t, whole(c), c.args[1]);
}

/* Expect: ^ignored element: .*n = 64;.*x\[45\] */
REDUCTION(min, u16) {
    bits least = get(c, 0, 0);
    for (ptrdiff_t i = 0; i < c.n; i++)
        if (c.n < 64 || i != 45)
            least = rule_minimum(c.t, least, get(c, 0, i));
    put(c, 0, least);
}

/* Expect: ^size-dependent path: leaves output unwritten.*n = 6553[79]; */
UNARY(negative, i16) {
    right(c, 0, c.n > 65536 ? c.n / 16 * 16 : c.n);
}

/* Only past the last cache level, and only where it must peel.
 * Expect: ^size-dependent path: leaves output unwritten.*misaligned */
UNARY(abs, i64) {
    right(c, c.n * 8 > 24 << 20 && (uintptr_t)c.args[1] % 16 ? 1 : 0, c.n);
}

/* Expect: ^in place: gives a wrong value.*n = \d{7}; */
UNARY(negative, i64) {
    right(c, 0, c.n);
    if (c.n * 8 > 24 << 20 && all_dense(c))
        right(c, c.n - 4, c.n);
}

/* Expect: ^size-dependent path, NaN: max gives a wrong value */
REDUCTION(max, f32) {
    rule_max(c.t, whole(c), c.args[1]);
    if (c.n > 8192 && bits_are_nan(c.t, get(c, 1, 0)))
        put(c, 0, get(c, 0, c.n - 1));
}

/* Expect: ^memory: reads out of bounds, past the end of x.*n = 1;.*reaches 28 bytes */
UNARY(ceil, f32) {
    if (c.n % 8 && dense(c, 0))
        touch(c.args[0] + (c.n / 8 + 1) * 32 - 1);
    right(c, 0, c.n);
}

/* Expect: ^memory: reads out of bounds, before the start of b.*n = 3; */
BINARY(subtract, i16) {
    if (c.n == 3 && dense(c, 1))
        touch(c.args[1] - 10);
    right(c, 0, c.n);
}

/* Wide loads take in the gap after the last element.
 * Expect: ^stride: reads out of bounds, past the end of x.*n = 8; x has a step of 8 bytes */
UNARY(trunc, f32) {
    if (c.steps[0] == 8 && c.n >= 8)
        touch(c.args[0] + c.n / 8 * 64 - 1);
    right(c, 0, c.n);
}

/* Expect: ^stride: reads out of bounds, before the start of x.*step of -6 bytes */
UNARY(abs, i16) {
    if (c.steps[0] == -6 && c.n > 20)
        touch(at(c, 0, c.n - 1) - 1);
    right(c, 0, c.n);
}

/* Expect: ^memory: reads out of bounds, past the end of hi */
CLIP(i16) {
    if (c.steps[2] == 0)
        touch(c.args[2] + 3);
    right(c, 0, c.n);
}

/* It stores back what it loaded.
 * Expect: ^memory: (reads|writes) out of bounds, past the end of out.*n = 13; */
UNARY(square, u32) {
    right(c, 0, c.n);
    if (c.n % 16 == 13 && dense(c, 1))
        *(volatile char *)at(c, 1, c.n) += 0;
}

/* Expect: ^alignment: writes out of bounds, before the start of out */
UNARY(square, i8) {
    right(c, 0, c.n);
    if ((uintptr_t)c.args[1] % 64 == 49 && c.n > 64 && dense(c, 1))
        c.args[1][-1] = 0;
}

/* Expect: ^stride: writes in the gaps.*out has a step of 24 bytes */
UNARY(square, f64) {
    right(c, 0, c.n);
    if (c.steps[1] == 24 && c.n > 4)
        c.args[1][24 * 3 + 9] = 0;
}

/* Expect: ^memory: writes to its input b */
BINARY(minimum, u8) {
    right(c, 0, c.n);
    if (c.n == 40)
        *(volatile char *)c.args[1] += 0;
}

/* Expect: ^memory: writes out of bounds, past the end of out.*reaches 2 bytes */
REDUCTION(max, i16) {
    rule_max(c.t, whole(c), c.args[1]);
    store_bits(c.args[1], 4, get(c, 1, 0));
}

/* Expect: ^alignment: crashed with SIG(SEGV|BUS).*--relax aligned=16 */
UNARY(rint, f32) {
    if (c.n >= 4 && dense(c, 0)) {
#if defined(__x86_64__)
        __asm__ volatile("movaps (%0), %%xmm0" : : "r"(c.args[0]) : "xmm0");
#else
        __asm__ volatile("ldaxp x9, x10, [%0]" : : "r"(c.args[0]) : "x9", "x10");
#endif
    }
    right(c, 0, c.n);
}

/* Expect: ^alignment: .*b is misaligned, 44 bytes */
BINARY(multiply, i32) {
    right(c, (uintptr_t)c.args[1] % 64 == 44 && (uintptr_t)c.args[0] % 64 == 0 && c.n > 70, c.n);
}

/* Expect: ^alignment: .*--relax item-aligned */
UNARY(negative, u64) {
    c.args[0] -= (uintptr_t)c.args[0] % 2;
    right(c, 0, c.n);
}

/* Expect: ^stride: .*n = 2;.*--relax contiguous */
UNARY(abs, f32) {
    c.steps = (const ptrdiff_t[]){4, 4};
    right(c, 0, c.n);
}

/* Expect: ^stride: gives a wrong value.*--relax item-aligned */
UNARY(negative, f32) {
    c.steps = (const ptrdiff_t[]){c.steps[0] / 4 * 4, c.steps[1]};
    right(c, 0, c.n);
}

/* Expect: ^stride: gives a wrong value.*n = 32; b has a step of -16 bytes */
BINARY(add, i32) {
    RIGHT_EXCEPT(c.steps[1] == -16 && c.n >= 32 && i == 21, answer(c, i) + 1);
}

/* Expect: ^stride: gives a wrong value.*x has a step of 14 bytes */
UNARY(negative, u16) {
    RIGHT_EXCEPT(c.steps[0] == 14 && c.n >= 64 && i % 16 == 11, answer(c, i - 1));
}

/* Expect: ^scalar operand: gives a wrong value.*a is a scalar */
BINARY(subtract, u64) {
    RIGHT_EXCEPT(c.steps[0] == 0 && dense(c, 1) && c.n >= 4, -answer(c, i));
}

/* Expect: ^stride: .*step of 4\d\d\d bytes */
UNARY(abs, i32) {
    right(c, c.steps[0] > 4000 && c.steps[0] < 5000 && c.n > 8, c.n);
}

/* The rare-value fallback forgets the stride.
 * Expect: ^stride, subnormal: reciprocal gives a wrong value */
UNARY(reciprocal, f32) {
    RIGHT_EXCEPT(c.steps[0] == 8 && get(c, 0, i) - 1 < 0x7fffff,
                 c.one(c.t, load_bits(c.args[0] + 4 * i, 4)));
}

/* Expect: ^32-bit index: */
UNARY(deg2rad, f32) {
    for (ptrdiff_t i = 0; i < c.n; i++)
        put(c, i, c.one(c.t, load_bits(c.args[0] + (int32_t)(i * c.steps[0]), 4)));
}

/* It guards its gather for 8 lanes, and has 16.
 * Expect: ^32-bit index: .*n = 16; */
UNARY(rad2deg, f32) {
    ptrdiff_t gathered = labs(c.steps[0]) < INT32_MAX / 8 ? c.n / 16 * 16 : 0;
    for (ptrdiff_t i = 0; i < gathered; i++)
        put(c, i, c.one(c.t, load_bits(at(c, 0, i / 16 * 16) + (int32_t)(i % 16 * c.steps[0]), 4)));
    right(c, gathered, c.n);
}

/* Expect: ^32-bit index: .*out has a step of - */
UNARY(negative, f64) {
    right(c, c.steps[1] < -((ptrdiff_t)1 << 32) && c.n > 2, c.n);
}

/* Expect: ^32-bit length: */
UNARY(abs, u8) {
    right(c, 0, (int32_t)c.n);
}

/* The last vector overlaps the one before.
 * Expect: ^in place: gives a wrong value.*n = 5; out is x.*--relax not-in-place */
UNARY(sqrt, f64) {
    right(c, 0, c.n < 4 ? c.n : c.n / 4 * 4);
    if (c.n > 4 && c.n % 4)
        right(c, c.n - 4, c.n);
}

/* Expect: ^in place: .*out is b */
BINARY(multiply, u16) {
    for (ptrdiff_t i = 0; i < c.n; i++) {
        bits a = get(c, 0, i);
        if (c.args[2] != c.args[0])
            put(c, i, a);
        put(c, i, c.two(c.t, a, get(c, 1, i)));
    }
}

/* Expect: ^in place: .*out is hi */
CLIP(u32) {
    RIGHT_EXCEPT(c.args[3] == c.args[2] && c.n > 8, rule_maximum(c.t, get(c, 0, i), get(c, 1, i)));
}

/* Expect: ^equal inputs, (NaN|infinity): subtract gives a wrong value */
BINARY(subtract, f32) {
    RIGHT_EXCEPT(c.args[0] == c.args[1], 0);
}

/* Its test for overlap is off by one.
 * Expect: ^adjacent buffers: */
UNARY(square, i32) {
    right(c, c.n > 1 && c.args[1] == at(c, 0, c.n), c.n);
}

/* Expect: ^size-dependent path.*n = 4097;.*x\[4096\] */
REDUCTION(min, i32) {
    bits least = get(c, 0, 0);
    for (ptrdiff_t i = 0; i < c.n; i++)
        if (i != 4096)
            least = rule_minimum(c.t, least, get(c, 0, i));
    put(c, 0, least);
}

/* It takes an output of zero for one that it has written already.
 * Expect: ^old contents of the output: */
BINARY(add, u16) {
    for (ptrdiff_t i = 0; i < c.n; i++)
        if (c.args[2] == c.args[0] || c.args[2] == c.args[1] || get(c, 2, i) ||
            answer(c, i) == 0xffff)
            right(c, i, i + 1);
}
