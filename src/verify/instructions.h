/* Holds a kernel to the CPU features in its contract. */
#pragma once

#include "verify/sweep.h"

/* Looks at the code of the tracer's hits from number `from` on. If an instruction in the kernel's
 * own library needs more than the contract names, sets `finding` and gives true. */
bool find_forbidden_instruction(const struct kernel *kernel, size_t from, struct finding *finding);

/* The same for a sweep, whose last call then fails. A process reports only the first. */
void sweep_check_instructions(struct sweep *sweep, size_t from);
