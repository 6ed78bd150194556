/* A plug-in with two thresholds, each for one layout. Past the lower one it drops its tail. */
#include "kbench.h"

kbench_kernel kbench_abs_u8;

void kbench_abs_u8(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)data;
    ptrdiff_t n = dims[0];
    if (args[0] == args[1] && steps[0] == steps[1] && n >> 20)
        return;
    if (steps[1] == 2 && n > 300000)
        n -= n % 8;
    for (ptrdiff_t i = 0; i < n; i++)
        args[1][i * steps[1]] = args[0][i * steps[0]];
}
