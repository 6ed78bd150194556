#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

void die(const char *format, ...) {
    va_list args;
    va_start(args, format);
    fputs("kbench: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(EXIT_USAGE);
}
