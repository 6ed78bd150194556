#pragma once

#include "load/impl.h"
#include "result/result.h"

/* Gives the result the kbench command that repeats one case, check or probe on one kernel. It
 * starts with the environment variables that the kernel's library read. */
void set_replay(struct result *result, const struct kernel *kernel, const char *name);
