/* The folder $XDG_CACHE_HOME/kbench, or ~/.cache/kbench. An entry is one file that ends with a
 * hash of what comes before, and appears by rename, so runs may share the folder without locks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CACHE_BYTES = 512 << 20 };

/* Made on first use, for this user alone. NULL and a failure if it cannot be used. */
const char *cache_folder(void);

/* The path of an entry that is there and undamaged, to be freed; or NULL. */
char *cache_find(const char *name);

/* Makes an entry of a finished file in the cache's folder. */
bool cache_adopt(const char *path, const char *name);

bool cache_save_text(const char *name, const char *text);

/* To be freed; NULL if there is no such entry. */
char *cache_load_text(const char *name);

/* Removes the least recently used files until they fit. Those named *.tuned go last, since no
 * compiler can make them again. */
void cache_trim(int64_t bytes);
