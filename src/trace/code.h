/* The machine code under test, in a worker that has loaded it. */
#pragma once

#include "arch/instruction.h"

/* Chooses the code that this function may run, and makes it writable: users' libraries, or the
 * built-in kernels. Fails if the system does not allow it. */
bool code_make_writable(uintptr_t function);

/* All that follows is safe in a signal handler. */
bool is_users_code(uintptr_t address);
bool is_same_code(uintptr_t a, uintptr_t b); /* both are in one library of the user's */
struct code code_read(uintptr_t address);

/* As many bytes as a breakpoint has. */
void code_write(uintptr_t address, const uint8_t *bytes);

/* Stands for the address in any worker, wherever that one has loaded the library. */
uint64_t code_key(uintptr_t address);
