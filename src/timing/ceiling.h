/* The ceiling of any op, as kernels that move its bytes and compute nothing. */
#pragma once

#include "engine/stage.h"

/* Appends one for each way that could be the fastest on the staged call; there is always one. They
 * last until the next such call. */
void add_ceilings(const struct stage *stage, struct kernel **kernels, size_t *count);
