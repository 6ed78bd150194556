/* The formats that reports convert to. */
#pragma once

#include <stdio.h>

#include "report/history.h"

/* Name, the file extension that implies it, and whether it holds nothing but times. */
/* clang-format off */
#define FORMATS(X)                   \
    X(markdown,   ".md",   false)    \
    X(json,       ".json", false)    \
    X(html,       ".html", false)    \
    X(csv,        ".csv",  false)    \
    X(junit,      ".xml",  false)    \
    X(gbench,     NULL,    true)     \
    X(bencher,    NULL,    true)     \
    X(bencher_v1, NULL,    true)     \
    X(gha,        NULL,    true)
/* clang-format on */

#define DECLARE_FORMAT(name, ...)                                                                  \
    void print_##name##_report(FILE *out, const struct history *history);
FORMATS(DECLARE_FORMAT)
#undef DECLARE_FORMAT

struct format {
    const char *name, *extension;
    bool only_times;
    void (*print)(FILE *out, const struct history *history);
};

/* By name, in any letter case. Fails with the nearest name. */
const struct format *format_find(const char *name);

/* Fails if this build lacks what the format needs. */
bool format_check(const struct format *format);

/* The one that the path's extension implies, or else Markdown. */
const struct format *format_for_path(const char *path);
