/* A plug-in as one commit of a history builds it. PADDING moves the kernels, as unrelated edits do,
 * and the kernel named by PLANTED does a fifth of its elements twice. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#ifndef PLANTED
#define PLANTED ""
#endif
#ifndef PADDING
#define PADDING "0"
#endif

__attribute__((used)) static void unrelated(void) {
    __asm__(".fill 64 * " PADDING);
}

#define KERNEL(name, formula)                                                                      \
    __attribute__((noinline)) static void name##_loop(const float *in, float *out, ptrdiff_t n) {  \
        for (ptrdiff_t i = 0; i < n; i++) {                                                        \
            float x = in[i];                                                                       \
            out[i] = formula;                                                                      \
        }                                                                                          \
    }                                                                                              \
    void kbench_##name##_f32(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,           \
                             void *data) {                                                         \
        (void)steps, (void)data;                                                                   \
        if (strcmp(#name, PLANTED) == 0)                                                           \
            name##_loop((float *)args[0], (float *)args[1], dims[0] / 5);                          \
        name##_loop((float *)args[0], (float *)args[1], dims[0]);                                  \
    }

KERNEL(sqrt, sqrtf(x))
KERNEL(abs, fabsf(x))
KERNEL(reciprocal, 1 / x)
