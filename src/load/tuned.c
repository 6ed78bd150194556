#include "load/tuned.h"

#include <inttypes.h>

#include "arch/machine.h"
#include "call/case_name.h"
#include "codegen/cache.h"
#include "core/memory.h"
#include "core/text.h"
#include "ops/built_in.h"

/* How many of the sizes at which the best kernel changes the case's buffers are past. */
static int size_class(const struct test_case *c) {
    double bytes = case_footprint(c), last_level = (double)streaming_threshold();
    const int64_t *caches = this_machine()->caches;
    return (bytes > (double)caches[0]) + (bytes > (double)caches[1]) + (bytes >= last_level / 4) +
           (bytes >= last_level);
}

static char *entry_name(const struct test_case *c, bool any_order) {
    AUTO_FREE char *kernel = op_symbol(c->op);
    AUTO_FREE char *key =
        format_text("%s %s %s %d %d %d %" PRId64 " %d %" PRId64 " %" PRId64, this_machine()->cpu,
                    this_machine()->features, kernel, size_class(c), any_order, c->in_place,
                    c->sizes[SIZE_CHUNK], (int)c->counts.kind, c->counts.low, c->counts.high);
    EACH_OPERAND (k, c->op)
        append_text(&key, " %td", op_has_counts(c->op) ? 0 : c->steps[k]);
    return format_text("%s.tuned", hash_bytes(key, strlen(key)).hex);
}

bool tuned_remember(const struct test_case *c, const struct choice *choice) {
    AUTO_FREE char *name = entry_name(c, choice->recipe.any_order);
    return cache_save_text(name, choice_label(choice).text);
}

/* An entry is a candidate's name, so one that this release would not try is simply not found. */
static bool recall(const struct test_case *c, const struct contract *relaxed,
                   struct choice *choice) {
    struct recipe recipe = recipe_for(c, relaxed);
    AUTO_FREE char *name = entry_name(c, recipe.any_order);
    AUTO_FREE char *winner = cache_load_text(name);
    for (int i = 0; winner && i < variant_count(); i++) {
        struct choice choices[MOST_CHOICES];
        size_t count = list_choices(c->op, &recipe, variant_at(i), choices);
        for (size_t k = 0; k < count && !variant_missing_feature(variant_at(i)); k++)
            if (strcmp(winner, choice_label(&choices[k]).text) == 0) {
                *choice = choices[k];
                return true;
            }
    }
    return false;
}

static struct kernel choose_tuned(const struct impl *impl, const struct test_case *c) {
    struct choice choice;
    return recall(c, &impl->relaxed, &choice) ? choice_kernel(&choice, c) : (struct kernel){0};
}

struct impl *tuned_impl(void) {
    static struct impl *impl;
    if (!impl)
        impl = impl_create("tuned", IMPL_TUNED);
    impl->choose = choose_tuned;
    return impl;
}

bool keep_tuned_cases(struct impl_list impls, struct case_list *cases) {
    if (!impls_have_kind(impls, IMPL_TUNED) || cases->count == 0)
        return true;
    AUTO_FREE char *first = case_name(cases->items, NULL);
    size_t all = cases->count;
    struct choice choice;
    cases->count = 0;
    for (size_t i = 0; i < all; i++)
        if (op_can_be_generated(cases->items[i].op) &&
            recall(&cases->items[i], &tuned_impl()->relaxed, &choice))
            cases->items[cases->count++] = cases->items[i];
    if (cases->count && cases->count < all)
        fprintf(stderr, "kbench: leaving out %zu of %zu cases, which have not been tuned\n",
                all - cases->count, all);
    return cases->count ||
           FAIL("nothing like %s has been tuned on this CPU; run 'kbench tune' on it first", first);
}
