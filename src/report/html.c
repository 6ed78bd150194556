/* The dashboard: the files in dashboard/, Chart.js and the data, as one page. dashboard/data.js
 * reads what is written here. */
#include <inttypes.h>
#include <math.h>

#include "core/embedded.h"
#include "core/memory.h"
#include "core/text.h"
#include "report/escape.h"
#include "report/formats.h"
#include "report/identity.h"
#include "report/json_write.h"
#include "report/steps.h"

extern const struct embedded_file dashboard_files[];

/* A long history repeats its names and texts, so rows refer to them by number. */
struct result_series {
    const struct result *first;
    struct hash exact_hash; /* the last that passed with nothing relaxed */
};

struct tables {
    struct names names, texts;
    struct result_series *series;
    size_t count;
};

static size_t series_number(struct tables *tables, const struct result *result) {
    size_t number = name_number(&tables->names, result->name);
    if (number == tables->count)
        APPEND(tables->series, tables->count, (struct result_series){.first = result});
    return number;
}

/* From 1; 0 is no text. */
static double text_number(struct tables *tables, const char *text) {
    return text ? (double)name_number(&tables->texts, text) + 1 : 0;
}

static bool hash_has_changed(struct result_series *series, const struct result *result) {
    if (result->status != STATUS_OK || result->relaxed || !result->hash.hex[0])
        return false;
    bool changed = series->exact_hash.hex[0] && !hashes_equal(series->exact_hash, result->hash);
    series->exact_hash = result->hash;
    return changed;
}

/* The page shows three digits. With seven, rounding twice all but never changes one of those. */
enum { USUAL_DIGITS = 7, ALL_DIGITS = 17 };

static void print_cell(FILE *out, double value, int digits) {
    if (!isfinite(value))
        fputs(",null", out);
    else if (value < 1e15 && value == floor(value))
        fprintf(out, ",%" PRId64, (int64_t)value);
    else
        fprintf(out, ",%.*g", digits, value);
}

/* As JSON in a text, so that the many results with the same error share it. */
static double error_number(struct tables *tables, const struct result *result) {
    if (!has_error(result))
        return 0;
    struct text_stream stream;
    print_result_error(text_open(&stream), result);
    AUTO_FREE char *text = text_close(&stream);
    return text_number(tables, text);
}

/* Trailing zeros are left off. */
static void print_row(FILE *out, struct tables *tables, const struct result *result) {
    size_t number = series_number(tables, result);
    const double cells[] = {result->status,
                            result->ns.median,
                            result->ns.low,
                            result->ns.high,
                            result->bytes_per_second / 1e9,
                            result->of_ceiling,
                            result->speedup,
                            result->side,
                            result->verdict,
                            result->ratio.median,
                            result->ratio.low,
                            result->ratio.high,
                            (double)result->checks,
                            text_number(tables, result->relaxed),
                            text_number(tables, result->detail),
                            text_number(tables, result->replay),
                            result->golden == GOLDEN_MISMATCH,
                            hash_has_changed(&tables->series[number], result),
                            (double)result->branches.reached,
                            (double)result->branches.found,
                            (double)result->branches.distinct,
                            (double)result->branches.distinct_reached,
                            text_number(tables, result->note),
                            result->winner,
                            error_number(tables, result),
                            result->threshold,
                            text_number(tables, result->covers)};
    size_t count = COUNT_OF(cells);
    while (count && cells[count - 1] == 0)
        count--;
    fprintf(out, "[%zu", number);
    for (size_t i = 0; i < count; i++)
        print_cell(out, cells[i], result->verdict ? ALL_DIGITS : USUAL_DIGITS);
    fputc(']', out);
}

static void print_texts(FILE *out, char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", out);
        print_json_text(out, texts[i]);
    }
}

static void print_report(FILE *out, const struct report *report) {
    fputs("{\"facts\":", out);
    print_report_facts(out, report);
    fprintf(out, ",\"outcome\":\"%s\",\"untimed\":[", outcome_words[outcome_of(&report->results)]);
    struct names untimed = untimed_kernels(&report->results);
    print_texts(out, untimed.items, untimed.count);
    names_free(&untimed);
    fputs("]}", out);
}

static void print_revision(FILE *out, struct tables *tables, const struct revision *revision) {
    AUTO_FREE char *title = revision_title(revision);
    fprintf(out, "{\"machine\":%zu,\"track\":%zu,\"trackLabel\":", revision->machine,
            revision->track);
    print_json_text(out, revision->track_label ?: "");
    fputs(",\"title\":", out);
    print_json_text(out, title);
    struct tally tally = {0};
    tally_add_revision(&tally, revision);
    fprintf(out, ",\"outcome\":\"%s\",\"reports\":[", outcome_words[tally_outcome(&tally)]);
    for (size_t i = 0; i < revision->report_count; i++) {
        fputs(i ? "," : "", out);
        print_report(out, revision->reports[i]);
    }
    fputs("],\"rows\":[", out);
    for (size_t i = 0; i < revision->count; i++) {
        fputs(i ? "," : "", out);
        print_row(out, tables, revision->results[i]);
    }
    fputs("]}", out);
}

static void print_series(FILE *out, const struct tables *tables) {
    for (size_t i = 0; i < tables->count; i++) {
        const struct result *first = tables->series[i].first;
        char *const texts[] = {first->name,  first->case_name, first->op,
                               first->dtype, first->impl,      first->kernel ?: first->op};
        fputs(i ? ",\n[" : "[", out);
        print_texts(out, texts, COUNT_OF(texts));
        fprintf(out, ",%" PRId64 ",%d,%d]", first->n, first->role == RESULT_OF_GOLDEN_FILE,
                is_built_in(first));
    }
}

static void print_steps(FILE *out, struct tables *tables, const struct history *history) {
    struct steps steps = find_steps(history);
    for (size_t i = 0; i < steps.count; i++) {
        const struct step *step = &steps.items[i];
        fprintf(out, "%s[%zu,%zu", i ? "," : "", series_number(tables, step->result),
                step->revision);
        print_cell(out, step->ratio, ALL_DIGITS);
        fprintf(out, ",%zu,%d]", step->last_before, step->recent);
    }
    free(steps.items);
}

static void print_data(FILE *out, const struct history *history) {
    struct tables tables = {0};
    fputs("{\"machines\":[", out);
    print_texts(out, history->machines.items, history->machines.count);
    fputs("],\n\"revisions\":[", out);
    for (size_t i = 0; i < history->count; i++) {
        fputs(i ? ",\n" : "", out);
        print_revision(out, &tables, &history->revisions[i]);
    }
    fputs("],\n\"steps\":[", out);
    print_steps(out, &tables, history);
    fputs("],\n\"series\":[", out);
    print_series(out, &tables);
    fputs("],\n\"texts\":[", out);
    print_texts(out, tables.texts.items, tables.texts.count);
    fputs("]}", out);
    names_free(&tables.names);
    names_free(&tables.texts);
    free(tables.series);
}

/* In page.html, {{NAME}} stands for an embedded file, and {{data}} for the data. */
void print_html_report(FILE *out, const struct history *history) {
    const char *page = embedded_text(dashboard_files, "page.html");
    for (const char *mark; (mark = strstr(page, "{{")); page = strstr(mark, "}}") + 2) {
        fwrite(page, 1, mark - page, out);
        AUTO_FREE char *name = format_text("%.*s", (int)strcspn(mark + 2, "}"), mark + 2);
        if (strcmp(name, "data") == 0)
            print_data(out, history);
        else
            fputs(embedded_text(dashboard_files, name), out);
    }
    fputs(page, out);
}
