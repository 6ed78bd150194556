#include "report/archive.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "report/fields_read.h"
#include "report/json_scan.h"
#include "report/migrate.h"

enum { LARGEST_REPORT = 1000000000 };

struct sourced_result {
    struct result result;
    int64_t source;
};

/* The results may come before the format and the version, so a fault in one has to wait: the
 * better message may be that the file is not kbench's, or is newer. */
struct reading {
    struct archive *archive;
    struct sourced_result *results;
    size_t count;
    char *fault;
};

static void take_result(void *context, const cJSON *item) {
    struct reading *reading = context;
    if (reading->fault)
        return;
    struct sourced_result read = {0};
    const cJSON *source = cJSON_GetObjectItemCaseSensitive(item, "source");
    if (read_fields(item, result_fields, &read.result, &reading->archive->text) &&
        (!source || read_count(source, &read.source) || FAIL_WITHIN("\"source\"")))
        APPEND(reading->results, reading->count, read);
    else
        reading->fault = format_text("result %zu: %s", reading->count + 1, last_failure());
}

static bool check_format(const cJSON *root) {
    const char *format = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(root, "format"));
    if (!format || strcmp(format, REPORT_FORMAT) != 0)
        return FAIL("not a kbench report: it lacks \"format\": \"" REPORT_FORMAT "\"");
    int64_t version = 0;
    if (!read_count(cJSON_GetObjectItemCaseSensitive(root, "version"), &version) || version < 1)
        return FAIL("\"version\": expected a whole number from 1");
    if (version > REPORT_VERSION)
        return FAIL("report version %lld is newer than this kbench, which reads up to version %d",
                    (long long)version, REPORT_VERSION);
    return cJSON_IsArray(cJSON_GetObjectItemCaseSensitive(root, "results")) ||
           FAIL("\"results\": expected an array");
}

static bool add_report(struct archive *archive, const cJSON *facts, const char *file) {
    struct report report = {.file = name_shared(&archive->text, file)};
    if (!read_fields(facts, report_fields, &report, &archive->text))
        return false;
    APPEND(archive->reports, archive->count, report);
    return true;
}

static bool add_reports(struct archive *archive, const cJSON *root, const char *file) {
    const cJSON *sources = cJSON_GetObjectItemCaseSensitive(root, "sources");
    if (!sources)
        return add_report(archive, root, file);
    if (!cJSON_IsArray(sources) || !sources->child)
        return FAIL("\"sources\": expected an array that is not empty");
    for (const cJSON *source = sources->child; source; source = source->next)
        if (!add_report(archive, source, file))
            return FAIL_WITHIN("\"sources\"");
    return true;
}

static bool deal_results(const struct reading *reading, struct report *reports, size_t count) {
    if (reading->fault)
        return FAIL("%s", reading->fault);
    for (size_t i = 0; i < reading->count; i++) {
        const struct sourced_result *read = &reading->results[i];
        if ((size_t)read->source >= count)
            return FAIL("result %zu: \"source\": there is no such source", i + 1);
        struct results *results = &reports[read->source].results;
        APPEND(results->items, results->count, read->result);
    }
    return true;
}

static void drop_reports_from(struct archive *archive, size_t first) {
    while (archive->count > first)
        free(archive->reports[--archive->count].results.items);
}

bool archive_parse(struct archive *archive, const char *text, size_t length, const char *file) {
    size_t first = archive->count;
    struct reading reading = {.archive = archive};
    cJSON *root =
        scan_json_object(text, length, &(struct json_scan){"results", take_result, &reading});
    bool whole = root && check_format(root) && add_reports(archive, root, file) &&
                 deal_results(&reading, archive->reports + first, archive->count - first);
    cJSON_Delete(root);
    free(reading.results);
    free(reading.fault);
    if (!whole)
        drop_reports_from(archive, first);
    for (size_t i = first; i < archive->count; i++)
        migrate_report(&archive->reports[i], &archive->text);
    return whole || FAIL_WITHIN(file);
}

bool archive_read(struct archive *archive, const char *path) {
    size_t length = 0;
    AUTO_FREE char *text = read_file(path, LARGEST_REPORT, &length);
    const char *file = strcmp(path, "-") == 0 ? "standard input" : path;
    return text && archive_parse(archive, text, length, file);
}

void archive_free(struct archive *archive) {
    drop_reports_from(archive, 0);
    free(archive->reports);
    names_free(&archive->text);
    *archive = (struct archive){0};
}
