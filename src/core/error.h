/* Errors. A function that can fail returns false or NULL and leaves one line that names the
 * cause; callers add context on the way up, and the command line prints it. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

enum exit_code { EXIT_WELL = 0, EXIT_WRONG = 1, EXIT_USAGE = 2, EXIT_UNDECIDED = 3 };

void set_failure(const char *format, ...) PRINTF_LIKE(1);
const char *last_failure(void);

/* Both record the cause and are false; the second puts "context: " before the last cause. */
#define FAIL(...) (set_failure(__VA_ARGS__), false)
#define FAIL_WITHIN(context) FAIL("%s: %s", context, last_failure())

/* Prints "kbench: <message>", with no control character from the text that it quotes, and exits
 * with EXIT_USAGE. */
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1);

/* The same with EXIT_UNDECIDED, where the system refuses memory or a process. */
_Noreturn void die_refused(const char *what);

static inline void require(bool succeeded) {
    if (!succeeded)
        die("%s", last_failure());
}
