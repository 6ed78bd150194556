/* The libraries that manifests name, and those that take their place. Each is surveyed once. */
#pragma once

#include "load/survey.h"
#include "manifest/manifest.h"

struct named_library {
    char *file;        /* as dlopen() takes it */
    char *name, *path; /* for an implementation, and as it was typed */
    struct survey survey;
};

struct libraries {
    struct named_library **items;
    size_t count;
    size_t replacements; /* so many, from the first, were given on the command line */
    char **wanted;       /* every name that is no pattern, for kbench_lookup(); ends with NULL */
};

/* `plugins` is NULL, or options of the form [NAME=]FILE that end with NULL. */
bool libraries_open(struct libraries *libraries, const struct manifest *manifests, size_t count,
                    const char *const *plugins);

/* Those that hold the entry's implementations. NULL on failure. */
struct named_library *const *libraries_of_entry(struct libraries *libraries,
                                                const struct manifest *manifest,
                                                const struct op_entry *entry, size_t *count);

/* The one that its line names, or else the last of the entry's that has it. NULL on failure. */
struct library *library_of_helper(struct libraries *libraries, const struct manifest *manifest,
                                  const struct op_entry *entry, const struct helper *helper);
