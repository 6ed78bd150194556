/* The formats of benchmark trackers: Google Benchmark, Bencher and github-action-benchmark. They
 * hold times only, under the result's name. */
#include <inttypes.h>
#include <math.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/escape.h"
#include "report/formats.h"

struct tracker_row {
    char *name;
    const struct result *result;
    const struct revision *revision;
};

struct tracker_rows {
    struct names names;
    struct tracker_row *items;
    size_t count;
};

/* Times of unlike machines must not meet under one name, nor emulated ones pass for real. */
static char *row_name(const struct history *history, const struct revision *revision,
                      const struct result *result) {
    if (history->machines.count == 1 && !revision_facts(revision)->machine.emulated)
        return copy_text(result->name);
    return format_text("%s on %s", result->name, history->machines.items[revision->machine]);
}

/* With `newest_only`, each name has one row. */
static struct tracker_rows timed_rows(const struct history *history, bool newest_only) {
    struct tracker_rows rows = {0};
    for (size_t r = 0; r < history->count; r++) {
        const struct revision *revision = &history->revisions[r];
        for (size_t i = 0; i < revision->count; i++) {
            if (!is_timed(revision->results[i]))
                continue;
            AUTO_FREE char *name = row_name(history, revision, revision->results[i]);
            size_t number = name_number(&rows.names, name);
            struct tracker_row row = {rows.names.items[number], revision->results[i], revision};
            if (newest_only && number < rows.count)
                rows.items[number] = row;
            else
                APPEND(rows.items, rows.count, row);
        }
    }
    return rows;
}

static void rows_free(struct tracker_rows *rows) {
    names_free(&rows->names);
    free(rows->items);
}

static void print_text_member(FILE *out, const char *before, const char *text) {
    fputs(before, out);
    print_json_text(out, text);
}

static void print_number_member(FILE *out, const char *before, double value) {
    fputs(before, out);
    print_json_number(out, value);
}

static void print_gbench_context(FILE *out, const struct report *report) {
    print_text_member(out, "{\"context\": {\"date\": ", report->run.date);
    print_text_member(out, ", \"host_name\": ", report->machine.cpu);
    print_text_member(out, ", \"executable\": ", report->run.command);
    fprintf(out, ", \"num_cpus\": %" PRId64 ", \"caches\": [", report->machine.cores);
    const char *separator = "";
    for (int i = 0; i < CACHE_LEVELS; i++) {
        if (!report->machine.caches[i])
            continue;
        fprintf(out, "%s{\"type\": \"%s\", \"level\": %d, \"size\": %" PRId64 "}", separator,
                i ? "Unified" : "Data", i + 1, report->machine.caches[i]);
        separator = ", ";
    }
    print_text_member(out, "], \"commit\": ", report->run.commit ?: "");
    print_text_member(out, ", \"label\": ", report->run.label ?: "");
    fputs("},\n", out);
}

/* Several reports give several rows of a name, which compare.py takes for repetitions. */
void print_gbench_report(FILE *out, const struct history *history) {
    struct tracker_rows rows = timed_rows(history, false);
    print_gbench_context(out, revision_facts(&history->revisions[history->count - 1]));
    fputs(" \"benchmarks\": [", out);
    for (size_t i = 0; i < rows.count; i++) {
        const struct result *result = rows.items[i].result;
        print_text_member(out, i ? ",\n  {\"name\": " : "\n  {\"name\": ", rows.items[i].name);
        print_text_member(out, ", \"run_name\": ", rows.items[i].name);
        fputs(", \"run_type\": \"iteration\", \"iterations\": 1, \"threads\": 1", out);
        print_number_member(out, ", \"real_time\": ", result->ns.median);
        print_number_member(out, ", \"cpu_time\": ", result->ns.median);
        if (result->bytes_per_second > 0)
            print_number_member(out, ", \"bytes_per_second\": ", result->bytes_per_second);
        fputs(", \"time_unit\": \"ns\"}", out);
    }
    fputs("]}\n", out);
    rows_free(&rows);
}

/* The two versions of Bencher Metric Format differ only in what surrounds a name's measures. */
static void print_bencher(FILE *out, const struct history *history, const char *before,
                          const char *after) {
    struct tracker_rows rows = timed_rows(history, true);
    fputc('{', out);
    for (size_t i = 0; i < rows.count; i++) {
        struct interval ns = rows.items[i].result->ns;
        print_text_member(out, i ? ",\n " : "\n ", rows.items[i].name);
        fprintf(out, ": %s", before);
        print_number_member(out, "{\"latency\": {\"value\": ", ns.median);
        if (isfinite(ns.high)) {
            print_number_member(out, ", \"lower_value\": ", ns.low);
            print_number_member(out, ", \"upper_value\": ", ns.high);
        }
        fprintf(out, "}}%s", after);
    }
    fputs("}\n", out);
    rows_free(&rows);
}

void print_bencher_report(FILE *out, const struct history *history) {
    print_bencher(out, history, "", "");
}

void print_bencher_v1_report(FILE *out, const struct history *history) {
    print_bencher(out, history, "[{\"measures\": ", "}]");
}

/* What the action shows in a tooltip. */
static char *gha_extra(const struct history *history, const struct tracker_row *row) {
    AUTO_FREE char *title = revision_title(row->revision);
    char *extra = format_text("%s\n%s", title, history->machines.items[row->revision->machine]);
    if (row->result->bytes_per_second > 0)
        append_text(&extra, "\n%.1f GB/s", row->result->bytes_per_second / 1e9);
    if (row->result->of_ceiling > 0)
        append_text(&extra, "\n%.0f%% of the ceiling", 100 * row->result->of_ceiling);
    return extra;
}

void print_gha_report(FILE *out, const struct history *history) {
    struct tracker_rows rows = timed_rows(history, true);
    fputc('[', out);
    for (size_t i = 0; i < rows.count; i++) {
        struct interval ns = rows.items[i].result->ns;
        print_text_member(out, i ? ",\n {\"name\": " : "\n {\"name\": ", rows.items[i].name);
        print_number_member(out, ", \"unit\": \"ns\", \"value\": ", ns.median);
        if (isfinite(ns.high))
            fprintf(out, ", \"range\": \"± %.2f\"", fmax(ns.high - ns.median, ns.median - ns.low));
        AUTO_FREE char *extra = gha_extra(history, &rows.items[i]);
        print_text_member(out, ", \"extra\": ", extra);
        fputc('}', out);
    }
    fputs("]\n", out);
    rows_free(&rows);
}
