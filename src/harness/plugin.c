#include "harness/plugin.h"

#include <ctype.h>
#include <dlfcn.h>
#include <inttypes.h>

#include "core/memory.h"
#include "core/text.h"
#include "harness/fp_state.h"
#include "harness/library.h"

#define PREFIX "kbench_"

enum { LONGEST_NAME = 40 };

/* The names in kbench.h that are not kernels. */
static const char *const other_exports[] = {PREFIX "contract", PREFIX "repeat_size",
                                            PREFIX "variant"};

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || (c && strchr("_-.+", c));
}

static bool is_name(const char *text) {
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    return length > 0 && length <= LONGEST_NAME && !text[length];
}

static char *name_of_file(const char *path) {
    const char *base = basename(path);
    char *name = format_text("%.*s", LONGEST_NAME, strncmp(base, "lib", 3) ? base : base + 3);
    char *suffix = strstr(name, ".so");
    if (suffix)
        *suffix = '\0';
    for (char *c = name; *c; c++)
        *c = is_name_character(*c) ? *c : '_';
    if (!*name)
        append_text(&name, "plugin");
    return name;
}

struct slot {
    char *symbol;
    struct kernel *kernel;
};

struct slots {
    struct slot *items;
    size_t count;
};

static void add_slots(struct slots *slots, struct impl *impl, const struct formula *op) {
    for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++)
        if (formula_has_dtype(op, dtype)) {
            AUTO_FREE char *name = kernel_name(op, dtype);
            APPEND(slots->items, slots->count,
                   (struct slot){format_text(PREFIX "%s", name), impl_slot(impl, op, dtype)});
        }
}

/* Puts the function in each slot that its name stands for. */
static bool add_export(const struct library *library, struct export export, struct slots slots) {
    bool known = false;
    for (size_t i = 0; i < slots.count; i++)
        if (strcmp(export.name, slots.items[i].symbol) == 0) {
            slots.items[i].kernel->call = (kbench_kernel *)dlsym(library->handle, export.name);
            if (export.is_data || !slots.items[i].kernel->call)
                return FAIL("%s is not a function", export.name);
            known = true;
        }
    for (size_t i = 0; i < COUNT_OF(other_exports); i++)
        known |= strcmp(export.name, other_exports[i]) == 0;
    if (known)
        return true;
    struct nearest nearest = {.typed = export.name};
    for (size_t i = 0; i < slots.count; i++)
        nearest_offer(&nearest, slots.items[i].symbol);
    for (size_t i = 0; i < COUNT_OF(other_exports); i++)
        nearest_offer(&nearest, other_exports[i]);
    set_unknown_failure(&nearest, "export");
    return false;
}

/* C++ writes the function kbench_sqrt_f32 as _Z15kbench_sqrt_f32PPc... */
static bool check_not_mangled(const char *symbol, struct slots slots) {
    char *name = NULL;
    size_t length = strncmp(symbol, "_Z", 2) ? 0 : strtoul(symbol + 2, &name, 10);
    for (size_t i = 0; length && i < slots.count; i++)
        if (strlen(slots.items[i].symbol) == length &&
            strncmp(name, slots.items[i].symbol, length) == 0)
            return FAIL("%s has a C++ name; declare it extern \"C\"", slots.items[i].symbol);
    return true;
}

static bool is_any(const char *name) {
    return !name || strcmp(name, "*") == 0;
}

static bool read_contract_line(struct impl *impl, char *line) {
    char *kernels = next_field(&line, ":");
    if (!line)
        return FAIL("expected a line such as 'sqrt/f32: contiguous', not '%s'", kernels);
    const char *op_name = next_field(&kernels, "/"), *dtype_name = next_field(&kernels, "");
    const struct formula *op = NULL;
    const struct dtype *dtype = NULL;
    if ((!is_any(op_name) && !(op = formula_find(op_name))) ||
        (!is_any(dtype_name) && !(dtype = dtype_find(dtype_name))) ||
        (op && dtype && !formula_check_dtype(op, dtype)))
        return false;
    if (op == FORMULA(repeat)) /* its one kernel stands under every dtype */
        dtype = NULL;
    for (int row = 0; row <= FORMULA_COUNT; row++)
        for (int id = 0; id < DTYPE_COUNT; id++) {
            bool named = (!op || row == op - formulas) &&
                         (!dtype || (id == (int)dtype->id && row != FORMULA_repeat));
            if (named && !contract_parse(line, &impl->kernels[row][id].contract))
                return false;
        }
    return true;
}

/* Lines such as "sqrt/f32: contiguous ulp=1". */
static bool read_contract(struct impl *impl, const char *text) {
    AUTO_FREE char *copy = copy_text(text);
    for (char *lines = after_bom(copy), *line; (line = next_field(&lines, "\n"));)
        for (char *rest = next_field(&line, "#"), *rule; (rule = next_field(&rest, ";"));)
            if (*rule && !read_contract_line(impl, rule))
                return false;
    return true;
}

static bool add_contract(struct impl *impl, struct export export) {
    const char *text = dlsym(impl->library->handle, export.name);
    size_t length = export.is_data ? strnlen(text, export.size) : 0;
    bool is_pointer = false;
    if (export.is_data && export.size == sizeof(void *))
        is_pointer = dladdr((void *)load_bits(text, sizeof(void *)), &(Dl_info){0});
    if (!export.is_data || is_pointer)
        return FAIL("%s must be an array: const char %s[] = \"...\"", export.name, export.name);
    AUTO_FREE char *lines = format_text("%.*s", (int)length, text);
    return read_contract(impl, lines) || FAIL_WITHIN(export.name);
}

static bool add_exports(struct impl *impl, struct slots slots) {
    size_t count = 0;
    AUTO_FREE struct export *exports = library_exports(impl->library, &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = exports[i].name;
        /* Compilers add symbols with a dot, such as kbench_sqrt_f32.resolver. */
        bool is_ours = after_prefix(name, PREFIX) && !strchr(name, '.');
        if (!(is_ours ? add_export(impl->library, exports[i], slots)
                      : check_not_mangled(name, slots)))
            return false;
        if (strcmp(name, PREFIX "contract") == 0 && !add_contract(impl, exports[i]))
            return false;
    }
    for (size_t i = 0; i < slots.count; i++)
        if (slots.items[i].kernel->call)
            return true;
    return FAIL("it exports no kernel, such as " PREFIX "sqrt_f32");
}

static bool add_kernels(struct impl *impl, const struct formula *expression) {
    struct slots slots = {0};
    for (const struct formula *op = formulas; op < formulas + FORMULA_COUNT; op++)
        add_slots(&slots, impl, op);
    if (expression)
        add_slots(&slots, impl, expression);
    bool added = add_exports(impl, slots);
    for (size_t i = 0; i < slots.count; i++)
        free(slots.items[i].symbol);
    free(slots.items);
    return added;
}

struct impl *plugin_load(const char *name, const char *path, const struct formula *expression) {
    AUTO_FREE char *own_name = name ? copy_text(name) : name_of_file(path);
    if (!is_name(own_name)) {
        set_failure("a plug-in's name is up to %d letters, digits and _-.+, unlike '%s'",
                    LONGEST_NAME, own_name);
        return NULL;
    }
    struct impl *impl = impl_create(own_name, IMPL_PLUGIN);
    impl->path = copy_text(path);
    impl->library = allocate(1, sizeof *impl->library);
    if (library_open(impl->library, path) && add_kernels(impl, expression))
        return impl;
    set_failure("cannot use the plug-in %s: %s", path, last_failure());
    return NULL;
}

struct impl *plugin_load_option(const char *option, const struct formula *expression) {
    size_t length = strcspn(option, "=/");
    if (option[length] != '=')
        return plugin_load(NULL, option, expression);
    AUTO_FREE char *name = format_text("%.*s", (int)length, option);
    return plugin_load(name, option + length + 1, expression);
}

char *plugin_loading_fault(const struct impl *impl) {
    const struct library *library = impl->library;
    if (!library || library->control_before == library->control_after)
        return NULL;
    return format_text("floating-point state: loading the library changes the control bits\n"
                       "The " FP_CONTROL_NAME " went from %#" PRIx64 " to %#" PRIx64 ", for the\n"
                       "whole program. Linking with -ffast-math or -Ofast does this.",
                       library->control_before, library->control_after);
}
