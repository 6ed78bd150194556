/* Reports read from files. */
#pragma once

#include "report/names.h"
#include "report/report.h"

/* All zero is an empty one. */
struct archive {
    struct report *reports; /* as they were read; a merged file gives several */
    size_t count;
    struct names text; /* all that the reports and results point to, each string once */
};

/* Adds a file's reports, or none of them and fails with the file and the cause. */
bool archive_read(struct archive *archive, const char *path);

/* The same for `length` bytes and a NUL. */
bool archive_parse(struct archive *archive, const char *text, size_t length, const char *file);

void archive_free(struct archive *archive);
