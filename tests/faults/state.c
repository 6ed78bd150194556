/* Planted faults in what a kernel leaves behind, and kernels that never return. */
#include <fenv.h>
#include <unistd.h>

#include "arch/fp_state.h"
#include "kit.h"

/* Expect: ^floating-point state: changes the control bits.*n = 9; */
UNARY(floor, f16) {
    right(c, 0, c.n);
    if (c.n > 8 && c.n % 8)
        fesetround(FE_DOWNWARD);
}

/* Flush to zero, on x86 and ARM.
 * Expect: ^stride: changes the control bits */
UNARY(ceil, f16) {
    right(c, 0, c.n);
    if (c.steps[0] < 0)
        fp_reset(fp_state().control | (FP_DIVIDE == 4 ? 1 << 15 : 1 << 24));
}

/* Its spare lanes hold zero.
 * Expect: ^floating-point state: raises FE_DIVBYZERO.*--relax flags */
BINARY(divide, f32) {
    static volatile const float spare = 0;
    right(c, 0, c.n);
    volatile float unused = c.n % 8 ? 1 / spare : 0;
    (void)unused;
}

/* It converts to an integer before it asks whether the number fits.
 * Expect: ^floating-point state: raises FE_INVALID.*x\[0\] */
UNARY(deg2rad, f64) {
    for (ptrdiff_t i = 0; i < c.n; i++) {
        volatile long whole_part = lrint(as_double(get(c, 0, i)));
        (void)whole_part;
    }
    right(c, 0, c.n);
}

/* It computes on what lies between the elements.
 * Expect: ^stride: raises FE_ */
UNARY(square, f32) {
    for (ptrdiff_t i = 0; i + 1 < c.n && c.steps[0] == 8; i++) {
        volatile float gap = f32_at(at(c, 0, i) + 4) * f32_at(at(c, 0, i) + 4);
        (void)gap;
    }
    right(c, 0, c.n);
}

/* Expect: ^calling convention: clobbers (r13|d9) */
void kbench_abs_u16(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)data;
    for (ptrdiff_t i = 0; i < dims[0]; i++)
        memmove(args[1] + i * steps[1], args[0] + i * steps[0], 2);
#if defined(__x86_64__)
    __asm__ volatile("mov $0, %r13d");
#else
    __asm__ volatile("movi d9, 0");
#endif
}

/* Expect: changes its dims or steps */
UNARY(abs, u32) {
    right(c, 0, c.n);
    ((ptrdiff_t *)c.steps)[0] = labs(c.steps[0]);
}

static void through(volatile bits *scratch, struct call c, ptrdiff_t from) {
    for (ptrdiff_t i = from; i < c.n; i++)
        scratch[i - from] = answer(c, i);
    for (ptrdiff_t i = from; i < c.n; i++)
        put(c, i, scratch[i - from]);
}

/* Expect: ^hidden state: .*two threads */
UNARY(square, u16) {
    static bits tail[8];
    right(c, 0, c.n / 8 * 8);
    through(tail, c, c.n / 8 * 8);
}

/* Expect: ^hidden state: .*two threads */
BINARY(add, i64) {
    static volatile bits scalar;
    scalar = c.steps[1] ? 0 : get(c, 1, 0);
    RIGHT_EXCEPT(!c.steps[1], get(c, 0, i) + scalar);
}

static bits *heap;

__attribute__((constructor)) static void allocate_once(void) {
    heap = calloc(16, sizeof *heap);
}

/* Expect: ^hidden state: .*two threads */
UNARY(square, u64) {
    right(c, 0, c.n / 16 * 16);
    through(heap, c, c.n / 16 * 16);
}

/* It keeps the first bound that it sees.
 * Expect: ^hidden state: .*after earlier calls */
CLIP(u8) {
    static bits lo = 256;
    lo = lo == 256 && !c.steps[1] ? get(c, 1, 0) : lo;
    RIGHT_EXCEPT(!c.steps[1], rule_clip(c.t, get(c, 0, i), lo, get(c, 2, i), true));
}

/* Expect: ^exit: called exit\(0\).*n = 77; */
UNARY(negative, i8) {
    right(c, 0, c.n);
    if (c.n == 77)
        exit(0);
}

/* Expect: called exit\(0\).*out is a */
BINARY(add, i8) {
    if (c.args[0] == c.args[2])
        _exit(0);
    right(c, 0, c.n);
}

/* Expect: ^crash: crashed with SIGABRT.*nan */
UNARY(rint, f16) {
    for (ptrdiff_t i = 0; i < c.n; i++)
        if (bits_are_nan(c.t, get(c, 0, i)))
            abort();
    right(c, 0, c.n);
}

/* Expect: ^illegal instruction: .*n = 16; */
UNARY(square, i16) {
    if (c.n >= 16)
        __asm__ volatile(".long 0x00000b0f"); /* undefined on x86 and on ARM */
    right(c, 0, c.n);
}

/* Expect: ^hang: did not return.*n = 5; */
UNARY(square, u8) {
    for (volatile ptrdiff_t left = c.n; left == 5;)
        continue;
    right(c, 0, c.n);
}

/* Expect: ^hang: did not return.*n = 0; */
UNARY(square, i64) {
    while (c.n == 0)
        pause();
    right(c, 0, c.n);
}
