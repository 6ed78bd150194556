#include "codegen/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/hash.h"
#include "core/memory.h"
#include "core/text.h"

/* What is in it gets loaded as code, so nobody else may be able to write there. */
static bool make_private(const char *folder) {
    struct stat status;
    if (!make_directories(folder, 0700))
        return false;
    if (stat(folder, &status) != 0 || access(folder, W_OK | X_OK) != 0)
        return FAIL("cannot write in %s: %s", folder, strerror(errno));
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 022)
        return FAIL("%s is not a folder that only you can write in", folder);
    return true;
}

const char *cache_folder(void) {
    static char *folder;
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    free(folder);
    folder = base && *base == '/' ? format_text("%s/kbench", base)
             : home && *home      ? format_text("%s/.cache/kbench", home)
                                  : NULL;
    return (folder ? make_private(folder) : FAIL("neither XDG_CACHE_HOME nor HOME is set")) ? folder
                                                                                            : NULL;
}

/* The hash of a file but for its last `skipped` bytes, which go in `rest`. Empty on failure. */
static struct hash hash_file(int file, off_t skipped, char *rest) {
    struct hash hash = {0};
    off_t size = lseek(file, 0, SEEK_END);
    char *bytes = size > skipped ? mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0)
                                 : MAP_FAILED;
    if (bytes != MAP_FAILED) {
        hash = hash_bytes(bytes, size - skipped);
        memcpy(rest, bytes + size - skipped, skipped);
        munmap(bytes, size);
    }
    return hash;
}

static char *entry_path(const char *name) {
    const char *folder = cache_folder();
    return folder ? format_text("%s/%s", folder, name) : NULL;
}

char *cache_find(const char *name) {
    char *path = entry_path(name);
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    struct hash seal = {0};
    if (file >= 0) {
        struct hash hash = hash_file(file, HASH_DIGITS, seal.hex);
        futimens(file, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}});
        close(file);
        if (*hash.hex && hashes_equal(hash, seal))
            return path;
    }
    free(path);
    return NULL;
}

bool cache_adopt(const char *path, const char *name) {
    AUTO_FREE char *entry = entry_path(name);
    int file = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
    bool adopted = entry && file >= 0 && fchmod(file, 0600) == 0 &&
                   write(file, hash_file(file, 0, (char[1]){0}).hex, HASH_DIGITS) == HASH_DIGITS &&
                   rename(path, entry) == 0;
    if (!adopted)
        set_failure("cannot add %s to the cache: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    cache_trim(CACHE_BYTES);
    return adopted;
}

bool cache_save_text(const char *name, const char *text) {
    AUTO_FREE char *path = entry_path(name);
    AUTO_FREE char *sealed = format_text("%s%s", text, hash_bytes(text, strlen(text)).hex);
    return path && write_text_file(path, sealed);
}

char *cache_load_text(const char *name) {
    AUTO_FREE char *path = cache_find(name);
    size_t length;
    char *text = path ? read_file(path, CACHE_BYTES, &length) : NULL;
    if (text && length >= HASH_DIGITS)
        text[length - HASH_DIGITS] = '\0';
    return text;
}

struct entry {
    const char *name;
    int64_t bytes;
    double worth;
};

static int by_worth(const void *a, const void *b) {
    double first = ((const struct entry *)a)->worth, second = ((const struct entry *)b)->worth;
    return (first > second) - (first < second);
}

void cache_trim(int64_t bytes) {
    const char *folder = cache_folder();
    struct dirent **names;
    int count = folder ? scandir(folder, &names, NULL, NULL) : -1;
    if (count < 0)
        return;
    int directory = open(folder, O_PATH | O_CLOEXEC);
    AUTO_FREE struct entry *entries = allocate(count, sizeof *entries);
    for (int i = 0; i < count; i++) {
        struct stat status;
        const char *name = entries[i].name = names[i]->d_name;
        if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
            continue;
        bytes -= entries[i].bytes = 512 * status.st_blocks;
        entries[i].worth = (double)status.st_atim.tv_sec + 1e-9 * (double)status.st_atim.tv_nsec +
                           (strstr(name, ".tuned") ? 1e10 : 0);
    }
    qsort(entries, count, sizeof *entries, by_worth);
    for (int i = 0; i < count && bytes < 0; i++)
        if (unlinkat(directory, entries[i].name, 0) == 0)
            bytes += entries[i].bytes;
    close(directory);
    while (count > 0)
        free(names[--count]);
    free(names);
}
