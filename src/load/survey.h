/* What a library exports, learnt by loading it in a worker. */
#pragma once

#include "engine/library.h"

struct survey {
    struct library *library;
    char **functions, **variables; /* that the file itself defines, or its kbench_lookup() gives */
    size_t function_count, variable_count;
    char *contract; /* the text of its kbench_contract, or NULL */
};

/* `file` is as dlopen() takes it. `wanted` are the names to ask its kbench_lookup() for; the list
 * ends with NULL. Fails, with no harm done, if loading crashes, hangs or exits. */
bool survey_library(const char *file, char *const *wanted, struct survey *survey);

/* The library stays. */
void survey_free(struct survey *survey);

/* A path as dlopen() takes it, to be freed; NULL and a failure if there is no such file. */
char *loadable_path(const char *path);

/* Why no kernel of the library can pass, to be freed; or NULL. */
char *library_loading_fault(const struct library *library);
