#include "select/selection.h"

#include <fnmatch.h>
#include <strings.h>

#include "arch/machine.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "ops/built_in.h"

enum { MOST_SHARDS = 1000000, MOST_JOBS = 1024 };

void words_add(struct words *words, const char *list) {
    AUTO_FREE char *copy = copy_text(list);
    for (char *rest = copy, *word; (word = next_field(&rest, ","));)
        if (*word)
            APPEND(words->items, words->count, copy_text(word));
}

void words_free(struct words *words) {
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}

/* An empty list is most likely an unset shell variable, and must not select everything. */
static bool split_lists(const char **lists, const char *option, struct words *words) {
    for (const char **list = lists; list && *list; list++) {
        size_t before = words->count;
        words_add(words, *list);
        if (words->count == before)
            return FAIL("--%s is empty", option);
    }
    return true;
}

static bool add_family(struct selection *selection, const struct family *family) {
    for (size_t i = 0; i < selection->family_count; i++)
        if (selection->families[i] == family)
            return true;
    if (family)
        APPEND(selection->families, selection->family_count, family);
    return family;
}

static bool parse_ops(struct selection *selection, const struct selectors *selectors) {
    if (selectors->ops && selectors->expressions)
        return FAIL("give --op or --expr, not both");
    for (const char **text = selectors->expressions; text && *text; text++)
        if (!add_family(selection, register_expression(*text)))
            return FAIL_WITHIN("--expr");
    struct words names = {0};
    bool known = split_lists(selectors->ops, "op", &names);
    for (size_t i = 0; known && i < names.count; i++)
        known = add_family(selection, family_find(names.items[i]));
    words_free(&names);
    for (size_t i = 0; !selection->ops_named && i < family_count(); i++)
        APPEND(selection->families, selection->family_count, family_at(i));
    return known;
}

static bool parse_dtypes(struct selection *selection, const char **lists) {
    struct words names = {0};
    bool known = split_lists(lists, "dtype", &names);
    for (size_t i = 0; known && i < names.count; i++) {
        const struct dtype *dtype = dtype_find(names.items[i]);
        known = dtype;
        selection->dtypes |= dtype ? 1U << dtype->id : 0;
    }
    words_free(&names);
    return known;
}

/* Among named ops and dtypes, each must pair with at least one of the others. */
static bool check_pairs(const struct selection *selection) {
    unsigned served = 0;
    for (size_t i = 0; selection->dtypes && selection->ops_named && i < selection->family_count;
         i++) {
        const struct family *family = selection->families[i];
        served |= family->dtypes;
        unsigned lacking = i + 1 == selection->family_count ? selection->dtypes & ~served : 0;
        if (!(family->dtypes & selection->dtypes))
            lacking = selection->dtypes;
        if (lacking && !family_op(family, &dtypes[__builtin_ctz(lacking)]))
            return selection->expressions ? FAIL_WITHIN("--expr") : false;
    }
    return true;
}

/* A result's name serves as a case's, and selects its implementation too. */
static void take_impls_from_patterns(struct selection *selection) {
    bool impls_named = selection->impl_names.count;
    for (size_t i = 0; i < selection->patterns.count; i++) {
        char *dtype = strchr(selection->patterns.items[i], '/');
        char *third = dtype ? strchr(dtype + 1, '/') : NULL;
        size_t length = third ? strcspn(third + 1, "/:*?[") : 0;
        if (length == 0 || third[1 + length] != '/')
            continue;
        if (!impls_named)
            APPEND(selection->impl_names.items, selection->impl_names.count,
                   format_text("%.*s", (int)length, third + 1));
        memmove(third, third + 1 + length, strlen(third + length));
    }
}

static bool parse_shard(struct selection *selection, const char *text) {
    AUTO_FREE char *copy = copy_text(text);
    char *rest = copy;
    const char *first = next_field(&rest, "/");
    int64_t shard, shards;
    if (!rest || !parse_integer_in(rest, 1, MOST_SHARDS, &shards) ||
        !parse_integer_in(first, 1, shards, &shard))
        return FAIL("--shard takes I/N, with I from 1 to N and N up to %d, not '%.200s'",
                    MOST_SHARDS, text);
    selection->shard = (int)shard;
    selection->shards = (int)shards;
    return true;
}

static bool parse_numbers(struct selection *selection, const struct selectors *selectors) {
    int64_t jobs = this_machine()->cores;
    if (selectors->jobs && !parse_integer_in(selectors->jobs, 1, MOST_JOBS, &jobs))
        return FAIL_WITHIN("--jobs");
    selection->jobs = (int)jobs;
    if (selectors->seed && !parse_element(selectors->seed, DTYPE(u64), &selection->seed))
        return FAIL_WITHIN("--seed");
    return !selectors->shard || parse_shard(selection, selectors->shard);
}

const struct parameter_names parameter_names[PARAMETER_COUNT] = {
    [BY_COUNT] = {"count", "count"},
    [BY_CHUNK] = {"chunk", "chunk"},
    [BY_OUTER] = {"outer", "outer"},
    [BY_STRIDE] = {"stride", "stride"},
    [BY_OUT_STRIDE] = {"out-stride", "out"},
    [BY_OFFSET] = {"offset", "offset"},
    [BY_IN_PLACE] = {"in-place", "inplace"},
    [BY_DATA] = {"data", "data"},
    [BY_SIZE] = {"size", "n"},
};

bool selection_parse(struct selection *selection, const struct selectors *selectors) {
    *selection = (struct selection){.ops_named = selectors->ops || selectors->expressions,
                                    .expressions = selectors->expressions,
                                    .plugins = selectors->plugins,
                                    .shard = 1,
                                    .shards = 1};
    bool valid = parse_ops(selection, selectors) && parse_dtypes(selection, selectors->dtypes) &&
                 check_pairs(selection) && parse_numbers(selection, selectors) &&
                 split_lists(selectors->impls, "impl", &selection->impl_names) &&
                 split_lists(selectors->cases, "case", &selection->patterns);
    for (int i = 0; valid && i < PARAMETER_COUNT; i++)
        valid = split_lists(selectors->parameters[i], parameter_names[i].option,
                            &selection->parameters[i]);
    if (valid)
        take_impls_from_patterns(selection);
    else
        selection_free(selection);
    return valid;
}

void selection_free(struct selection *selection) {
    for (int i = 0; i < PARAMETER_COUNT; i++)
        words_free(&selection->parameters[i]);
    words_free(&selection->patterns);
    words_free(&selection->impl_names);
    free(selection->families);
    selection->families = NULL;
}

void selection_take_declared(struct selection *selection, struct impl_list declared) {
    size_t kept = 0;
    for (size_t i = 0; i < selection->family_count; i++) {
        bool has = selection->ops_named;
        EACH_OP (op, selection->families[i])
            has = has || impls_have_kernel(declared, op);
        if (has)
            selection->families[kept++] = selection->families[i];
    }
    selection->family_count = kept;
    selection->declared = declared;
    selection->plugins = NULL;
}

bool selection_has_op(const struct selection *selection, const struct op *op) {
    for (size_t i = 0; i < selection->family_count; i++)
        if (selection->families[i]->ops[op->dtype->id] == op)
            return selection_has_dtype(selection, op);
    return false;
}

bool selection_has_dtype(const struct selection *selection, const struct op *op) {
    return !selection->dtypes || selection->dtypes >> op->dtype->id & 1;
}

bool selection_has_parameters(const struct selection *selection) {
    for (int i = 0; i < PARAMETER_COUNT; i++)
        if (selection->parameters[i].count)
            return true;
    return false;
}

bool selection_names_cases(const struct selection *selection) {
    return selection->patterns.count || selection_has_parameters(selection);
}

bool patterns_match(struct words patterns, const char *name, bool *used) {
    bool any = patterns.count == 0;
    for (size_t i = 0; i < patterns.count; i++) {
        if (strcasecmp(patterns.items[i], name) != 0 &&
            fnmatch(patterns.items[i], name, FNM_CASEFOLD) != 0)
            continue;
        any = true;
        if (used)
            used[i] = true;
    }
    return any;
}
