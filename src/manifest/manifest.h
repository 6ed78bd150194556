/* A manifest as it is written: docs/manifests.md describes its lines. */
#pragma once

#include "manifest/signature.h"

/* A `reference` or a `prepare` line. */
struct helper {
    const char *at; /* NULL where there is no such line */
    struct excerpt symbol, library, expression;
    struct signature *signature; /* NULL where it has the op's first prototype */
};

/* A `contract` or a `known-failure` line. */
struct rule {
    struct excerpt impls; /* a glob; absent for all */
    struct excerpt words;
    bool is_known_failure; /* and so its one word is a glob of checks */
};

/* An `op` line, and those below it. */
struct op_entry {
    struct excerpt name, library;
    struct signature **signatures;
    size_t signature_count;
    struct helper reference, prepare;
    struct rule *rules;
    size_t rule_count;
};

struct manifest {
    struct document source;
    struct op_entry *entries;
    size_t count;
};

/* Finds every mistake that shows without the libraries. It is to be freed even if it fails. */
bool manifest_parse(const char *path, const char *text, struct manifest *manifest);
void manifest_free(struct manifest *manifest);

/* Adds a contract line's words. */
bool rule_add_words(const struct document *source, const struct rule *rule,
                    struct contract *contract);

/* The globs that a pattern's lists stand for. Each is to be freed, and so is the list. */
char **expand_lists(struct excerpt pattern, size_t *count);
