/* Golden files: one for each op, with the hash of the reference's output for each golden case. */
#pragma once

#include <stdio.h>

#include "call/case.h"
#include "core/hash.h"
#include "ops/registry.h"

enum { GOLDEN_FORMAT = 1, GOLDEN_REVISION = 2 };

struct golden_line {
    struct hash hash;
    char *name;
};

struct golden_file {
    bool exists;
    const char *expression;    /* that the cases are of, to be printed as a comment; or NULL */
    int revision;              /* of the case list that it covers */
    struct golden_line *lines; /* sorted by name */
    size_t count;
    char *damage; /* the first line that could not be read, and why; or NULL */
    size_t damaged_lines;
};

struct goldens {
    struct golden_file *files; /* for each family of ops, by its index */
    size_t count;
    const char *folder; /* NULL for those in the binary */
};

/* The op's golden cases as of a revision of the list. They never depend on the machine. */
struct case_list golden_cases(const struct family *family, int revision);

/* For the ops registered so far, from a folder, or from the binary where `folder` is NULL. A
 * missing file or a damaged line is no error here: golden_audit() reports those. */
bool goldens_load(struct goldens *goldens, const char *folder);
void goldens_free(struct goldens *goldens);

/* Overwrites `text`. False only for a format newer than this kbench. */
bool golden_parse(char *text, struct golden_file *file);
void golden_print(FILE *stream, const struct golden_file *file);
void golden_sort(struct golden_file *file);
void golden_file_free(struct golden_file *file);

/* NULL if there is no line for the name. */
const struct hash *golden_find(const struct golden_file *file, const char *name);
const struct hash *golden_of_case(const struct goldens *goldens, const struct test_case *c);

/* Adds a failed result for each missing, stale or damaged line in the op's file. Only
 * kbench's own ops must have one, and only in a folder that is as recent as they are. */
struct results;
void golden_audit(const struct goldens *goldens, const struct family *family,
                  struct results *results);

/* The same, for an op that must have a file although it is not kbench's own. */
void golden_audit_required(const struct goldens *goldens, const struct family *family,
                           struct results *results);
