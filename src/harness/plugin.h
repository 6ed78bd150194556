/* A shared library that exports kbench_<op>_<dtype> functions, as an implementation. */
#pragma once

#include "harness/impl.h"

/* Each takes a loader namespace, and glibc has few. */
enum { MAX_PLUGINS = 8 };

/* `name` may be NULL for the file's own: "mine" for dir/libmine.so.1. NULL and a failure if the
 * file cannot be loaded, has no kernels, misspells one or has a bad contract. `expression` is an op
 * to accept beside those in the table, or NULL. */
struct impl *plugin_load(const char *name, const char *path, const struct formula *expression);

/* The same from "[NAME=]FILE". */
struct impl *plugin_load_option(const char *option, const struct formula *expression);

/* Why none of the implementation's kernels can pass, to be freed; or NULL. */
char *plugin_loading_fault(const struct impl *impl);
