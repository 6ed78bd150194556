#include "engine/library.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "arch/fp_state.h"
#include "arch/machine.h"
#include "core/memory.h"
#include "core/text.h"
#include "engine/workers.h"

/* Starting Python with PyTorch, or .NET, takes several. */
enum { LOADING_SECONDS = 20 };

enum { MOST_COPIED_BYTES = 64 << 20 }; /* of one file's code, for each process */

struct library *library_create(const char *file) {
    struct library *library = keep_for_good(allocate(1, sizeof *library));
    library->file = copy_text(file);
    library->variables = shared_allocate(1, sizeof *library->variables);
    return library;
}

void restart_with_room_for_libraries(char *const *argv) {
    const char *tunables = getenv("GLIBC_TUNABLES") ?: "";
    if (strstr(tunables, "optional_static_tls") || this_machine()->emulated)
        return;
    AUTO_FREE char *more = format_text("glibc.rtld.nns=16:glibc.rtld.optional_static_tls=65536%s%s",
                                       *tunables ? ":" : "", tunables);
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    if (program && setenv("GLIBC_TUNABLES", more, true) == 0)
        execv(program, argv);
}

/* Without the file's own name, which the caller gives. */
static const char *loader_error(const char *file) {
    const char *error = dlerror();
    AUTO_FREE char *prefix = format_text("%s: ", file);
    return after_prefix(error, prefix) ?: error;
}

static void allow_loading(void) {
    worker_allow(LOADING_SECONDS * (this_machine()->emulated ? 10 : 1));
}

bool library_load(struct library *library, bool own_namespace) {
    if (library->handle)
        return true;
    watch_environment(library->variables);
    allow_loading();
    library->control_before = fp_state().control;
    library->handle = own_namespace ? dlmopen(LM_ID_NEWLM, library->file, RTLD_NOW)
                                    : dlopen(library->file, RTLD_NOW | RTLD_LOCAL);
    library->control_after = fp_state().control;
    fp_reset(library->control_before);
    worker_catch_signals(); /* a language's runtime may have put its own handlers there */
    worker_allow(0);
    if (!library->handle)
        return FAIL("%s", loader_error(library->file));
    return dlinfo(library->handle, RTLD_DI_LINKMAP, &library->map) == 0 || FAIL("%s", dlerror());
}

static void *own_symbol(const struct library *library, const char *name) {
    void *address = dlsym(library->handle, name);
    struct link_map *map = NULL;
    return address && dladdr1(address, &(Dl_info){0}, (void **)&map, RTLD_DL_LINKMAP) &&
                   map == library->map
               ? address
               : NULL;
}

static void *ask_lookup(const struct library *library, const char *name) {
    void *(*lookup)(const char *name) = own_symbol(library, "kbench_lookup");
    if (!lookup)
        return NULL;
    allow_loading();
    uint64_t control = fp_state().control;
    void *address = lookup(name);
    fp_reset(control);
    worker_catch_signals();
    worker_allow(0);
    return address;
}

struct found library_find(const struct library *library, const char *name) {
    void *given = ask_lookup(library, name);
    return (struct found){given ?: dlsym(library->handle, name), given != NULL};
}

bool function_bind(struct function *function) {
    struct library *library = function->library;
    if (function->address || !library)
        return true;
    if (!library_load(library, false))
        return FAIL_WITHIN(library->file);
    function->address = library_find(library, function->symbol).address;
    return function->address || FAIL("%s has no function %s", library->file, function->symbol);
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

static bool imports(const struct link_map *map, const char *name) {
    const Elf64_Sym *symbols = dynamic_table(map, DT_SYMTAB);
    const char *names = dynamic_table(map, DT_STRTAB);
    for (size_t i = 0, total = symbol_count(map); i < total; i++)
        if (symbols[i].st_shndx == SHN_UNDEF && strcmp(names + symbols[i].st_name, name) == 0)
            return true;
    return false;
}

bool is_system_library(const char *path) {
    static const char *const names[] = {"libc.so",     "ld-linux",    "libm.so",  "libmvec.so",
                                        "libgcc_s.",   "libstdc++.",  "libc++",   "libgomp.",
                                        "libomp.",     "libpthread.", "libasan.", "libubsan.",
                                        "libclang_rt", "linux-vdso",  "libpython"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (after_prefix(basename(path), names[i]))
            return true;
    return false;
}

bool library_reads_whole_environment(const struct library *library) {
    for (const struct link_map *map = library->map; map; map = map->l_next)
        if (imports(map, "environ") || imports(map, "__environ"))
            return true;
    return false;
}

/* Each word has an odd factor of its own, and none waits for the one before. */
__attribute__((no_sanitize("address", "undefined"))) static uint64_t
hash_words(uint64_t hash, uintptr_t start, uintptr_t end) {
    uint64_t factor = start | 1;
    for (uintptr_t at = start & ~(uintptr_t)7; at < end; at += 8) {
        uint64_t word = *(const volatile uint64_t *)at;
        factor += 0x9e3779b97f4a7c16;
        hash += (word ^ word >> 32) * factor;
    }
    return hash;
}

struct segments {
    const Elf64_Phdr *first, *end;
};

static struct segments segments_of(const struct link_map *map) {
    Dl_info info;
    if (!dladdr(map->l_ld, &info))
        return (struct segments){0};
    const Elf64_Ehdr *header = info.dli_fbase;
    const Elf64_Phdr *first = (const void *)((const char *)header + header->e_phoff);
    return (struct segments){first, first + header->e_phnum};
}

static uint64_t hash_statics(uint64_t hash, const struct link_map *map) {
    struct segments all = segments_of(map);
    for (const Elf64_Phdr *segment = all.first; segment != all.end; segment++)
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            hash = hash_words(hash, map->l_addr + segment->p_vaddr,
                              map->l_addr + segment->p_vaddr + segment->p_memsz);
    return hash;
}

/* What it brought in follows it in the loader's list. */
uint64_t library_statics_hash(const struct library *library) {
    if (!library)
        return hash_statics(0, _r_debug.r_map);
    uint64_t hash = hash_statics(0, library->map);
    for (const struct link_map *map = library->map->l_next; map; map = map->l_next)
        if (!is_system_library(map->l_name))
            hash = hash_statics(hash, map);
    return hash;
}

/* A write makes the system copy the page. It deals out free pages in much the same order to each
 * process, so the first to be written varies. */
__attribute__((no_sanitize("address"))) static void copy_code(uintptr_t address, size_t bytes,
                                                              uint64_t random) {
    size_t page = (size_t)getpagesize(), pages = howmany(address % page + bytes, page);
    char *start = (char *)(address - address % page);
    if (mprotect(start, pages * page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return;
    for (size_t i = 0; i < pages; i++) {
        volatile char *byte = start + (random % pages + i) % pages * page;
        *byte = *byte;
    }
    mprotect(start, pages * page, PROT_READ | PROT_EXEC);
}

void library_copy_code(const struct library *library, uint64_t random) {
    for (const struct link_map *map = library->map; map; map = map->l_next) {
        if (map != library->map && is_system_library(map->l_name))
            continue;
        struct segments all = segments_of(map);
        for (const Elf64_Phdr *segment = all.first; segment != all.end; segment++)
            if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X) &&
                segment->p_memsz <= MOST_COPIED_BYTES)
                copy_code(map->l_addr + segment->p_vaddr, segment->p_memsz, random);
    }
}
