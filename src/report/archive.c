#include "report/archive.h"

#include <errno.h>

#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "report/fields_read.h"
#include "report/migrate.h"

enum { LARGEST_REPORT = 1000000000 };

#define WHITE_SPACE " \t\r\n"

static size_t line_at(const char *text, const char *place) {
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

/* cJSON blames an unfinished string or word on its first byte, so the last byte has a say too. */
static bool is_truncated(const char *stop, const char *end) {
    const char *last = end - 1;
    while (strchr(WHITE_SPACE, *last)) /* and NULs, which a crash can leave */
        last--;
    return *last != '}' || stop > last;
}

static bool parse_object(const char *text, size_t length, cJSON **root) {
    const char *start = after_bom((char *)text), *end = text + length, *stop = NULL;
    start += strspn(start, WHITE_SPACE);
    if (*start != '{')
        return start == end ? FAIL("the file is empty")
                            : FAIL("not a kbench report: it is no JSON object");
    errno = 0;
    *root = cJSON_ParseWithLengthOpts(start, (size_t)(end - start) + 1, &stop, false);
    if (!*root && errno == ENOMEM)
        return FAIL("there is too little memory to read it");
    if (!*root)
        return is_truncated(stop, end) ? FAIL("truncated: its JSON ends early")
                                       : FAIL("invalid JSON at line %zu", line_at(text, stop));
    stop += strspn(stop, WHITE_SPACE);
    return stop == end || FAIL("more text follows the report, at line %zu", line_at(text, stop));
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

/* To the report that is its source, among those from `first` on. */
static bool add_result(struct archive *archive, size_t first, const cJSON *item) {
    struct result result = {0};
    int64_t index = 0;
    const cJSON *source = cJSON_GetObjectItemCaseSensitive(item, "source");
    if (!read_fields(item, result_fields, &result, &archive->text))
        return false;
    if (source && !read_count(source, &index))
        return FAIL_WITHIN("\"source\"");
    if ((size_t)index >= archive->count - first)
        return FAIL("\"source\": there is no such source");
    struct results *results = &archive->reports[first + (size_t)index].results;
    APPEND(results->items, results->count, result);
    return true;
}

static bool add_results(struct archive *archive, size_t first, const cJSON *root) {
    const cJSON *results = cJSON_GetObjectItemCaseSensitive(root, "results");
    size_t number = 1;
    for (const cJSON *item = results->child; item; item = item->next, number++)
        if (!add_result(archive, first, item))
            return FAIL("result %zu: %s", number, last_failure());
    return true;
}

static void drop_reports_from(struct archive *archive, size_t first) {
    while (archive->count > first)
        free(archive->reports[--archive->count].results.items);
}

bool archive_parse(struct archive *archive, const char *text, size_t length, const char *file) {
    size_t first = archive->count;
    cJSON *root = NULL;
    bool whole = parse_object(text, length, &root) && check_format(root) &&
                 add_reports(archive, root, file) && add_results(archive, first, root);
    cJSON_Delete(root);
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
