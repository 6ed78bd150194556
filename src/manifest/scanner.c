#include "manifest/scanner.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/memory.h"
#include "core/text.h"

static char *with_plain_line_ends(const char *text) {
    char *copy = copy_text(after_bom((char *)text)), *to = copy;
    for (const char *from = copy; *from; from++)
        if (*from != '\r' || from[1] != '\n')
            *to++ = (char)(*from == '\r'                                    ? '\n'
                           : isspace((unsigned char)*from) && *from != '\n' ? ' '
                                                                            : *from);
    *to = '\0';
    return copy;
}

/* C's comments are taken too, since prototypes are pasted from headers. Two slashes inside a path
 * start none. */
static size_t comment_length(const char *code, const char *at) {
    if (*at == '#' || (at[0] == '/' && at[1] == '/' && (at == code || strchr(" \n;,)", at[-1]))))
        return strcspn(at, "\n");
    const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") ?: strchr(at, '\0') : at;
    return (size_t)(end - at) + (end > at && *end ? 2 : 0);
}

struct document source_create(const char *path, const char *text) {
    struct document source = {copy_text(path), with_plain_line_ends(text), NULL};
    source.code = copy_text(source.text);
    bool quoted = false;
    for (char *at = source.code; *at; at++) {
        quoted = *at == '"' ? !quoted : quoted && *at != '\n';
        for (size_t i = quoted ? 0 : comment_length(source.code, at); i-- > 0;)
            at[i] = at[i] == '\n' ? '\n' : ' ';
    }
    return source;
}

void source_free(struct document *source) {
    free(source->path);
    free(source->text);
    free(source->code);
}

int source_line(const struct document *source, const char *at) {
    int line = 1;
    for (const char *it = source->code; it < at; it++)
        line += *it == '\n';
    return line;
}

bool source_blame(const struct document *source, const char *at) {
    enum { SHOWN = 116 };
    const char *place = source->text + (at - source->code), *start = place;
    while (start > source->text && start[-1] != '\n')
        start--;
    int column = (int)(place - start), caret = 1;
    start += column < SHOWN ? 0 : column - SHOWN / 2;
    for (const char *it = start; it < place; it++)
        caret += (*it & 0xc0) != 0x80; /* a letter of several bytes takes one column */
    int length = (int)strcspn(start, "\n");
    return FAIL("%s:%d:%d: %s\n  %.*s\n  %*s", source->path, source_line(source, at), column + 1,
                last_failure(), length < SHOWN ? length : SHOWN, start, caret, "^");
}

const char *scan_next(struct scanner *scanner) {
    return scanner->at += strspn(scanner->at, scanner->in_parentheses ? " \n" : " ");
}

bool scan_sign(struct scanner *scanner, char sign) {
    bool found = *scan_next(scanner) == sign;
    scanner->at += found;
    return found;
}

struct excerpt scan_word(struct scanner *scanner, const char *others) {
    const char *start = scan_next(scanner);
    for (char c;
         (c = *scanner->at) && (isalnum((unsigned char)c) || c == '_' || strchr(others, c));)
        scanner->at++;
    return (struct excerpt){start, (int)(scanner->at - start)};
}

struct excerpt scan_until(struct scanner *scanner, const char *ends) {
    const char *start = scan_next(scanner);
    while (*scanner->at && *scanner->at != '\n' && !strchr(ends, *scanner->at))
        scanner->at++;
    const char *end = scanner->at;
    while (end > start && end[-1] == ' ')
        end--;
    return (struct excerpt){start, (int)(end - start)};
}

bool scan_unexpected(struct scanner *scanner, const char *wanted) {
    const struct document *source = scanner->source;
    const char *at = scan_next(scanner);
    if (!*at || *at == '\n') {
        while (at > source->code && isspace((unsigned char)at[-1]))
            at--;
        return REFUSE_AT(source, at, "expected %s, but the line ends", wanted);
    }
    if (!isascii(*at) || !isprint(*at))
        return REFUSE_AT(source, at, "expected %s, not a character outside printable ASCII",
                         wanted);
    struct excerpt word = scan_word(scanner, "");
    return REFUSE_AT(source, at, "expected %s, not '%.*s'", wanted,
                     word.length > 40 ? 40 : word.length ?: 1, at);
}

bool excerpt_is(struct excerpt excerpt, const char *text) {
    return (size_t)excerpt.length == strlen(text) &&
           (!excerpt.length || strncasecmp(excerpt.at, text, (size_t)excerpt.length) == 0);
}

bool excerpts_equal(struct excerpt a, struct excerpt b) {
    return a.length == b.length && (!a.length || memcmp(a.at, b.at, (size_t)a.length) == 0);
}

char *excerpt_text(struct excerpt excerpt) {
    return format_text("%.*s", excerpt.length, excerpt.at ?: "");
}
