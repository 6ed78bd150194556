#include "report/migrate.h"

#include "core/memory.h"
#include "core/text.h"
#include "ops/registry.h"

/* Past one word, as shell_quote() writes them, and the spaces after it. */
static const char *after_word(const char *at) {
    for (bool quoted = false; *at && (quoted || *at != ' '); at++) {
        if (*at == '\'')
            quoted = !quoted;
        else if (*at == '\\' && !quoted && at[1])
            at++;
    }
    return at + strspn(at, " ");
}

/* Past an option that does not bear on the selection, and its value; or NULL. */
static const char *after_incidental_option(const char *word) {
    static const char *const options[] = {"--shard", "--jobs", "--commit", "--label",
                                          "--json",  "--dump", "--emit",   "--output"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *rest = after_prefix(word + (*word == '\''), options[i]);
        if (rest && *rest == '=')
            return after_word(word);
        if (rest && *rest == ' ')
            return after_word(after_word(word));
    }
    return NULL;
}

static char *job_of(const char *command) {
    char *job = allocate(strlen(command) + 1, 1);
    char *end = job;
    for (const char *word = after_word(command); *word;) {
        const char *next = after_incidental_option(word);
        if (!next) {
            next = after_word(word);
            end = mempcpy(end, word, next - word);
        }
        word = next;
    }
    while (end > job && end[-1] == ' ')
        *--end = '\0';
    return job;
}

/* The last --threshold counts, and is a percentage with or without its sign. */
static double threshold_of(const char *job) {
    double percent = 5;
    for (const char *word = job; *word; word = after_word(word)) {
        const char *value = after_prefix(word + (*word == '\''), "--threshold");
        if (value)
            percent = strtod(value + strspn(value, "=' "), NULL);
    }
    return percent > 0 && percent <= 1000 ? percent / 100 : 0;
}

static void migrate_result(struct result *result, bool in_gate, struct names *text) {
    if (strcmp(result->impl, "golden") == 0) {
        result->role = RESULT_OF_GOLDEN_FILE;
        return;
    }
    AUTO_FREE char *typed = format_text("%s/%s", result->op, result->dtype);
    const struct family *family = family_find(result->op);
    bool serves_all_dtypes =
        family && family->ops[DTYPE_u8] && family->ops[DTYPE_u8]->serves_all_dtypes;
    result->kernel = serves_all_dtypes ? result->op : name_shared(text, typed);
    if (in_gate)
        result->side = strcmp(result->impl, "base") == 0 ? SIDE_BASE : SIDE_HEAD;
}

/* tune left the winner's name as the detail of a later result, that of its final check. */
static void mark_winners(struct results *results) {
    for (size_t i = 0; i < results->count; i++) {
        const struct result *check = &results->items[i];
        if (check->status != STATUS_OK || !check->detail || !check->hash.hex[0] || check->checks)
            continue;
        size_t at = i;
        while (at > 0 && !(is_timed(&results->items[at]) &&
                           strcmp(results->items[at].impl, check->detail) == 0))
            at--;
        results->items[at].winner |= strcmp(results->items[at].impl, check->detail) == 0;
    }
}

void migrate_report(struct report *report, struct names *text) {
    if (report->run.job)
        return;
    AUTO_FREE char *job = job_of(report->run.command);
    bool in_gate = after_prefix(job, "gate");
    report->migrated = true;
    report->run.job = name_shared(text, job);
    report->run.threshold = in_gate ? threshold_of(job) : 0;
    for (size_t i = 0; i < report->results.count; i++)
        migrate_result(&report->results.items[i], in_gate, text);
    if (after_prefix(job, "tune"))
        mark_winners(&report->results);
}

struct report report_as_stored(const struct report *report) {
    struct report stored = *report;
    if (report->migrated) {
        stored.run.job = NULL;
        stored.run.threshold = 0;
    }
    return stored;
}

struct result result_as_stored(const struct report *report, const struct result *result) {
    struct result stored = *result;
    if (report->migrated) {
        stored.kernel = NULL;
        stored.role = RESULT_OF_KERNEL;
        stored.side = SIDE_NONE;
        stored.winner = false;
    }
    return stored;
}
