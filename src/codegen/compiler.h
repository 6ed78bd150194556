/* The system's C compiler: the words of $CC, or else cc. No shell is involved. */
#pragma once

#include <stdbool.h>

/* Text that changes when the compiler does, found without running it. To be freed; NULL and a
 * failure if there is no compiler. */
char *compiler_identity(void);

/* Runs it with `flags`, separated by spaces, then `arguments`, which end with NULL, and with
 * `input` as standard input. Fails with its first error. */
bool compiler_run(const char *flags, const char *const *arguments, const char *input);
