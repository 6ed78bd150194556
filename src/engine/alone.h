/* A math function's result for an element must not depend on its neighbours, its lane or the
 * length of the array. */
#pragma once

#include "engine/stage.h"

/* After a call that passed, on values of PATTERN_NEIGHBOURS or the user's own: gives the kernel
 * each element alone, and sets `finding` if any result has other bits than in that call. */
void compare_with_each_alone(struct stage *stage, const struct kernel *kernel,
                             struct finding *finding);
