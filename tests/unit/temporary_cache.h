/* cmocka fixtures that point XDG_CACHE_HOME at a new folder, and remove it. */
#pragma once

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static inline int make_cache(void **state) {
    char folder[] = P_tmpdir "/kbench-test-XXXXXX";
    (void)state;
    return !mkdtemp(folder) || setenv("XDG_CACHE_HOME", folder, 1);
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static inline int remove_cache(void **state) {
    const char *folder = getenv("XDG_CACHE_HOME");
    (void)state;
    return !folder || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
