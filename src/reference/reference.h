/* The definition of right: plain scalar C that shares no arithmetic with the SIMD kernels. */
#pragma once

#include "reference/formula.h"

/* For an op in the table and a dtype that it has. */
kbench_kernel *reference_kernel(const struct formula *op, const struct dtype *dtype);
