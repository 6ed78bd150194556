/* Strings. Returned text is the caller's to free. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "core/error.h"

char *format_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* NULL gives NULL. */
char *copy_text(const char *text);

/* Appends to `*text`, which may start as NULL. For short text: use a stream for long text. */
void append_text(char **text, const char *format, ...) PRINTF_LIKE(2);

/* Long text, written to a stream. Closing gives the text. */
struct text_stream {
    FILE *stream;
    char *text;
    size_t length;
};
FILE *text_open(struct text_stream *text);
char *text_close(struct text_stream *text) __attribute__((returns_nonnull));

/* Cuts the next field off `*rest` in place, trimmed of white space. NULL when none is left. */
char *next_field(char **rest, const char *separators);

/* What follows `prefix`, in any letter case, or NULL. */
const char *after_prefix(const char *text, const char *prefix);

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* The end of the text, from the start of a line if it can, that fits `size` bytes with its NUL. */
const char *last_lines(const char *text, size_t size);

/* Skips a UTF-8 byte order mark. */
char *after_bom(char *text);

/* The text as one word of a POSIX shell command. */
char *shell_quote(const char *text);

/* Finds the name nearest to a misspelt one: offer each candidate, then read `best`. */
struct nearest {
    const char *typed;
    char best[64];
    size_t distance;
};
void nearest_offer(struct nearest *nearest, const char *candidate);

/* Whether a slip of the fingers explains the difference. */
bool nearest_is_close(const struct nearest *nearest);

/* Fails with "unknown <what> '<typed>'", and suggests the best if it is close. */
void set_unknown_failure(const struct nearest *nearest, const char *what);

/* The index of `typed` in `names`, in any letter case, or -1 and a failure with a suggestion. */
int find_name(const char *typed, const char *const *names, size_t count, const char *what);
