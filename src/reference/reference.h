/* The definition of right: plain scalar C that shares no arithmetic with the SIMD kernels. */
#pragma once

#include "core/ops.h"

/* For an op in the table and a dtype that it has. */
kbench_kernel *reference_kernel(const struct op *op, const struct dtype *dtype);
