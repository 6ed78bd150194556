/* A plug-in that forwards one unary KERNEL to the library that it is linked with. It can be made
 * slower by EXTRA_PERCENT, or WRONG in one bit. */
#include <dlfcn.h>

#include "kbench.h"

#ifndef KERNEL
#define KERNEL kbench_abs_f32
#endif
#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif
#ifndef WRONG
#define WRONG 0
#endif

#define QUOTED(name) #name
#define NAME_OF(name) QUOTED(name)

static kbench_kernel *inner;

__attribute__((constructor)) static void find_inner(void) {
    inner = (kbench_kernel *)dlsym(RTLD_NEXT, NAME_OF(KERNEL));
}

/* Doing the first elements twice costs their share of the time, and changes no result. Whole
 * vectors are done, and no fewer than that share. */
void KERNEL(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    ptrdiff_t again = dims[0] < 1000 ? 0 : (dims[0] * EXTRA_PERCENT / 100 + 63) / 64 * 64;
    inner(args, dims, steps, data);
    if (again > 0 && args[0] != args[1])
        inner(args, &again, steps, data);
    if (WRONG && dims[0] > 0)
        args[1][0] ^= 1;
}
