/* Marks a signal handler. QEMU enters one with the stack 8 bytes out of line on x86. */
#pragma once

#if __has_attribute(force_align_arg_pointer)
#define SIGNAL_HANDLER __attribute__((force_align_arg_pointer))
#else
#define SIGNAL_HANDLER
#endif
