#include "report/shards.h"

#include <inttypes.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/identity.h"

struct piece {
    const struct report *report;
    size_t run, machine;
};

/* As an error names it; also the key that its shards share. */
static char *describe_run(const struct report *report) {
    char *text =
        format_text("'%s' (%" PRId64 " shards, %s, seed %s", report->run.job,
                    report->run.shard.count, report_architecture(report), report->run.seed);
    if (report->run.commit)
        append_text(&text, ", commit %s", report->run.commit);
    if (report->run.label)
        append_text(&text, ", label %s", report->run.label);
    append_text(&text, ")");
    return text;
}

static int by_run_and_index(const void *left, const void *right) {
    const struct piece *a = left, *b = right;
    if (a->run != b->run)
        return ORDER(a->run, b->run);
    int order = ORDER(a->report->run.shard.index, b->report->run.shard.index);
    return order ? order : ORDER(a->report, b->report);
}

static int by_machine_and_index(const void *left, const void *right) {
    const struct piece *a = left, *b = right;
    return a->machine != b->machine ? ORDER(a->machine, b->machine) : by_run_and_index(a, b);
}

/* The pieces are sorted by index. */
static bool check_set(const struct piece *pieces, size_t count) {
    int64_t total = pieces->report->run.shard.count;
    int64_t missing = 1;
    for (size_t i = 0; i < count; i++) {
        int64_t index = pieces[i].report->run.shard.index;
        if (i > 0 && index == pieces[i - 1].report->run.shard.index)
            return FAIL("shard %" PRId64 "/%" PRId64 " is doubled, in %s and %s,", index, total,
                        pieces[i - 1].report->file, pieces[i].report->file);
        missing += index == missing;
    }
    int64_t others = total - (int64_t)count - 1;
    if (others > 0)
        return FAIL("shard %" PRId64 "/%" PRId64 " and %" PRId64 " more are missing", missing,
                    total, others);
    return missing > total || FAIL("shard %" PRId64 "/%" PRId64 " is missing", missing, total);
}

static bool each_machine_is_whole(struct piece *pieces, size_t count) {
    qsort(pieces, count, sizeof *pieces, by_machine_and_index);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && pieces[end].machine == pieces[first].machine)
            end++;
        if (!check_set(pieces + first, end - first))
            return false;
    }
    return true;
}

static bool check_run(struct piece *pieces, size_t count, const char *run) {
    if (check_set(pieces, count))
        return true;
    AUTO_FREE char *cause = copy_text(last_failure());
    return each_machine_is_whole(pieces, count) || FAIL("%s for %s", cause, run);
}

bool check_shards(const struct archive *archive) {
    AUTO_FREE struct piece *pieces = allocate(archive->count, sizeof *pieces);
    struct names runs = {0}, machines = {0};
    size_t count = 0;
    for (size_t i = 0; i < archive->count; i++) {
        const struct report *report = &archive->reports[i];
        if (report->run.shard.count <= 1)
            continue;
        AUTO_FREE char *run = describe_run(report);
        AUTO_FREE char *machine = report_machine(report);
        pieces[count++] =
            (struct piece){report, name_number(&runs, run), name_number(&machines, machine)};
    }
    qsort(pieces, count, sizeof *pieces, by_run_and_index);
    bool whole = true;
    for (size_t first = 0, end = 0; whole && first < count; first = end) {
        while (end < count && pieces[end].run == pieces[first].run)
            end++;
        whole = check_run(pieces + first, end - first, runs.items[pieces[first].run]);
    }
    names_free(&runs);
    names_free(&machines);
    return whole;
}
