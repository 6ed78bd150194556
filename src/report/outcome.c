#include "report/outcome.h"

#include "core/memory.h"
#include "core/text.h"

const char *const outcome_words[] = {[OUTCOME_EMPTY] = "empty",
                                     [OUTCOME_PASSED] = "passed",
                                     [OUTCOME_UNDECIDED] = "undecided",
                                     [OUTCOME_FAILED] = "failed"};

/* A manifest's kernel has several implementations on each side, such as base.avx2 and head.avx2. */
static char *kernel_on_both_sides(const struct result *result) {
    const char *dot = strchr(result->impl, '.');
    return format_text("%s%s%s", kernel_or_op(result), dot ? "/" : "", dot ? dot + 1 : "");
}

struct names untimed_kernels(const struct results *results) {
    struct names settled = {0}, untimed = {0};
    for (const struct result *r = results->items; r < results->items + results->count; r++) {
        AUTO_FREE char *kernel = r->side == SIDE_HEAD && (r->verdict || r->status == STATUS_FAILED)
                                     ? kernel_on_both_sides(r)
                                     : NULL;
        if (kernel)
            name_number(&settled, kernel);
    }
    for (const struct result *r = results->items; r < results->items + results->count; r++) {
        AUTO_FREE char *kernel = is_gate_base(r) && !r->checks ? kernel_on_both_sides(r) : NULL;
        if (kernel && !names_have(&settled, kernel))
            name_number(&untimed, kernel);
    }
    names_free(&settled);
    return untimed;
}

/* Searches backwards and round, since the base's result usually comes just before. */
const struct result *gate_base_of(const struct results *results, const struct result *head) {
    size_t start = (size_t)(head - results->items) + results->count;
    for (size_t back = 1; back < results->count; back++) {
        const struct result *result = &results->items[(start - back) % results->count];
        if (is_gate_base(result) && strcmp(result->case_name, head->case_name) == 0)
            return result;
    }
    return NULL;
}

static size_t *counter_for(struct tally *tally, const struct result *result) {
    switch (result->status) {
    case STATUS_FAILED:
        return is_regression(result) ? &tally->slower : &tally->wrong;
    case STATUS_SKIPPED:
        return &tally->skipped;
    case STATUS_REFUSED:
        return &tally->refused;
    default:
        return result->verdict == VERDICT_UNDECIDED ? &tally->undecided : &tally->passed;
    }
}

void tally_add(struct tally *tally, const struct results *results) {
    for (size_t i = 0; i < results->count; i++) {
        const struct result *result = &results->items[i];
        if (is_gate_base(result) && result->status == STATUS_OK)
            continue;
        ++*counter_for(tally, result);
        tally->faster += result->verdict == VERDICT_FASTER;
        tally->unchanged += result->verdict == VERDICT_UNCHANGED;
        tally->timed += is_timed(result);
        tally->checks += (double)result->checks;
    }
    struct names untimed = untimed_kernels(results);
    tally->untimed_kernels += untimed.count;
    names_free(&untimed);
}

enum outcome tally_outcome(const struct tally *tally) {
    if (tally->wrong || tally->slower)
        return OUTCOME_FAILED;
    if (tally->undecided || tally->refused || tally->untimed_kernels)
        return OUTCOME_UNDECIDED;
    return tally->passed ? OUTCOME_PASSED : OUTCOME_EMPTY;
}

enum outcome outcome_of(const struct results *results) {
    struct tally tally = {0};
    tally_add(&tally, results);
    return tally_outcome(&tally);
}

int outcome_exit_code(enum outcome outcome) {
    if (outcome == OUTCOME_FAILED)
        return EXIT_WRONG;
    return outcome == OUTCOME_UNDECIDED ? EXIT_UNDECIDED : EXIT_WELL;
}

char *tally_phrase(const struct tally *tally) {
    const struct {
        size_t count;
        const char *words;
    } parts[] = {{tally->wrong, "failed"},
                 {tally->slower, "slower"},
                 {tally->undecided, "could not tell"},
                 {tally->untimed_kernels,
                  tally->untimed_kernels == 1 ? "kernel not timed" : "kernels not timed"},
                 {tally->refused, "refused by the system"},
                 {tally->passed, "passed"},
                 {tally->skipped, "skipped"}};
    char *phrase = NULL;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].count)
            append_text(&phrase, "%s%zu %s", phrase ? ", " : "", parts[i].count, parts[i].words);
    return phrase ? phrase : copy_text("no results");
}
