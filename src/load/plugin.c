#include "load/plugin.h"

#include <ctype.h>

#include "call/admission.h"
#include "core/memory.h"
#include "core/text.h"
#include "load/survey.h"
#include "ops/registry.h"

#define PREFIX "kbench_"
#define EXPRESSION_PREFIX "expr_"

enum { LONGEST_NAME = 40 };

/* The names in kbench.h that are not kernels. */
static const char *const other_exports[] = {PREFIX "contract", PREFIX "repeat_size",
                                            PREFIX "variant", PREFIX "lookup"};

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || (c && strchr("_-.+", c));
}

static bool is_name(const char *text) {
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    return length > 0 && length <= LONGEST_NAME && !text[length];
}

char *library_name(const char *path) {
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

char *plugin_name(const char *option, const char **path) {
    size_t length = strcspn(option, "=/");
    bool named = option[length] == '=';
    char *name = named ? format_text("%.*s", (int)length, option) : library_name(option);
    *path = named ? option + length + 1 : option;
    if (is_name(name))
        return name;
    set_failure("a plug-in's name is up to %d letters, digits and _-.+, unlike '%s'", LONGEST_NAME,
                name);
    free(name);
    return NULL;
}

/* The export of each op that has a kernel of its own. The symbols end with NULL. */
struct known_exports {
    char **symbols;
    const struct op **ops;
    size_t count;
};

static struct known_exports list_known_exports(void) {
    struct known_exports known = {0};
    size_t symbol_count = 0;
    for (size_t i = 0; i < family_count(); i++)
        EACH_OP (op, family_at(i))
            if (op->twin == op) {
                AUTO_FREE char *symbol = op_symbol(op);
                APPEND(known.symbols, symbol_count, format_text(PREFIX "%s", symbol));
                APPEND(known.ops, known.count, op);
            }
    APPEND(known.symbols, symbol_count, NULL);
    return known;
}

static bool refuse_export(const char *name, struct known_exports known) {
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < known.count; i++)
        nearest_offer(&nearest, known.symbols[i]);
    for (size_t i = 0; i < COUNT_OF(other_exports); i++)
        nearest_offer(&nearest, other_exports[i]);
    set_unknown_failure(&nearest, "export");
    return false;
}

/* C++ writes the function kbench_sqrt_f32 as _Z15kbench_sqrt_f32PPc... */
static bool check_not_mangled(const char *symbol, struct known_exports known) {
    char *name = NULL;
    size_t length = strncmp(symbol, "_Z", 2) ? 0 : strtoul(symbol + 2, &name, 10);
    for (size_t i = 0; length && after_prefix(name, PREFIX) && i < known.count; i++)
        if (strlen(known.symbols[i]) == length && strncmp(name, known.symbols[i], length) == 0)
            return FAIL("%s has a C++ name; declare it extern \"C\"", known.symbols[i]);
    return true;
}

/* Compilers add symbols with a dot, such as kbench_sqrt_f32.resolver. Clang's target_clones exports
 * the function itself only as NAME.ifunc. */
static bool add_export(struct impl *impl, struct library *library, const char *symbol, bool is_data,
                       struct known_exports known) {
    size_t length = strcspn(symbol, ".");
    if (!after_prefix(symbol, PREFIX))
        return check_not_mangled(symbol, known);
    if (symbol[length] && strcmp(symbol + length, ".ifunc") != 0)
        return true;
    for (size_t i = 0; i < known.count; i++) {
        if (strlen(known.symbols[i]) != length || strncmp(symbol, known.symbols[i], length) != 0)
            continue;
        if (!impl_listed(impl, known.ops[i]))
            impl_add(impl, (struct kernel){
                               .op = known.ops[i],
                               .function = {.library = library, .symbol = copy_text(symbol)}});
        return !is_data || FAIL("%s is not a function", symbol);
    }
    for (size_t i = 0; i < COUNT_OF(other_exports); i++)
        if (strcmp(symbol, other_exports[i]) == 0)
            return true;
    if (!after_prefix(symbol, PREFIX EXPRESSION_PREFIX))
        return refuse_export(symbol, known);
    append_text(&impl->unchecked, "%s%s", impl->unchecked ? ", " : "", symbol);
    return true;
}

static bool is_any(const char *name) {
    return !name || strcmp(name, "*") == 0;
}

/* An op whose kernel serves every dtype is named by its own name, but not by a dtype alone. */
static bool line_names(const struct family *family, const struct dtype *dtype,
                       const struct op *op) {
    if (family && family->ops[op->dtype->id] != op)
        return false;
    return !dtype || (op->serves_all_dtypes ? family != NULL : op->dtype == dtype);
}

static bool read_contract_line(struct impl *impl, char *line) {
    char *kernels = next_field(&line, ":");
    if (!line)
        return FAIL("expected a line such as 'sqrt/f32: contiguous', not '%s'", kernels);
    AUTO_FREE char *typed = copy_text(kernels);
    const char *op_name = next_field(&kernels, "/"), *dtype_name = next_field(&kernels, "");
    const struct family *family = NULL;
    const struct dtype *dtype = NULL;
    if (!is_any(op_name) && !(family = family_find(op_name)))
        return impl->unchecked && strstr(impl->unchecked, op_name);
    if ((!is_any(dtype_name) && !(dtype = dtype_find(dtype_name))) ||
        (family && dtype && !family_op(family, dtype)))
        return false;
    bool matched = !family && impl->unchecked;
    for (struct kernel *kernel = impl->kernels; kernel < impl->kernels + impl->count; kernel++) {
        if (!line_names(family, dtype, kernel->op))
            continue;
        if (!contract_parse(line, &kernel->contract) ||
            !contract_suits_op(&kernel->contract, kernel->op))
            return false;
        matched = true;
    }
    return matched ||
           FAIL("the line for '%s' matches no kernel of the library; an expression's "
                "kernel goes by the name in its export, which starts with " EXPRESSION_PREFIX,
                typed);
}

/* Lines such as "sqrt/f32: contiguous ulp=1". */
static bool read_contract(struct impl *impl, char *text) {
    for (char *lines = text ? after_bom(text) : NULL, *line; (line = next_field(&lines, "\n"));)
        for (char *rest = next_field(&line, "#"), *rule; (rule = next_field(&rest, ";"));)
            if (*rule && !read_contract_line(impl, rule))
                return FAIL_WITHIN(PREFIX "contract");
    return true;
}

static bool add_kernels(struct impl *impl, const struct survey *survey,
                        struct known_exports known) {
    for (size_t i = 0; i < survey->function_count; i++)
        if (!add_export(impl, survey->library, survey->functions[i], false, known))
            return false;
    for (size_t i = 0; i < survey->variable_count; i++)
        if (!add_export(impl, survey->library, survey->variables[i], true, known))
            return false;
    if (impl->count)
        return read_contract(impl, survey->contract);
    if (impl->unchecked)
        return FAIL("it exports %s, so give the expression with --expr", impl->unchecked);
    return FAIL("it exports no kernel, such as " PREFIX "sqrt_f32");
}

struct impl *plugin_load(const char *option) {
    const char *path = NULL;
    AUTO_FREE char *name = plugin_name(option, &path);
    if (!name)
        return NULL;
    struct impl *impl = impl_create(name, IMPL_PLUGIN);
    AUTO_FREE char *whole = format_text("%s=%s", name, path), *quoted = shell_quote(whole);
    free(impl->options);
    impl->options = format_text("--plugin %s", quoted);
    impl->origin = copy_text(path);

    struct known_exports known = list_known_exports();
    struct survey survey = {0};
    AUTO_FREE char *file = loadable_path(path);
    bool loaded =
        file && survey_library(file, known.symbols, &survey) && add_kernels(impl, &survey, known);
    survey_free(&survey);
    for (size_t i = 0; i < known.count; i++)
        free(known.symbols[i]);
    free(known.symbols);
    free(known.ops);
    if (!loaded)
        set_failure("cannot use the plug-in %s: %s", path, last_failure());
    return loaded ? impl : NULL;
}
