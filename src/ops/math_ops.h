/* Math functions as ops. They have a reference, and only users bring kernels. */
#pragma once

/* Each function, at each float format. */
void register_math_ops(void);
