/* All that kbench needs: one export for each kernel, and what the kernels do not support. */
#include "mine.h"

#define EXPORT __attribute__((visibility("default")))

EXPORT const char kbench_contract[] = "sqrt/f32: contiguous item-aligned";

EXPORT void kbench_sqrt_f32(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                            void *data) {
    (void)steps, (void)data;
    my_sqrt((const float *)args[0], (float *)args[1], (size_t)dims[0]);
}
