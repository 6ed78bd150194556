/* One variant's kernels, by slot. Compiled once for each ISA. */
#include "kernels/names.h"

#define KERNEL(op, kind, dtype) KERNEL_NAME(VEC_ISA, op, dtype),
kbench_kernel *const KERNEL_NAME(VEC_ISA, kernel, table)[SLOT_COUNT] = {
    KBENCH_OPS(EACH_KERNEL) KERNEL_NAME(VEC_ISA, repeat, bytes),
    KERNEL_NAME(VEC_ISA, sum, counts),
    KERNEL_NAME(VEC_ISA, ceiling, bytes),
};
