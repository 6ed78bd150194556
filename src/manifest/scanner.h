/* A manifest's text, taken word by word, and errors that point into it. */
#pragma once

#include <stddef.h>

#include "core/error.h"

struct document {
    char *path;
    char *text; /* with every line ended by \n */
    char *code; /* the same, with spaces in place of comments */
};

/* A stretch of a source's code. An absent one has no length. */
struct excerpt {
    const char *at;
    int length;
};

#define EXCERPT(it) (it).length, (it).at /* for "%.*s" */

struct scanner {
    const struct document *source;
    const char *at;
    bool in_parentheses; /* where the end of a line is only a space */
};

struct document source_create(const char *path, const char *text);
void source_free(struct document *source);

/* Gives the last failure the file and line of `at`, and a caret under it. Is false. */
bool source_blame(const struct document *source, const char *at);

#define REFUSE_AT(source, at, ...) (set_failure(__VA_ARGS__), source_blame(source, at), false)

int source_line(const struct document *source, const char *at);

/* Skips spaces, and gives where the next word or sign starts. */
const char *scan_next(struct scanner *scanner);

bool scan_sign(struct scanner *scanner, char sign);

/* Letters, digits and underscores, and any of `others`. */
struct excerpt scan_word(struct scanner *scanner, const char *others);

/* All up to the next of `ends` or the end of the line, without the spaces around it. */
struct excerpt scan_until(struct scanner *scanner, const char *ends);

/* Fails with "expected <wanted>", and what is there instead. */
bool scan_unexpected(struct scanner *scanner, const char *wanted);

/* In any letter case. */
bool excerpt_is(struct excerpt excerpt, const char *text);
bool excerpts_equal(struct excerpt a, struct excerpt b);

/* To be freed. */
char *excerpt_text(struct excerpt excerpt);
