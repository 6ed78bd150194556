#include "manifest/load.h"

#include <fnmatch.h>
#include <strings.h>

#include "call/admission.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "load/plugin.h"
#include "manifest/matches.h"
#include "manifest/trial_run.h"

enum { LARGEST_MANIFEST = 16 << 20 };

/* Ops and kernels point into all of this. */
static struct {
    struct manifest *manifests;
    size_t count;
    struct libraries libraries;
    struct declared_list declared;
    struct match_list matches;
    struct impl_list impls;
    char *options;
} loaded;

static bool read_manifests(const char *const *paths) {
    size_t count = 0;
    while (paths[count])
        count++;
    loaded.manifests = allocate(count, sizeof *loaded.manifests);
    for (const char *const *path = paths; *path; path++) {
        size_t length = 0;
        AUTO_FREE char *text = read_file(*path, LARGEST_MANIFEST, &length),
                       *quoted = shell_quote(*path);
        if (text && length > strlen(text))
            return FAIL("%s has NUL bytes; a manifest is ASCII or UTF-8 text", *path);
        if (!text || !manifest_parse(*path, text, &loaded.manifests[loaded.count++]))
            return false;
        append_text(&loaded.options, "--manifest %s ", quoted);
    }
    return true;
}

/* A line may go by the name of the manifest's own library, even where another takes its place. */
static bool rule_covers(const struct rule *rule, const struct match *match) {
    AUTO_FREE char *path = excerpt_text(match->declared->entry->library), *own = library_name(path);
    size_t count = 0;
    AUTO_FREE char **globs = expand_lists(rule->impls, &count);
    bool covers = !rule->impls.length;
    for (size_t i = 0; i < count; i++) {
        for (char *rest = globs[i], *glob; (glob = next_field(&rest, ","));) {
            covers |= fnmatch(glob, match->name ?: own, FNM_CASEFOLD) == 0 ||
                      fnmatch(glob, match->symbol, 0) == 0;
            for (size_t k = 0; k < loaded.libraries.replacements && !match->name; k++)
                covers |= fnmatch(glob, loaded.libraries.items[k]->name, FNM_CASEFOLD) == 0;
        }
        free(globs[i]);
    }
    return covers;
}

static bool check_rules_are_used(const struct match *first, const struct match *end) {
    const struct op_entry *entry = first->declared->entry;
    for (size_t i = 0; i < entry->rule_count; i++) {
        const struct match *match = first;
        AUTO_FREE char *names = NULL;
        for (; match < end && !rule_covers(&entry->rules[i], match); match++)
            if (match - first < 12)
                append_text(&names, "%s%s", names ? ", " : "", match->name ?: match->symbol);
        if (match == end)
            return REFUSE_AT(&first->declared->manifest->source, entry->rules[i].impls.at,
                             "%.*s matches none of the op's implementations: %s%s",
                             EXCERPT(entry->rules[i].impls), names,
                             end - first > 12 ? ", ..." : "");
    }
    return true;
}

static bool describe_kernel(const struct match *match, struct kernel *kernel) {
    const struct declared *declared = match->declared;
    const struct op *op = declared->op;
    struct contract written = {0};
    char *known = NULL;
    for (size_t i = 0; i < declared->entry->rule_count; i++) {
        const struct rule *rule = &declared->entry->rules[i];
        if (!rule_covers(rule, match))
            continue;
        if (rule->is_known_failure)
            append_text(&known, "%s%.*s", known ? "," : "", EXCERPT(rule->words));
        else if (!declared_add_words(declared, rule, &written))
            return false;
    }
    *kernel = (struct kernel){
        op, .function = {.prototype = &declared->binding.prototype, .symbol = match->symbol},
        .contract = contract_join(declared->binding.implied, op_needs(op)),
        .known_failures = known ? keep_for_good(known) : NULL};
    kernel->implied = kernel->contract.words;
    kernel_add_words(kernel, &written);
    return true;
}

/* With several libraries in place of the manifest's, each one's name goes first. */
static struct impl *impl_for(const struct match *match, const struct named_library *library) {
    bool several = loaded.libraries.replacements > 1;
    AUTO_FREE char *name = !match->name ? copy_text(library->name)
                           : several    ? format_text("%s.%s", library->name, match->name)
                                        : copy_text(match->name);
    for (size_t i = loaded.impls.count; i-- > 0;)
        if (strcasecmp(loaded.impls.items[i]->name, name) == 0)
            return loaded.impls.items[i];
    struct impl *impl = impl_create(name, IMPL_PLUGIN);
    AUTO_FREE char *plugins = NULL, *own = impl->options;
    for (size_t i = 0; i < loaded.libraries.replacements; i++) {
        const struct named_library *it = loaded.libraries.items[i];
        AUTO_FREE char *whole = format_text("%s=%s", it->name, it->path),
                       *quoted = shell_quote(whole);
        append_text(&plugins, "--plugin %s ", quoted);
    }
    impl->options = format_text("%s%s%s", loaded.options, plugins ?: "", own);
    impl->origin = copy_text(library->path);
    impl->short_name = match->name;
    APPEND(loaded.impls.items, loaded.impls.count, impl);
    return impl;
}

/* Every library gets the implementation, so that a gate sees a function that has vanished. */
static bool add_kernels(const struct match *match) {
    const struct declared *declared = match->declared;
    size_t count = 0;
    struct named_library *const *libraries =
        libraries_of_entry(&loaded.libraries, declared->manifest, declared->entry, &count);
    struct kernel kernel;
    struct impl *first = NULL;
    if (!describe_kernel(match, &kernel))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct impl *impl = impl_for(match, libraries[i]);
        impl->base = first;
        first = first ?: impl;
        kernel.function.library = libraries[i]->survey.library;
        if (impl_listed(impl, kernel.op))
            return REFUSE_AT(&declared->manifest->source, declared->signature->symbol.at,
                             "%s/%s has an implementation called %s already", kernel.op->name,
                             kernel.op->dtype->name, impl->name);
        if (match->holders >> i & 1)
            impl_add(impl, kernel);
    }
    return true;
}

static bool load(const struct selectors *selectors) {
    if (selectors->expressions)
        return FAIL(
            "give --manifest or --expr, not both; a manifest takes 'reference = EXPRESSION'");
    if (!read_manifests(selectors->manifests) ||
        !libraries_open(&loaded.libraries, loaded.manifests, loaded.count, selectors->plugins) ||
        !declare_ops(loaded.manifests, loaded.count, &loaded.libraries, &loaded.declared) ||
        !find_matches(loaded.declared, &loaded.libraries, &loaded.matches))
        return false;
    const struct match *first = loaded.matches.items, *end = first + loaded.matches.count;
    for (const struct match *match = first; match < end; match++) {
        if (!add_kernels(match))
            return false;
        if (match + 1 < end && match[1].declared->entry == match->declared->entry)
            continue;
        if (!check_rules_are_used(first, match + 1))
            return false;
        first = match + 1;
    }
    return true;
}

bool select_with_manifests(struct selection *selection, const struct selectors *selectors) {
    if (!selectors->manifests)
        return selection_parse(selection, selectors);
    if (!load(selectors) || !selection_parse(selection, selectors))
        return false;
    selection_take_declared(selection, loaded.impls);
    return try_references(loaded.declared, selection);
}
