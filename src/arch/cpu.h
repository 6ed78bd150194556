/* What each architecture tells of its CPU. */
#pragma once

#include <ucontext.h>

#include "arch/machine.h"

/* Sets `cpu`, `features`, and `emulated` if the CPU admits to that. */
void describe_cpu(struct machine *machine);

/* Whether the access that raised SIGSEGV was a write. An emulator may not say. */
bool fault_was_write(const ucontext_t *context);

/* Marks a signal handler. QEMU enters one with the stack 8 bytes out of line on x86. */
#if __has_attribute(force_align_arg_pointer)
#define SIGNAL_HANDLER __attribute__((force_align_arg_pointer))
#else
#define SIGNAL_HANDLER
#endif
