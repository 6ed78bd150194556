#include "codegen/compile.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <unistd.h>

#include "arch/machine.h"
#include "codegen/cache.h"
#include "codegen/compiler.h"
#include "codegen/emit.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/memory.h"
#include "core/text.h"

/* The prelude is the slow part to compile, so it is cached: as a precompiled header, and an object
 * file with the functions that are not inlined. */
struct unit {
    const char *prelude, *body, *flags;
    struct hash prelude_key;
};

static struct hash hash_texts(const char *first, const char *second) {
    AUTO_FREE char *both = format_text("%s\n%s", first, second);
    return hash_bytes(both, strlen(both));
}

static char *find_part(const struct unit *unit, const char *suffix) {
    AUTO_FREE char *name = format_text("%s%s", unit->prelude_key.hex, suffix);
    return cache_find(name);
}

/* The `arguments` write to `scratch`, which becomes the entry. Gives its path, or NULL. */
static char *make_part(const struct unit *unit, const char *suffix, const char *const *arguments,
                       const char *source, const char *scratch) {
    AUTO_FREE char *name = format_text("%s%s", unit->prelude_key.hex, suffix);
    bool made = compiler_run(unit->flags, arguments, source) && cache_adopt(scratch, name);
    return made ? cache_find(name) : NULL;
}

/* Both compilers look for a .gch file beside the header that they are told to -include. */
static bool link_with_header(const struct unit *unit, const char *header, const char *path) {
    AUTO_FREE char *text = format_text("%s%s", runtime_text("precompiled.h"), unit->prelude);
    AUTO_FREE char *precompiled = find_part(unit, ".h.gch");
    AUTO_FREE char *walks = find_part(unit, ".o");
    if (!precompiled && write_text_file(header, text))
        precompiled = make_part(unit, ".h.gch",
                                (const char *[]){"-xc-header", header, "-o", path, NULL}, "", path);
    if (precompiled && !walks)
        walks = make_part(unit, ".o",
                          (const char *[]){"-c", "-o", path, "-xc", "-", "-include", header, NULL},
                          runtime_text("walks.h"), path);
    const char *link[] = {"-shared", "-nostdlib", "-o",       path,   walks,
                          "-xc",     "-",         "-include", header, NULL};
    return precompiled && walks && compiler_run(unit->flags, link, unit->body);
}

static bool link_alone(const struct unit *unit, const char *path) {
    AUTO_FREE char *source = format_text("%s%s%s", unit->prelude,
                                         *unit->prelude ? runtime_text("walks.h") : "", unit->body);
    return compiler_run(unit->flags,
                        (const char *[]){"-shared", "-nostdlib", "-o", path, "-xc", "-", NULL},
                        source);
}

static bool is_interrupted(void) {
    sigset_t pending;
    return sigpending(&pending) == 0 && !sigisemptyset(&pending);
}

static bool build_in_cache(const struct unit *unit, const char *path) {
    if (!*unit->prelude)
        return link_alone(unit, path);
    AUTO_FREE char *header = format_text("%s/%s.h", cache_folder(), unit->prelude_key.hex);
    if (link_with_header(unit, header, path))
        return true;
    if (is_interrupted())
        return false;
    /* Clang refuses the precompiled header once a file that it was made from has changed. */
    append_text(&header, ".gch");
    unlink(header);
    return link_alone(unit, path);
}

static void *open_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        set_failure("cannot load the compiled kernel: %s", dlerror());
    return library;
}

/* This takes longer, and keeps nothing. */
static void *build_without_cache(const struct unit *unit) {
    static bool warned;
    if (!warned)
        fprintf(stderr, "kbench: compiling without a cache: %s\n", last_failure());
    warned = true;
    const char *base = getenv("TMPDIR");
    AUTO_FREE char *folder = format_text("%s/kbench-XXXXXX", base && *base ? base : P_tmpdir);
    if (!mkdtemp(folder)) {
        set_failure("cannot make %s to compile in: %s", folder, strerror(errno));
        return NULL;
    }
    AUTO_FREE char *path = format_text("%s/kernel.so", folder);
    void *library = link_alone(unit, path) ? open_library(path) : NULL;
    unlink(path);
    rmdir(folder);
    return library;
}

/* The scratch file is in the cache's own folder, where trimming finds what a killed run left. */
static void *build(const struct unit *unit, const char *name) {
    const char *folder = cache_folder();
    if (!folder)
        return build_without_cache(unit);
    AUTO_FREE char *scratch = format_text("%s/partial-XXXXXX", folder);
    int file = mkstemp(scratch);
    if (file < 0) {
        set_failure("cannot write %s: %s", scratch, strerror(errno));
        return build_without_cache(unit);
    }
    close(file);
    void *library = build_in_cache(unit, scratch) ? open_library(scratch) : NULL;
    if (!library || !cache_adopt(scratch, name)) /* the next run only has to compile again */
        unlink(scratch);
    return library;
}

static void *load(const char *prelude, const char *body, const struct recipe *recipe,
                  const struct variant *variant) {
    AUTO_FREE char *identity = compiler_identity();
    if (!identity)
        return NULL;
    AUTO_FREE char *flags = emit_flags(recipe, variant);
    append_text(&flags, " -DVEC_ISA=%s -fPIC -pipe -w", variant->name);
    append_text(&identity, "%s\n%s %s\n%s%s", flags, this_machine()->cpu, this_machine()->features,
                runtime_text("precompiled.h"), runtime_text("walks.h"));
    struct unit unit = {prelude, body, flags, .prelude_key = hash_texts(identity, prelude)};
    AUTO_FREE char *name = format_text("%s.so", hash_texts(unit.prelude_key.hex, body).hex);
    AUTO_FREE char *found = cache_find(name);
    void *library = found ? dlopen(found, RTLD_NOW) : NULL;
    if (library)
        return library;
    sigset_t fatal, before; /* they wait until the compiler has ended and its files are gone */
    sigemptyset(&fatal);
    for (const int *number = (int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, 0}; *number; number++)
        sigaddset(&fatal, *number);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    library = build(&unit, name);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return library;
}

static bool find_kernel(void *library, const char *name, struct compiled *kernel) {
    AUTO_FREE char *symbol = format_text("kbench_%s", name);
    void *address = dlsym(library, symbol);
    Dl_info info;
    const ElfW(Sym) *entry = NULL;
    if (!address || !dladdr1(address, &info, (void **)&entry, RTLD_DL_SYMENT) || !entry)
        return FAIL("the compiler's output has no %s", symbol);
    *kernel = (struct compiled){(kbench_kernel *)address, entry->st_size};
    return true;
}

bool compile_recipes(const struct recipe *recipes, size_t count, const struct variant *variant,
                     struct compiled *kernels) {
    struct text_stream text;
    text_open(&text);
    bool well = true;
    for (size_t i = 0; i < count && well; i++) {
        AUTO_FREE char *name = format_text("kernel%zu", i);
        well = emit_kernel(text.stream, &recipes[i], name);
    }
    AUTO_FREE char *body = text_close(&text);
    AUTO_FREE char *prelude = emit_prelude(recipes);
    void *library = well ? load(prelude, body, recipes, variant) : NULL;
    well = library;
    for (size_t i = 0; i < count && well; i++) {
        AUTO_FREE char *name = format_text("kernel%zu", i);
        well = find_kernel(library, name, &kernels[i]);
    }
    return well;
}

bool compile_file(const char *source, const struct recipe *recipe, const struct variant *variant,
                  struct compiled *kernel) {
    AUTO_FREE char *name = kernel_name(recipe->op, recipe->dtype);
    void *library = load("", source, recipe, variant);
    return library && find_kernel(library, name, kernel);
}
