#include "report/history.h"

#include "core/memory.h"
#include "core/text.h"
#include "report/groups.h"
#include "report/identity.h"

/* The failures of a revision that no later report of it has passed. */
struct open_failures {
    const struct result **items;
    size_t count;
};

/* The revisions of one machine, commit and label. */
struct lineage {
    size_t latest;
    struct open_failures failures; /* of the latest */
};

struct sorting {
    struct names keys; /* of the lineages */
    struct lineage *lineages;
    size_t count;
    struct names jobs; /* that each revision has */
};

static int by_date(const void *left, const void *right) {
    const struct report *a = *(const struct report *const *)left;
    const struct report *b = *(const struct report *const *)right;
    int order = strcmp(a->run.date, b->run.date);
    return order ? order : ORDER(a, b);
}

/* False if the revision has that job already. */
static bool claim_job(struct sorting *sorting, size_t revision, const struct report *report) {
    AUTO_FREE char *key =
        format_text("%zu %lld/%lld %s", revision, (long long)report->run.shard.index,
                    (long long)report->run.shard.count, report->run.job);
    size_t known = sorting->jobs.count;
    return name_number(&sorting->jobs, key) == known;
}

/* A pass under a looser contract or after fewer calls does not answer a failure. */
static bool answers_failure(const struct result *result, const struct result *failure) {
    return result->status == STATUS_OK && result->verdict != VERDICT_UNDECIDED &&
           result->side == failure->side && result->checks >= failure->checks &&
           !result->verdict == !failure->verdict &&
           strcmp(result->relaxed ?: "", failure->relaxed ?: "") == 0;
}

/* True if there were open failures, and the report has passed the last of them. */
static bool mends_failures(struct open_failures *failures, const struct report *report) {
    if (!failures->count)
        return false;
    struct groups by_name = {0};
    EACH_RESULT (result, report)
        groups_add(&by_name, result->name, result);
    size_t left = 0;
    for (size_t i = 0; i < failures->count; i++) {
        const struct result *failure = failures->items[i];
        const struct group *again = groups_find(&by_name, failure->name);
        if (!again || !answers_failure(again->members[0], failure))
            failures->items[left++] = failure;
    }
    groups_free(&by_name);
    failures->count = left;
    return left == 0;
}

static struct revision *revision_for(struct history *history, struct sorting *sorting,
                                     const struct report *report) {
    AUTO_FREE char *machine_name = report_machine(report);
    size_t machine = name_number(&history->machines, machine_name);
    AUTO_FREE char *key =
        format_text("%zu\n%s\n%s", machine, report->run.commit ?: "", report->run.label ?: "");
    size_t number = name_number(&sorting->keys, key);
    if (number >= sorting->count)
        APPEND(sorting->lineages, sorting->count, (struct lineage){.latest = history->count});
    struct lineage *lineage = &sorting->lineages[number];
    if (mends_failures(&lineage->failures, report))
        lineage->latest = history->count;
    while (!claim_job(sorting, lineage->latest, report))
        lineage->latest = history->count;
    if (lineage->latest == history->count) {
        APPEND(history->revisions, history->count, (struct revision){.machine = machine});
        lineage->failures.count = 0;
    }
    EACH_RESULT (result, report)
        if (result->status == STATUS_FAILED)
            APPEND(lineage->failures.items, lineage->failures.count, result);
    return &history->revisions[lineage->latest];
}

/* Finds the keys that come with more than one value. */
struct variety {
    struct names keys, pairs;
    struct names varied; /* those keys */
};

static void variety_add(struct variety *variety, const char *key, const char *value) {
    AUTO_FREE char *pair = format_text("%s\n%s", key, value);
    if (names_have(&variety->keys, key) && !names_have(&variety->pairs, pair))
        name_number(&variety->varied, key);
    name_number(&variety->keys, key);
    name_number(&variety->pairs, pair);
}

static void variety_free(struct variety *variety) {
    names_free(&variety->keys);
    names_free(&variety->pairs);
    names_free(&variety->varied);
}

/* A label makes a track if it has several commits, or runs without one, or shares a commit with
 * another label. */
static void assign_tracks(struct history *history) {
    struct variety labels = {0}, commits = {0};
    struct names tracks = {0};
    for (size_t i = 0; i < history->count; i++) {
        const struct report *facts = revision_facts(&history->revisions[i]);
        AUTO_FREE char *run = format_text("%zu", i);
        AUTO_FREE char *label =
            format_text("%zu %s", history->revisions[i].machine, facts->run.label ?: "");
        variety_add(&labels, label, facts->run.commit ?: run);
        if (facts->run.commit)
            variety_add(&commits, facts->run.commit, facts->run.label ?: "");
    }
    for (size_t i = 0; i < history->count; i++) {
        struct revision *revision = &history->revisions[i];
        const struct report *facts = revision_facts(revision);
        AUTO_FREE char *label = format_text("%zu %s", revision->machine, facts->run.label ?: "");
        if (names_have(&labels.varied, label) ||
            (facts->run.commit && names_have(&commits.varied, facts->run.commit)))
            revision->track_label = facts->run.label;
        AUTO_FREE char *key = format_text("%zu %s", revision->machine, revision->track_label ?: "");
        revision->track = name_number(&tracks, key);
    }
    variety_free(&labels);
    variety_free(&commits);
    names_free(&tracks);
}

struct history history_of(const struct archive *archive) {
    AUTO_FREE const struct report **dated = allocate(archive->count, sizeof(struct report *));
    for (size_t i = 0; i < archive->count; i++)
        dated[i] = &archive->reports[i];
    qsort(dated, archive->count, sizeof(struct report *), by_date);

    struct history history = {.archive = archive};
    struct sorting sorting = {0};
    for (size_t i = 0; i < archive->count; i++) {
        struct revision *revision = revision_for(&history, &sorting, dated[i]);
        APPEND(revision->reports, revision->report_count, dated[i]);
        EACH_RESULT (result, dated[i])
            APPEND(revision->results, revision->count, result);
    }
    assign_tracks(&history);
    for (size_t i = 0; i < sorting.count; i++)
        free(sorting.lineages[i].failures.items);
    names_free(&sorting.keys);
    names_free(&sorting.jobs);
    free(sorting.lineages);
    return history;
}

void history_free(struct history *history) {
    for (size_t i = 0; i < history->count; i++) {
        free(history->revisions[i].reports);
        free(history->revisions[i].results);
    }
    free(history->revisions);
    names_free(&history->machines);
}

void tally_add_revision(struct tally *tally, const struct revision *revision) {
    for (size_t i = 0; i < revision->report_count; i++)
        tally_add(tally, &revision->reports[i]->results);
}

char *revision_title(const struct revision *revision) {
    enum { SHORT_COMMIT = 10 };
    const struct report *facts = revision_facts(revision);
    const char *commit = facts->run.commit, *label = facts->run.label;
    if (!commit)
        return copy_text(label ? label : facts->run.date);
    bool is_hash = !commit[strspn(commit, "0123456789abcdefABCDEF")];
    int length = is_hash ? SHORT_COMMIT : (int)strlen(commit);
    return label ? format_text("%s (%.*s)", label, length, commit)
                 : format_text("%.*s", length, commit);
}
