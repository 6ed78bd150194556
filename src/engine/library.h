/* A user's shared library. Only workers load one, and none unloads it, so kbench itself never runs
 * its code, and whatever threads it starts are there when it is called. */
#pragma once

#include <link.h>

#include "engine/environment.h"
#include "ops/function.h"

struct library {
    char *file;                             /* as dlopen() takes it */
    uint64_t control_before, control_after; /* the FP control bits around loading; since restored */
    struct variables_read *variables;

    /* Only in a worker that has loaded it. */
    void *handle;
    const struct link_map *map;
};

struct library *library_create(const char *file);

/* glibc sets aside too little thread-local storage for several libraries that use OpenMP, and reads
 * the setting only at start-up. So this starts the program again, once, with more. */
void restart_with_room_for_libraries(char *const *argv);

/* All that follows is for workers. */

/* A namespace of its own keeps two builds of a library apart. It comes with its own C library,
 * which suits only code that keeps to one thread and loads nothing more. */
bool library_load(struct library *library, bool own_namespace);

/* Moves its code, and that of its dependencies, from the file's pages to new ones at the same
 * addresses. Code that is very large, or that the system forbids this for, stays where it is. */
void library_copy_code(const struct library *library, uint64_t random);

/* Loads the function's library and finds its address, if that is still to do. */
bool function_bind(struct function *function);

struct found {
    void *address; /* or NULL */
    bool by_lookup;
};

/* The only way to a name in a loaded library. It asks the library's own kbench_lookup() first, and
 * then the loader, which also searches the library's dependencies. */
struct found library_find(const struct library *library, const char *name);

struct export {
    const char *name;
    bool is_data;
    size_t size;
};

/* The symbols that the file itself defines, not those of its dependencies. To be freed. */
struct export *library_exports(const struct library *library, size_t *count);

/* Whether it, or a dependency, can read variables without getenv(). */
bool library_reads_whole_environment(const struct library *library);

/* The C library, the loader, and the runtimes of compilers: no part of any kernel. */
bool is_system_library(const char *path);

/* Changes when the static variables of the library or of its dependencies do. NULL stands for
 * kbench itself. */
uint64_t library_statics_hash(const struct library *library);
