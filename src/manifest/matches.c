#include "manifest/matches.h"

#include <fnmatch.h>
#include <strings.h>

#include "core/memory.h"
#include "core/text.h"

enum { MOST_MATCHES = 20000 };

struct symbol_search {
    struct declared_list all;
    const struct declared *declared;
    struct named_library *const *libraries;
    size_t library_count;
    struct match_list *matches;
    size_t first; /* of this entry's matches */
};

static bool spells(struct excerpt excerpt, const char *symbol) {
    return excerpt.length && strncmp(excerpt.at, symbol, (size_t)excerpt.length) == 0 &&
           !symbol[excerpt.length];
}

/* A function of the same name in another library may be an implementation. */
static bool is_helper(const struct symbol_search *search, const char *symbol) {
    for (size_t i = 0; i < 2 * search->all.count; i++) {
        const struct op_entry *entry = search->all.items[i / 2]->entry;
        const struct helper *helper = i % 2 ? &entry->prepare : &entry->reference;
        if (spells(helper->symbol, symbol) &&
            excerpts_equal(helper->library.length ? helper->library : entry->library,
                           search->declared->entry->library))
            return true;
    }
    return strcmp(symbol, "kbench_lookup") == 0;
}

/* A function with a prototype of its own is left out of the entry's patterns. */
static bool is_declared_elsewhere(const struct declared *declared, const char *symbol) {
    for (size_t i = 0; i < declared->entry->signature_count; i++)
        if (spells(declared->entry->signatures[i]->symbol, symbol))
            return !spells(declared->signature->symbol, symbol);
    return false;
}

/* The symbol without what all of the pattern's symbols start and end with; NULL for a plain name.
 */
static char *varying_part(struct excerpt pattern, const char *symbol, size_t length) {
    AUTO_FREE char *text = excerpt_text(pattern);
    size_t start = strcspn(text, "*?{"), end = 0;
    if (!text[start])
        return NULL;
    while (!strchr("*?}", text[(size_t)pattern.length - 1 - end]))
        end++;
    return format_text("%.*s", (int)(length - start - end), symbol + start);
}

static void add_match(const struct symbol_search *search, size_t library, const char *symbol,
                      size_t length) {
    struct match_list *matches = search->matches;
    size_t i = search->first;
    while (i < matches->count && strcmp(matches->items[i].symbol, symbol) != 0)
        i++;
    if (i == matches->count)
        APPEND(matches->items, matches->count,
               (struct match){search->declared, symbol,
                              varying_part(search->declared->signature->symbol, symbol, length),
                              0});
    matches->items[i].holders |= 1U << library;
}

/* Compilers add symbols with a dot. Clang's target_clones exports a function only as NAME.ifunc. */
static bool try_symbol(const struct symbol_search *search, const char *glob, size_t library,
                       const char *symbol) {
    if (strncmp(glob, symbol, strcspn(glob, "*?")) != 0)
        return false;
    size_t length = strchr(glob, '.') ? strlen(symbol) : strcspn(symbol, ".");
    AUTO_FREE char *name = format_text("%.*s", (int)length, symbol);
    if ((symbol[length] && strcmp(symbol + length, ".ifunc") != 0) || fnmatch(glob, name, 0) != 0 ||
        is_helper(search, name) || is_declared_elsewhere(search->declared, name))
        return false;
    add_match(search, library, symbol, length);
    return true;
}

static void explain_no_match(const struct symbol_search *search, const char *glob) {
    const struct named_library *library = search->libraries[search->library_count - 1];
    const struct survey *survey = &library->survey;
    AUTO_FREE char *mangled = format_text("_Z*[0-9]%s*", glob);
    struct nearest nearest = {.typed = glob};
    const char *cause = NULL;
    for (size_t i = 0; i < survey->function_count; i++) {
        nearest_offer(&nearest, survey->functions[i]);
        if (fnmatch(glob, survey->functions[i], 0) == 0)
            cause = "; a reference or a prepare function is no implementation";
        else if (!cause && fnmatch(mangled, survey->functions[i], 0) == 0)
            cause = "; it has a C++ name, so declare it extern \"C\"";
    }
    for (size_t i = 0; i < survey->variable_count && !cause; i++)
        if (fnmatch(glob, survey->variables[i], 0) == 0)
            cause = "; that is a variable, whose value kbench_lookup can give";
    AUTO_FREE char *guess =
        nearest_is_close(&nearest) ? format_text(". Did you mean %s?", nearest.best) : NULL;
    set_failure("%s matches no function that %s exports%s", glob, library->path, cause ?: guess ?: "");
}

static bool match_glob(const struct symbol_search *search, const char *glob) {
    bool any = false;
    for (size_t library = 0; library < search->library_count; library++) {
        const struct survey *survey = &search->libraries[library]->survey;
        for (size_t i = 0; i < survey->function_count; i++)
            any |= try_symbol(search, glob, library, survey->functions[i]);
    }
    if (!any)
        explain_no_match(search, glob);
    return any && (search->matches->count <= MOST_MATCHES ||
                   FAIL("more than the limit of %d implementations", MOST_MATCHES));
}

static int by_symbol(const void *a, const void *b) {
    return strverscmp(((const struct match *)a)->symbol, ((const struct match *)b)->symbol);
}

static bool match_prototype(const struct symbol_search *search) {
    const struct declared *declared = search->declared;
    struct match_list *matches = search->matches;
    size_t count = 0;
    AUTO_FREE char **globs = expand_lists(declared->signature->symbol, &count);
    bool matched = true;
    for (size_t i = 0; i < count; i++) {
        size_t first = matches->count;
        matched = matched && match_glob(search, globs[i]);
        if (matches->count > first) /* a library lists them in the order of a hash */
            qsort(matches->items + first, matches->count - first, sizeof *matches->items,
                  by_symbol);
        free(globs[i]);
    }
    return matched || source_blame(&declared->manifest->source, declared->signature->symbol.at);
}

static bool is_reserved(const char *name) {
    return !*name || strcasecmp(name, "scalar") == 0 || strcasecmp(name, "golden") == 0 ||
           strcasecmp(name, "tuned") == 0 || strcasecmp(name, "kbench") == 0;
}

/* The whole symbol is the name where nothing shorter tells it from the op's other functions. */
static bool needs_whole_symbol(struct match_list matches, const struct match *match) {
    const struct op_entry *entry = match->declared->entry;
    if (match->name && is_reserved(match->name))
        return true;
    for (const struct match *other = matches.items; other < matches.items + matches.count;
         other++) {
        const struct op_entry *others = other->declared->entry;
        if (other == match || (other->declared->op != match->declared->op && others != entry) ||
            strcmp(other->symbol, match->symbol) == 0)
            continue;
        if (match->name ? other->declared->op == match->declared->op && other->name &&
                              strcasecmp(other->name, match->name) == 0
                        : excerpts_equal(entry->library, others->library))
            return true;
    }
    return false;
}

bool find_matches(struct declared_list declared, struct libraries *libraries,
                  struct match_list *matches) {
    struct symbol_search search = {declared, .matches = matches};
    for (size_t i = 0; i < declared.count; i++) {
        const struct declared *it = declared.items[i];
        if (!search.declared || search.declared->entry != it->entry)
            search.first = matches->count;
        search.declared = it;
        search.libraries =
            libraries_of_entry(libraries, it->manifest, it->entry, &search.library_count);
        if (!search.libraries || !match_prototype(&search))
            return false;
    }
    AUTO_FREE bool *whole = allocate(matches->count, sizeof *whole);
    for (size_t i = 0; i < matches->count; i++)
        whole[i] = needs_whole_symbol(*matches, &matches->items[i]);
    for (size_t i = 0; i < matches->count; i++)
        if (whole[i]) {
            free(matches->items[i].name);
            matches->items[i].name = copy_text(matches->items[i].symbol);
        }
    return true;
}
