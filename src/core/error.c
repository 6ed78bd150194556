#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/progress.h"

enum { LONGEST_MESSAGE = 8192 };

static _Thread_local char failure[LONGEST_MESSAGE];

void set_failure(const char *format, ...) {
    char message[LONGEST_MESSAGE]; /* an argument may be the last failure itself */
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    memcpy(failure, message, strlen(message) + 1);
}

const char *last_failure(void) {
    return failure;
}

/* Where the first line ends: before an excerpt with a caret under it, or else at the end. */
static const char *end_of_cause(const char *message) {
    const char *caret = strrchr(message, '\n'), *excerpt = NULL;
    if (caret && strcmp(caret + strspn(caret, "\n "), "^") == 0)
        excerpt = memrchr(message, '\n', caret - message);
    return excerpt ? excerpt : message + strlen(message);
}

void die(const char *format, ...) {
    char message[LONGEST_MESSAGE];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    char line[3 * LONGEST_MESSAGE], *end = line;
    for (const char *at = message, *excerpt = end_of_cause(message); *at; at++) {
        bool is_control = (unsigned char)*at < ' ' && !(*at == '\n' && at >= excerpt);
        if (is_control) /* its picture, from U+2400 on, keeps to one column */
            end = stpcpy(end, "\xe2\x90");
        *end++ = (char)(is_control ? 0x80 + *at : *at);
    }
    progress_clear();
    fprintf(stderr, "kbench: %.*s\n", (int)(end - line), line);
    exit(EXIT_USAGE);
}

void die_refused(const char *what) {
    progress_clear();
    fprintf(stderr, "kbench: could not tell, as the system refused %s\n", what);
    exit(EXIT_UNDECIDED);
}
