#include "manifest/libraries.h"

#include <strings.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/text.h"
#include "load/plugin.h"

static void want(struct libraries *libraries, size_t *total, struct excerpt pattern) {
    size_t count = 0;
    AUTO_FREE char **globs = expand_lists(pattern, &count);
    for (size_t i = 0; i < count; i++)
        if (*globs[i] && !strpbrk(globs[i], "*?"))
            APPEND(libraries->wanted, *total, globs[i]);
        else
            free(globs[i]);
}

/* Takes the texts. */
static bool add(struct libraries *libraries, char *file, char *name, char *path) {
    struct named_library *library = allocate(1, sizeof *library);
    *library = (struct named_library){file, name, .path = path};
    APPEND(libraries->items, libraries->count, library);
    return file && survey_library(file, libraries->wanted, &library->survey);
}

static bool add_replacement(struct libraries *libraries, const char *option) {
    const char *path = NULL;
    if (libraries->count == MAX_PLUGINS)
        return FAIL("more than the limit of %d plug-ins", MAX_PLUGINS);
    char *name = plugin_name(option, &path);
    if (!name)
        return false;
    if (!add(libraries, loadable_path(path), name, copy_text(path)))
        return FAIL("cannot use the library %s: %s", path, last_failure());
    for (size_t i = 0; i < libraries->replacements; i++)
        if (strcasecmp(libraries->items[i]->name, name) == 0)
            return FAIL("the name '%s' is taken; give the plug-in another with --plugin NAME=FILE",
                        name);
    libraries->replacements++;
    return true;
}

bool libraries_open(struct libraries *libraries, const struct manifest *manifests, size_t count,
                    const char *const *plugins) {
    size_t total = 0;
    for (const struct manifest *manifest = manifests; manifest < manifests + count; manifest++)
        for (const struct op_entry *entry = manifest->entries;
             entry < manifest->entries + manifest->count; entry++) {
            for (size_t i = 0; i < entry->signature_count; i++)
                want(libraries, &total, entry->signatures[i]->symbol);
            want(libraries, &total, entry->reference.symbol);
            want(libraries, &total, entry->prepare.symbol);
        }
    APPEND(libraries->wanted, total, NULL);
    for (; plugins && *plugins; plugins++)
        if (!add_replacement(libraries, *plugins))
            return false;
    return true;
}

static struct named_library *const *
library_at(struct libraries *libraries, const struct document *source, struct excerpt written) {
    AUTO_FREE char *typed = excerpt_text(written);
    int folder = *typed == '/' ? 0 : (int)(basename(source->path) - source->path);
    AUTO_FREE char *path = format_text("%.*s%s", folder, source->path, typed);
    bool is_soname = !strchr(typed, '/') && access(path, F_OK) != 0;
    char *file = is_soname ? copy_text(typed) : loadable_path(path);
    for (size_t i = libraries->replacements; i < libraries->count && file; i++)
        if (strcmp(libraries->items[i]->file, file) == 0) {
            free(file);
            return &libraries->items[i];
        }
    if (add(libraries, file, library_name(typed), copy_text(typed)))
        return &libraries->items[libraries->count - 1];
    (void)REFUSE_AT(source, written.at, "cannot use the library %s: %s", is_soname ? typed : path,
                    last_failure());
    return NULL;
}

struct named_library *const *libraries_of_entry(struct libraries *libraries,
                                                const struct manifest *manifest,
                                                const struct op_entry *entry, size_t *count) {
    *count = libraries->replacements ?: 1;
    if (libraries->replacements)
        return libraries->items;
    if (entry->library.length)
        return library_at(libraries, &manifest->source, entry->library);
    (void)REFUSE_AT(
        &manifest->source, entry->name.at,
        "it has no library: put a line such as 'library ./libmine.so' above it, or give --plugin");
    return NULL;
}

static bool has_function(const struct survey *survey, struct excerpt symbol) {
    for (size_t i = 0; i < survey->function_count; i++)
        if (excerpts_equal(
                symbol, (struct excerpt){survey->functions[i], (int)strlen(survey->functions[i])}))
            return true;
    return false;
}

/* Under a gate the last is the head, so a change may mend the reference too. */
struct library *library_of_helper(struct libraries *libraries, const struct manifest *manifest,
                                  const struct op_entry *entry, const struct helper *helper) {
    size_t count = 1;
    struct named_library *const *own =
        helper->library.length ? library_at(libraries, &manifest->source, helper->library)
                               : libraries_of_entry(libraries, manifest, entry, &count);
    while (own && count > 1 && !has_function(&own[count - 1]->survey, helper->symbol))
        count--;
    return own ? own[count - 1]->survey.library : NULL;
}
