#include "trace/source.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <link.h>
#include <string.h>

#include "core/memory.h"
#include "core/text.h"

/* libdw is loaded only when it is needed. Linked in, it would slow every start, and its zlib would
 * stand in for a plug-in's functions of the same names. */
#define DWARF_FUNCTIONS(X)                                                                         \
    X(begin)                                                                                       \
    X(get_units)                                                                                   \
    X(haspc)                                                                                       \
    X(getsrc_die)                                                                                  \
    X(linesrc)                                                                                     \
    X(lineno) X(getscopes) X(getscopes_die) X(attr) X(formudata) X(getsrcfiles) X(filesrc)

#define DECLARE(name) __typeof__(dwarf_##name) *name;
static struct { DWARF_FUNCTIONS(DECLARE) } dw;

/* NULL if it has no debug information, or the system has no libdw. */
static Dwarf *debug_information(const struct link_map *library) {
    static const struct link_map *last;
    static Dwarf *information;
    void *libdw = library == last ? NULL : dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    last = library;
    if (!libdw)
        return information;
#define BIND(name) dw.name = dlsym(libdw, "dwarf_" #name);
    DWARF_FUNCTIONS(BIND)
    return information = dw.begin(open(library->l_name, O_RDONLY | O_CLOEXEC), DWARF_C_READ);
}

struct source_line {
    const char *file; /* NULL where it is unknown */
    int number;
};

/* Intrinsics and the standard libraries' templates. */
static bool is_compilers_file(const char *file) {
    return fnmatch("@(/usr/*include/*|*/lib/@(gcc|clang)/*|/rustc/*|/usr/src/rustc*)", file,
                   FNM_EXTMATCH) == 0;
}

static bool read_number(Dwarf_Die *scope, unsigned name, Dwarf_Word *number) {
    Dwarf_Attribute attribute;
    return dw.formudata(dw.attr(scope, name, &attribute), number) == 0;
}

/* Inlined code of the compiler's own is put down to the line that called it. */
static struct source_line users_line(Dwarf_Die *unit, Dwarf_Addr offset, struct source_line line) {
    AUTO_FREE Dwarf_Die *innermost = NULL, *scopes = NULL;
    Dwarf_Files *files = NULL;
    if (!line.file || dw.getscopes(unit, offset, &innermost) <= 0 ||
        dw.getsrcfiles(unit, &files, NULL) != 0)
        return line;
    int count = dw.getscopes_die(innermost, &scopes);
    for (int i = 0; i < count && line.file && is_compilers_file(line.file); i++) {
        Dwarf_Word file, number;
        if (read_number(&scopes[i], DW_AT_call_file, &file) &&
            read_number(&scopes[i], DW_AT_call_line, &number))
            line = (struct source_line){dw.filesrc(files, file, NULL, NULL), (int)number};
    }
    return line;
}

/* It asks each unit, since Clang writes no index of their addresses. */
static struct source_line line_at(Dwarf *information, Dwarf_Addr offset) {
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dw.get_units(information, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Line *row = dw.haspc(&unit, offset) == 1 ? dw.getsrc_die(&unit, offset) : NULL;
        int number = 0;
        if (row && dw.lineno(row, &number) == 0)
            return users_line(&unit, offset,
                              (struct source_line){dw.linesrc(row, NULL, NULL), number});
    }
    return (struct source_line){0};
}

char *code_place(uintptr_t address) {
    Dl_info found;
    struct link_map *library = NULL;
    if (!dladdr1((void *)address, &found, (void **)&library, RTLD_DL_LINKMAP))
        return format_text("%#" PRIxPTR, address);
    uintptr_t offset = address - library->l_addr;
    char *text = format_text("%s+0x%" PRIxPTR, basename(found.dli_fname), offset);
    if (found.dli_sname)
        append_text(&text, " (%s+0x%" PRIxPTR ")", found.dli_sname,
                    address - (uintptr_t)found.dli_saddr);
    Dwarf *information = debug_information(library);
    struct source_line line = information ? line_at(information, offset) : (struct source_line){0};
    if (line.file && line.number)
        append_text(&text, " at %s:%d", line.file, line.number);
    return text;
}
