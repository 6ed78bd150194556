/* The formats of benchmark trackers: Google Benchmark, Bencher and github-action-benchmark. They
 * hold each time under its result's name, and each worst error under its kernel's. */
#include <inttypes.h>
#include <math.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/escape.h"
#include "report/formats.h"
#include "report/worst_errors.h"

struct tracker_row {
    char *name;
    const struct result *result; /* NULL in the row of a kernel's worst error */
    const struct revision *revision;
    struct measured_error error;
};

struct tracker_rows {
    struct names names;
    struct tracker_row *items;
    size_t count;
};

/* Figures of unlike machines must not meet under one name, nor emulated times pass for real. With
 * `newest_only`, each name has one row. */
static void add_row(struct tracker_rows *rows, const struct history *history, const char *name,
                    struct tracker_row row, bool newest_only) {
    AUTO_FREE char *whole = copy_text(name);
    if (history->machines.count > 1 || revision_facts(row.revision)->machine.emulated)
        append_text(&whole, " on %s", history->machines.items[row.revision->machine]);
    size_t number = name_number(&rows->names, whole);
    row.name = rows->names.items[number];
    if (newest_only && number < rows->count)
        rows->items[number] = row;
    else
        APPEND(rows->items, rows->count, row);
}

static struct tracker_rows timed_rows(const struct history *history, bool newest_only) {
    struct tracker_rows rows = {0};
    for (const struct revision *it = history->revisions; it < history->revisions + history->count;
         it++)
        for (size_t i = 0; i < it->count; i++)
            if (is_timed(it->results[i]))
                add_row(&rows, history, it->results[i]->name,
                        (struct tracker_row){.result = it->results[i], it}, newest_only);
    return rows;
}

static struct tracker_rows newest_times_and_errors(const struct history *history) {
    struct tracker_rows rows = timed_rows(history, true);
    for (const struct revision *it = history->revisions; it < history->revisions + history->count;
         it++) {
        struct groups kernels = {0};
        for (size_t i = 0; i < it->count; i++)
            add_if_measured(&kernels, it->results[i]);
        for (size_t i = 0; i < kernels.count; i++) {
            AUTO_FREE char *name = format_text("%s/worst-error", kernels.items[i].key);
            struct tracker_row row = {.revision = it, worst_error_of(&kernels.items[i])};
            if (isfinite(row.error.in[MEASURE_ULP].size))
                add_row(&rows, history, name, row, true);
        }
        groups_free(&kernels);
    }
    return rows;
}

static double row_value(const struct tracker_row *row) {
    return row->result ? row->result->ns.median : row->error.in[MEASURE_ULP].size;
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
        if (has_error(result) && isfinite(result->error.in[MEASURE_ULP].size))
            print_number_member(out, ", \"error_ulp\": ", result->error.in[MEASURE_ULP].size);
        fputs(", \"time_unit\": \"ns\"}", out);
    }
    fputs("]}\n", out);
    rows_free(&rows);
}

/* The two versions of Bencher Metric Format differ only in what surrounds a name's measures. */
static void print_bencher(FILE *out, const struct history *history, const char *before,
                          const char *after) {
    struct tracker_rows rows = newest_times_and_errors(history);
    fputc('{', out);
    for (size_t i = 0; i < rows.count; i++) {
        const struct tracker_row *row = &rows.items[i];
        print_text_member(out, i ? ",\n " : "\n ", row->name);
        fprintf(out, ": %s{\"%s\": ", before, row->result ? "latency" : "error-ulp");
        print_number_member(out, "{\"value\": ", row_value(row));
        if (row->result && isfinite(row->result->ns.high)) {
            print_number_member(out, ", \"lower_value\": ", row->result->ns.low);
            print_number_member(out, ", \"upper_value\": ", row->result->ns.high);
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
    if (!row->result) {
        AUTO_FREE char *errors = describe_errors(&row->error);
        append_text(&extra, "\n%s", errors);
        return extra;
    }
    if (row->result->bytes_per_second > 0)
        append_text(&extra, "\n%.1f GB/s", row->result->bytes_per_second / 1e9);
    if (row->result->of_ceiling > 0)
        append_text(&extra, "\n%.0f%% of the ceiling", 100 * row->result->of_ceiling);
    return extra;
}

void print_gha_report(FILE *out, const struct history *history) {
    struct tracker_rows rows = newest_times_and_errors(history);
    fputc('[', out);
    for (size_t i = 0; i < rows.count; i++) {
        const struct result *result = rows.items[i].result;
        struct interval ns = result ? result->ns : (struct interval){0};
        print_text_member(out, i ? ",\n {\"name\": " : "\n {\"name\": ", rows.items[i].name);
        print_text_member(out, ", \"unit\": ", result ? "ns" : "ulp");
        print_number_member(out, ", \"value\": ", row_value(&rows.items[i]));
        if (result && isfinite(ns.high))
            fprintf(out, ", \"range\": \"± %.2f\"", fmax(ns.high - ns.median, ns.median - ns.low));
        AUTO_FREE char *extra = gha_extra(history, &rows.items[i]);
        print_text_member(out, ", \"extra\": ", extra);
        fputc('}', out);
    }
    fputs("]\n", out);
    rows_free(&rows);
}
