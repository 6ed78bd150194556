#include <kbench.h>

/* The elements at the end that the kernel forgets. */
#ifndef DROPPED
#define DROPPED 0
#endif

void kbench_negative_u8(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)data;
    for (ptrdiff_t i = 0; i < dims[0] - DROPPED; i++)
        args[1][i * steps[1]] = (char)-args[0][i * steps[0]];
}
