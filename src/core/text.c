#include "core/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "core/memory.h"

static char *format_list(const char *format, va_list args) {
    char *text;
    if (vasprintf(&text, format, args) < 0)
        die("out of memory");
    return text;
}

char *format_text(const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = format_list(format, args);
    va_end(args);
    return text;
}

char *copy_text(const char *text) {
    return text ? format_text("%s", text) : NULL;
}

void append_text(char **text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    AUTO_FREE char *tail = format_list(format, args);
    va_end(args);
    AUTO_FREE char *head = *text;
    *text = format_text("%s%s", head ? head : "", tail);
}

FILE *text_open(struct text_stream *text) {
    text->stream = open_memstream(&text->text, &text->length);
    if (!text->stream)
        die("out of memory");
    return text->stream;
}

char *text_close(struct text_stream *text) {
    if (ferror(text->stream) || fclose(text->stream) != 0)
        die("out of memory");
    return text->text;
}

char *next_field(char **rest, const char *separators) {
    char *field = strsep(rest, separators);
    if (!field)
        return NULL;
    while (isspace((unsigned char)*field))
        field++;
    for (size_t length = strlen(field); length && isspace((unsigned char)field[length - 1]);)
        field[--length] = '\0';
    return field;
}

const char *after_prefix(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncasecmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *last_lines(const char *text, size_t size) {
    size_t length = strlen(text);
    if (length < size)
        return text;
    const char *start = text + length - (size - 1), *line_end = strchr(start, '\n');
    return line_end && line_end[1] ? line_end + 1 : start;
}

char *after_bom(char *text) {
    return after_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;
}

char *shell_quote(const char *text) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*text && !text[strspn(text, plain)])
        return copy_text(text);
    char *quoted = allocate(4 * strlen(text) + 3, 1);
    char *end = quoted;
    *end++ = '\'';
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\'';
    return quoted;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours, over the first letters. */
static size_t edit_distance(const char *a, const char *b) {
    enum { LETTERS = 63 };
    size_t rows = strnlen(a, LETTERS), columns = strnlen(b, LETTERS);
    size_t cost[LETTERS + 1][LETTERS + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[rows][columns];
}

void nearest_offer(struct nearest *nearest, const char *candidate) {
    size_t distance = edit_distance(nearest->typed, candidate);
    if (nearest->best[0] && distance >= nearest->distance)
        return;
    nearest->distance = distance;
    snprintf(nearest->best, sizeof nearest->best, "%s", candidate);
}

bool nearest_is_close(const struct nearest *nearest) {
    return nearest->best[0] && nearest->distance <= MAX(strlen(nearest->typed) / 3, 1);
}

void set_unknown_failure(const struct nearest *nearest, const char *what) {
    set_failure("unknown %s '%.200s'", what, nearest->typed);
    if (nearest_is_close(nearest))
        set_failure("%s; did you mean '%s'?", last_failure(), nearest->best);
}

int find_name(const char *typed, const char *const *names, size_t count, const char *what) {
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(typed, names[i]) == 0)
            return (int)i;
    struct nearest nearest = {.typed = typed};
    for (size_t i = 0; i < count; i++)
        nearest_offer(&nearest, names[i]);
    set_unknown_failure(&nearest, what);
    for (size_t i = 0; i < count && !nearest_is_close(&nearest); i++)
        set_failure("%s%s%s", last_failure(), i ? ", " : "; the choices are ", names[i]);
    return -1;
}
