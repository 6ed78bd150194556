/* A plug-in that forwards every kernel to the library that it is linked with. The unary kernel
 * named by PLANTED can be made slower by EXTRA_PERCENT, or WRONG in one bit. */
#include <dlfcn.h>
#include <string.h>

#include "kbench.h"

#ifndef PLANTED
#define PLANTED ""
#endif
#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif
#ifndef WRONG
#define WRONG 0
#endif

/* Doing the first elements twice costs their share of the time, and changes no result. */
static void spoil(kbench_kernel *inner, char **args, ptrdiff_t n, const ptrdiff_t *steps) {
    ptrdiff_t again = n * EXTRA_PERCENT / 100 / 32 * 32;
    if (again > 0 && args[0] != args[1])
        inner(args, &again, steps, NULL);
    if (WRONG && n > 0)
        args[1][0] ^= 1;
}

#define FORWARD(name)                                                                              \
    static kbench_kernel *inner_##name;                                                            \
    __attribute__((constructor)) static void find_##name(void) {                                   \
        inner_##name = (kbench_kernel *)dlsym(RTLD_NEXT, "kbench_" #name);                         \
    }                                                                                              \
    void kbench_##name(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {   \
        inner_##name(args, dims, steps, data);                                                     \
        if (strcmp(#name, PLANTED) == 0)                                                           \
            spoil(inner_##name, args, dims[0], steps);                                             \
    }
#define FORWARD_KERNEL(op, kind, dtype) FORWARD(op##_##dtype)
#define FORWARD_OP(op, kind, set, aliases) KBENCH_##set(FORWARD_KERNEL, op, kind)

KBENCH_OPS(FORWARD_OP)
FORWARD(repeat)
