/* Gives each operand of a stage its address, and paints the memory around it. */
#pragma once

#include "engine/stage.h"

/* Sets the operand's `args`, `placed` and `fences`. An input that lies in an output comes after
 * that output. `*region` is set if the operand took guarded memory, for the caller to lock once
 * filled. */
bool place_operand(struct stage *stage, int operand, const struct region **region);
