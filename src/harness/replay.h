#pragma once

#include "harness/impl.h"

/* The kbench command that repeats one case, check or probe on one kernel. To be freed. */
char *replay_command(const struct impl *impl, const struct formula *op, struct contract contract,
                     const char *name);
