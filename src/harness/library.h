/* Opens a stranger's shared library safely, and looks inside it. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct library {
    void *handle;
    const struct link_map *map;
    bool own_namespace;
    uint64_t control_before, control_after; /* the FP control bits around loading; since restored */
};

/* Loads it into a namespace of its own, for good. Fails, with no harm done, if loading or
 * unloading would crash, hang or exit. */
bool library_open(struct library *library, const char *path);

struct export {
    const char *name;
    bool is_data;
    size_t size;
};

/* The symbols that the file itself defines, not those of its dependencies. To be freed. */
struct export *library_exports(const struct library *library, size_t *count);

/* Changes when the static variables of the library or of its dependencies do. NULL stands for
 * kbench itself. */
uint64_t library_statics_hash(const struct library *library);
