#include "report/comparison.h"

#include <math.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/identity.h"

/* The newest result under each key. */
struct index {
    struct names keys;
    const struct result **results;
    size_t count;
};

struct indexes {
    struct index judged;        /* by name: all that were not skipped */
    struct index cases, impls;  /* of those */
    struct index hashes;        /* by name: passed, with a hash */
    struct index exact_hashes;  /* by case: the same, with nothing relaxed */
    struct index times;         /* by name */
    struct index machine_times; /* by machine and name */
    struct index features;      /* of each machine */
};

static const struct result **slot(struct index *index, const char *key) {
    size_t number = name_number(&index->keys, key);
    if (number == index->count)
        APPEND(index->results, index->count, NULL);
    return &index->results[number];
}

static char *machine_key(const struct history *history, const struct revision *revision,
                         const struct result *result) {
    return format_text("%s\n%s", history->machines.items[revision->machine], result->name);
}

static void index_result(struct indexes *side, const struct history *history,
                         const struct revision *revision, const struct result *result) {
    *slot(&side->features, revision_facts(revision)->machine.features) = result;
    if (result->status == STATUS_SKIPPED)
        return;
    *slot(&side->judged, result->name) = result;
    *slot(&side->cases, result->case_name) = result;
    *slot(&side->impls, result->impl) = result;
    if (result->status == STATUS_OK && result->hash.hex[0]) {
        *slot(&side->hashes, result->name) = result;
        if (!result->relaxed)
            *slot(&side->exact_hashes, result->case_name) = result;
    }
    if (is_timed(result) && !revision_facts(revision)->machine.emulated) {
        AUTO_FREE char *key = machine_key(history, revision, result);
        *slot(&side->times, result->name) = result;
        *slot(&side->machine_times, key) = result;
    }
}

static struct indexes indexes_of(const struct history *history) {
    struct indexes side = {0};
    for (size_t r = 0; r < history->count; r++)
        for (size_t i = 0; i < history->revisions[r].count; i++)
            index_result(&side, history, &history->revisions[r], history->revisions[r].results[i]);
    return side;
}

static void index_free(struct index *index) {
    names_free(&index->keys);
    free(index->results);
}

static void indexes_free(struct indexes *side) {
    index_free(&side->judged);
    index_free(&side->cases);
    index_free(&side->impls);
    index_free(&side->hashes);
    index_free(&side->exact_hashes);
    index_free(&side->times);
    index_free(&side->machine_times);
    index_free(&side->features);
}

static void add_pair(struct pairs *pairs, const struct result *old, const struct result *new) {
    APPEND(pairs->items, pairs->count, (struct pair){old, new});
}

/* A case has one right hash, so a new implementation answers to any old one's. */
static void compare_bits(struct comparison *comparison, struct indexes *old,
                         const struct result *new) {
    comparison->added += is_judged(new) && !*slot(&old->judged, new->name);
    if (new->status == STATUS_FAILED)
        add_pair(&comparison->failed, NULL, new);
    if (new->status == STATUS_REFUSED)
        add_pair(&comparison->refused, NULL, new);
    const struct result *before = *slot(&old->hashes, new->name);
    if (!before && !new->relaxed)
        before = *slot(&old->exact_hashes, new->case_name);
    if (!before || !new->hash.hex[0])
        return;
    if (hashes_equal(before->hash, new->hash))
        comparison->same_hashes++;
    else
        add_pair(&comparison->changed, before, new);
}

static void compare_times(struct comparison *comparison, struct indexes *old, struct indexes *new) {
    for (size_t i = 0; i < new->machine_times.count; i++) {
        const struct result *after = new->machine_times.results[i];
        const struct result *alike = *slot(&old->machine_times, new->machine_times.keys.items[i]);
        const struct result *before = alike ? alike : *slot(&old->times, after->name);
        if (!before)
            continue;
        comparison->other_machine |= !alike;
        add_pair(&comparison->timed, before, after);
    }
}

/* A fault in a golden file has no result once it is mended. A gate's paths come and go with the
 * code. */
static void find_vanished(struct comparison *comparison, struct indexes *old, struct indexes *new,
                          const struct report *facts, const struct result *result) {
    bool mended = result->status == STATUS_FAILED && result->role == RESULT_OF_GOLDEN_FILE;
    bool is_path = result->covers && strcmp(result->covers, COVERS_PATH) == 0;
    if (*slot(&old->judged, result->name) != result || *slot(&new->judged, result->name) ||
        mended || is_path)
        return;
    if (needs_cpu_features(result) && *slot(&new->cases, result->case_name) &&
        !*slot(&new->impls, result->impl) && !*slot(&new->features, facts->machine.features))
        comparison->not_runnable++;
    else
        add_pair(&comparison->vanished, result, NULL);
}

static double change_size(const struct pair *pair) {
    return fabs(log(pair->new->ns.median) - log(pair->old->ns.median));
}

static int by_change(const void *left, const void *right) {
    const struct pair *a = left, *b = right;
    int order = ORDER(change_size(b), change_size(a));
    return order ? order : strverscmp(a->new->name, b->new->name);
}

static bool has_emulated_time(const struct history *history) {
    for (size_t i = 0; i < history->archive->count; i++)
        EACH_RESULT (result, &history->archive->reports[i])
            if (is_timed(result) && history->archive->reports[i].machine.emulated)
                return true;
    return false;
}

struct comparison compare_histories(const struct history *old, const struct history *new) {
    struct indexes before = indexes_of(old), after = indexes_of(new);
    struct comparison comparison = {.emulated = has_emulated_time(old) || has_emulated_time(new)};
    for (size_t i = 0; i < new->archive->count; i++)
        EACH_RESULT (result, &new->archive->reports[i])
            compare_bits(&comparison, &before, result);
    for (size_t i = 0; i < old->archive->count; i++)
        EACH_RESULT (result, &old->archive->reports[i])
            find_vanished(&comparison, &before, &after, &old->archive->reports[i], result);
    compare_times(&comparison, &before, &after);
    if (comparison.timed.count)
        qsort(comparison.timed.items, comparison.timed.count, sizeof(struct pair), by_change);
    indexes_free(&before);
    indexes_free(&after);
    return comparison;
}

enum outcome comparison_outcome(const struct comparison *comparison) {
    if (comparison->failed.count || comparison->changed.count || comparison->vanished.count)
        return OUTCOME_FAILED;
    return comparison->refused.count ? OUTCOME_UNDECIDED : OUTCOME_PASSED;
}

void comparison_free(struct comparison *comparison) {
    free(comparison->failed.items);
    free(comparison->refused.items);
    free(comparison->changed.items);
    free(comparison->vanished.items);
    free(comparison->timed.items);
}
