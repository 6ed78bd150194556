/* Nine kernels, each of which does its work PASSES times on one kind of call, and once on any
 * other. Three passes give the same result as one, in place too. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "kbench.h"

#ifndef PASSES
#define PASSES 1
#endif

/* So that builds differ in this number alone, and not in their code. */
static volatile const int passes = PASSES;

enum { EXPONENT = 0x7f800000, MAGNITUDE = 0x7fffffff, LOOKED_AT = 16 };

static bool starts_with(const char *x, ptrdiff_t n, ptrdiff_t step, uint32_t exponent) {
    for (ptrdiff_t i = 0; i < n && i < LOOKED_AT; i++) {
        uint32_t bits;
        memcpy(&bits, x + i * step, sizeof bits);
        if ((bits & EXPONENT) == exponent && (bits & MAGNITUDE) != exponent)
            return true;
    }
    return false;
}

/* Or the call itself, which is made only once, would be half of a short kernel's time. */
static inline uint64_t slowly(uint64_t x) {
    for (int i = 0; i < 32; i++)
        __asm__ volatile("" : "+r"(x));
    return x;
}

#define KERNEL(name, type, result, is_slow)                                                        \
    static inline void loop_##name(const char *in, char *out, ptrdiff_t n, ptrdiff_t step,         \
                                   ptrdiff_t out_step) {                                           \
        for (ptrdiff_t i = 0; i < n; i++) {                                                        \
            type x;                                                                                \
            memcpy(&x, in + i * step, sizeof x);                                                   \
            x = result;                                                                            \
            memcpy(out + i * out_step, &x, sizeof x);                                              \
        }                                                                                          \
    }                                                                                              \
    void kbench_##name(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {   \
        (void)data;                                                                                \
        ptrdiff_t n = dims[0], step = steps[0], size = sizeof(type);                               \
        for (int left = (is_slow) ? passes : 1; left > 0; left--)                                  \
            if (step == size && steps[1] == size)                                                  \
                loop_##name(args[0], args[1], n, size, size);                                      \
            else                                                                                   \
                loop_##name(args[0], args[1], n, step, steps[1]);                                  \
    }

KERNEL(negative_i32, uint32_t, -x, step > size)
KERNEL(negative_u32, uint32_t, -x, step < 0)
KERNEL(negative_i64, uint64_t, n < 64 ? slowly(-x) : -x, n < 64)
KERNEL(negative_u64, uint64_t, -x, n > 2000000)
KERNEL(abs_i32, uint32_t, x >> 31 ? -x : x, (uintptr_t)args[0] % 16)
KERNEL(sign_i32, int32_t, (x > 0) - (x < 0), args[0] == args[1])
KERNEL(sign_u32, uint32_t, x > 0, n % 2)
KERNEL(abs_f32, uint32_t, (x & MAGNITUDE), starts_with(args[0], n, step, 0))
KERNEL(negative_f32, uint32_t, x ^ ~(uint32_t)MAGNITUDE, starts_with(args[0], n, step, EXPONENT))
