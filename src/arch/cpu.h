/* What each architecture tells of its CPU. */
#pragma once

#include <ucontext.h>

#include "arch/machine.h"

/* Sets `cpu`, `features`, and `emulated` if the CPU admits to that. */
void describe_cpu(struct machine *machine);

/* Whether the access that raised SIGSEGV was a write. An emulator may not say. */
bool fault_was_write(const ucontext_t *context);
