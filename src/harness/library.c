#include "harness/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "harness/fp_state.h"
#include "harness/isolate.h"

enum { LOADING_SECONDS = 4, LARGEST_LIBRARY = 1 << 30 };

extern void __asan_init(void) __attribute__((weak));

/* A process has room for one AddressSanitizer, so a library that uses it must share kbench's. */
static bool shares_sanitizer(const char *path) {
    size_t size = 0;
    AUTO_FREE char *bytes = __asan_init ? read_file(path, LARGEST_LIBRARY, &size) : NULL;
    return bytes && memmem(bytes, size, "__asan_init", strlen("__asan_init"));
}

static void *load(const char *path, bool own_namespace) {
    return dlmopen(own_namespace ? LM_ID_NEWLM : LM_ID_BASE, path, RTLD_NOW | RTLD_LOCAL);
}

struct trial {
    const char *path;
    bool own_namespace, loaded;
};

static void try_loading(void *context) {
    struct trial *trial = context;
    void *handle = load(trial->path, trial->own_namespace);
    trial->loaded = true;
    if (handle)
        dlclose(handle); /* a destructor that exits would set kbench's exit code */
}

static bool survives_loading(const char *path, bool own_namespace) {
    struct trial *trial = shared_allocate(1, sizeof *trial);
    *trial = (struct trial){path, own_namespace, false};
    struct ending ending = isolate(try_loading, trial, LOADING_SECONDS);
    bool loaded = trial->loaded;
    shared_free(trial, 1, sizeof *trial);
    if (ending.code == SIGBUS && !loaded)
        return FAIL("it crashed with SIGBUS while being loaded; is the file cut short?");
    return ending.kind == ENDED_WELL ||
           FAIL("it %s while being %s", ending_label(ending).text, loaded ? "unloaded" : "loaded");
}

/* Without the file's own name, which the caller gives. */
static const char *loader_error(const char *path) {
    const char *error = dlerror();
    AUTO_FREE char *prefix = format_text("%s: ", path);
    const char *cause = after_prefix(error, prefix);
    return cause ? cause : error;
}

bool library_open(struct library *library, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL("%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL("it is not a file");
    /* The loader would search its own folders for a name without a slash. */
    AUTO_FREE char *file = format_text("%s%s", strchr(path, '/') ? "" : "./", path);
    *library = (struct library){.own_namespace = !shares_sanitizer(file)};
    if (!survives_loading(file, library->own_namespace))
        return false;

    int output = dup(STDOUT_FILENO); /* a constructor's greeting must not land in a report */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    library->control_before = fp_control();
    library->handle = load(file, library->own_namespace);
    library->control_after = fp_control();
    fp_reset(library->control_before);
    dup2(output, STDOUT_FILENO);
    close(output);
    if (!library->handle)
        return FAIL("%s", loader_error(file));
    return dlinfo(library->handle, RTLD_DI_LINKMAP, &library->map) == 0 || FAIL("%s", dlerror());
}

static const void *dynamic_table(const struct link_map *map, Elf64_Sxword tag) {
    for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag) /* the loader relocates the entry only where it is writable */
            return (const void *)(entry->d_un.d_ptr +
                                  (entry->d_un.d_ptr < map->l_addr ? map->l_addr : 0));
    return NULL;
}

/* ELF records it only in the hash tables: the last symbol ends the last bucket's chain. */
static size_t symbol_count(const struct link_map *map) {
    const uint32_t *table = dynamic_table(map, DT_HASH);
    if (table)
        return table[1];
    table = dynamic_table(map, DT_GNU_HASH);
    if (!table)
        return 0;
    uint32_t bucket_count = table[0], first_hashed = table[1], last = 0;
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2], *chains = buckets + bucket_count;
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last == 0)
        return 0;
    while (!(chains[last - first_hashed] & 1))
        last++;
    return (size_t)last + 1;
}

struct export *library_exports(const struct library *library, size_t *count) {
    const Elf64_Sym *symbols = dynamic_table(library->map, DT_SYMTAB);
    const char *names = dynamic_table(library->map, DT_STRTAB);
    struct export *exports = NULL;
    *count = 0;
    for (size_t i = 0, total = symbol_count(library->map); i < total; i++) {
        const Elf64_Sym *symbol = &symbols[i];
        if (symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS)
            APPEND(exports, *count,
                   (struct export){names + symbol->st_name,
                                   ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT, symbol->st_size});
    }
    return exports;
}

__attribute__((no_sanitize("address"))) static uint64_t hash_words(uint64_t hash, uintptr_t start,
                                                                   uintptr_t end) {
    for (uintptr_t at = start & ~(uintptr_t)7; at < end; at += 8)
        hash = (hash << 5 | hash >> 59) * 3 + *(const volatile uint64_t *)at;
    return hash;
}

static uint64_t hash_statics(uint64_t hash, const struct link_map *map) {
    Dl_info info;
    if (!dladdr(map->l_ld, &info))
        return hash;
    const Elf64_Ehdr *header = info.dli_fbase;
    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++)
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            hash = hash_words(hash, map->l_addr + segment->p_vaddr,
                              map->l_addr + segment->p_vaddr + segment->p_memsz);
    return hash;
}

uint64_t library_statics_hash(const struct library *library) {
    if (!library)
        return hash_statics(0, _r_debug.r_map);
    uint64_t hash = hash_statics(0, library->map);
    for (const struct link_map *map = library->map->l_next; map && library->own_namespace;
         map = map->l_next)
        if (!strstr(map->l_name, "/libc.so") && !strstr(map->l_name, "/ld-linux"))
            hash = hash_statics(hash, map);
    return hash;
}
