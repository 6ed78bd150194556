#include "report/history.h"

#include "core/memory.h"
#include "core/text.h"
#include "report/identity.h"

struct sorting {
    struct names lines; /* each machine, commit and label */
    size_t *latest;     /* the newest revision of each line */
    size_t line_count;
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

static struct revision *revision_for(struct history *history, struct sorting *sorting,
                                     const struct report *report) {
    AUTO_FREE char *machine_name = report_machine(report);
    size_t machine = name_number(&history->machines, machine_name);
    AUTO_FREE char *key =
        format_text("%zu\n%s\n%s", machine, report->run.commit ?: "", report->run.label ?: "");
    size_t line = name_number(&sorting->lines, key);
    if (line == sorting->line_count)
        APPEND(sorting->latest, sorting->line_count, history->count);
    while (!claim_job(sorting, sorting->latest[line], report))
        sorting->latest[line] = history->count;
    if (sorting->latest[line] == history->count)
        APPEND(history->revisions, history->count, (struct revision){.machine = machine});
    return &history->revisions[sorting->latest[line]];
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
    names_free(&sorting.lines);
    names_free(&sorting.jobs);
    free(sorting.latest);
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
