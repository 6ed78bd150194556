/* Finds the implementations that a selection names. */
#include <fnmatch.h>
#include <strings.h>

#include "core/memory.h"
#include "core/text.h"
#include "load/plugin.h"
#include "load/tuned.h"
#include "select/selection.h"

static void add_impl(struct impl_list *impls, struct impl *impl) {
    for (size_t i = 0; i < impls->count; i++)
        if (impls->items[i] == impl)
            return;
    APPEND(impls->items, impls->count, impl);
}

static bool is_named(const struct selection *selection, const char *name) {
    for (size_t i = 0; i < selection->impl_names.count; i++)
        if (strcasecmp(selection->impl_names.items[i], name) == 0)
            return true;
    return false;
}

static bool add_matching(const char *glob, struct impl_list plugins, struct impl_list *impls) {
    bool any = false;
    for (size_t i = 0; i < plugins.count; i++) {
        struct impl *impl = plugins.items[i];
        if (fnmatch(glob, impl->name, FNM_CASEFOLD) == 0 ||
            (impl->short_name && fnmatch(glob, impl->short_name, FNM_CASEFOLD) == 0)) {
            add_impl(impls, impl);
            any = true;
        }
    }
    return any;
}

/* One that is no plug-in's. Those only serve to suggest a name. */
static struct impl *find_impl(const char *name, struct impl_list plugins) {
    static const char *const built_in[] = {"scalar", "portable", "sse4", "avx2", "avx512", "neon"};
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < plugins.count; i++)
        nearest_offer(&nearest, plugins.items[i]->name);
    if (strcasecmp(name, reference_impl()->name) == 0)
        return reference_impl();
    if (strcasecmp(name, tuned_impl()->name) == 0)
        return tuned_impl();
    for (int i = 0; i < variant_count(); i++) {
        const struct variant *variant = variant_at(i);
        if (strcasecmp(name, variant->name) != 0)
            continue;
        if (!variant_missing_feature(variant))
            return built_in_impl(variant);
        set_failure("this CPU cannot run %s: it lacks %s", variant->name,
                    variant_missing_feature(variant));
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        nearest_offer(&nearest, built_in[i]);
    nearest_offer(&nearest, tuned_impl()->name);
    if (nearest.distance == 0)
        set_failure("this CPU cannot run %s: it is for another architecture", nearest.best);
    else
        set_unknown_failure(&nearest, "implementation");
    return NULL;
}

static void add_variants(struct impl_list *impls, bool only_dispatched) {
    for (int i = 0; i < variant_count(); i++)
        if (only_dispatched ? variant_at(i) == variant_dispatched()
                            : !variant_missing_feature(variant_at(i)))
            add_impl(impls, built_in_impl(variant_at(i)));
}

/* A manifest's implementations have names such as avx2, so kbench's best goes by another. */
static void add_own_best(const struct selection *selection, struct impl_list *impls) {
    struct impl *best = built_in_impl(variant_dispatched());
    for (size_t i = 0; i < selection->family_count; i++)
        EACH_OP (op, selection->families[i])
            if (impl_has_op(best, op) && impls_have_kernel(selection->declared, op)) {
                free(best->name);
                best->name = copy_text("kbench");
                add_impl(impls, best);
                return;
            }
}

static bool load_plugins(const struct selection *selection, struct impl_list *plugins) {
    for (size_t i = 0; i < selection->declared.count; i++)
        APPEND(plugins->items, plugins->count, selection->declared.items[i]);
    for (const char **option = selection->plugins; option && *option; option++) {
        if (plugins->count == MAX_PLUGINS)
            return FAIL("more than the limit of %d plug-ins", MAX_PLUGINS);
        struct impl *plugin = plugin_load(*option);
        if (!plugin)
            return false;
        APPEND(plugins->items, plugins->count, plugin);
    }
    return true;
}

/* A result is known by its implementation's name. */
static bool check_names(struct impl_list impls) {
    for (size_t i = 0; i < impls.count; i++) {
        const char *name = impls.items[i]->name;
        bool taken =
            impls.items[i]->kind == IMPL_PLUGIN &&
            (strcasecmp(name, reference_impl()->name) == 0 || strcasecmp(name, "golden") == 0);
        for (size_t j = 0; j < i; j++)
            taken |= strcasecmp(name, impls.items[j]->name) == 0;
        if (taken)
            return FAIL("the name '%s' is taken; give the plug-in another with --plugin NAME=FILE",
                        name);
    }
    return true;
}

static bool choose_impls(const struct selection *selection, struct impl_defaults defaults,
                         struct impl_list plugins, struct impl_list *impls) {
    if (defaults.with_reference || is_named(selection, reference_impl()->name))
        add_impl(impls, reference_impl());
    bool any_named = false;
    for (size_t i = 0; i < selection->impl_names.count; i++) {
        if (add_matching(selection->impl_names.items[i], plugins, impls)) {
            any_named = true;
            continue;
        }
        struct impl *impl = find_impl(selection->impl_names.items[i], plugins);
        if (!impl)
            return false;
        add_impl(impls, impl);
    }
    bool adds_built_in =
        !selection->impl_names.count && !(defaults.plugins_replace && plugins.count);
    if (adds_built_in && selection->declared.count)
        add_own_best(selection, impls);
    else if (adds_built_in)
        add_variants(impls, defaults.one_variant ||
                                (selection->expressions && defaults.compile_one_variant));

    /* A plug-in that was loaded and never checked would be a false pass. */
    for (size_t i = 0; i < plugins.count && !any_named; i++)
        add_impl(impls, plugins.items[i]);
    return true;
}

bool selection_impls(const struct selection *selection, struct impl_defaults defaults,
                     struct impl_list *impls) {
    struct impl_list plugins = {0};
    *impls = (struct impl_list){0};
    bool chosen = load_plugins(selection, &plugins) && check_names(plugins) &&
                  choose_impls(selection, defaults, plugins, impls) && check_names(*impls);
    free(plugins.items);
    for (size_t i = 0; i < impls->count; i++)
        if (impls->items[i]->kind != IMPL_REFERENCE)
            impls->items[i]->relaxed = defaults.relaxed;
    return chosen && (!selection->expressions || generate_expressions(*impls));
}

void selection_drop_unserved_math(struct selection *selection, struct impl_list impls) {
    size_t kept = 0;
    for (size_t i = 0; i < selection->family_count; i++) {
        bool wanted = selection->ops_named || !selection->families[i]->is_math;
        for (size_t k = 0; k < impls.count && !wanted; k++)
            EACH_OP (op, selection->families[i])
                wanted |= impl_listed(impls.items[k], op) != NULL;
        if (wanted)
            selection->families[kept++] = selection->families[i];
    }
    selection->family_count = kept;
}
