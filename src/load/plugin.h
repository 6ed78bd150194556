/* A shared library that exports kbench_<op>_<dtype> functions, as an implementation. */
#pragma once

#include "load/impl.h"

/* To time them together each takes a loader namespace, and glibc has few. */
enum { MAX_PLUGINS = 8 };

/* From "[NAME=]FILE". The name is by default the file's own: "mine" for dir/libmine.so.1. NULL and
 * a failure if the file cannot be loaded, has no kernels, misspells one or has a bad contract. Its
 * ops must be registered first. */
struct impl *plugin_load(const char *option);

/* "mine" for dir/libmine.so.1. To be freed. */
char *library_name(const char *path);

/* Splits such an option. Gives the name, to be freed, or NULL and a failure. */
char *plugin_name(const char *option, const char **path);
