#include "report/formats.h"

#include <strings.h>

#include "core/embedded.h"
#include "core/memory.h"
#include "core/text.h"
#include "report/json_write.h"

extern const struct embedded_file dashboard_files[];

#define FORMAT_ROW(name, ...) {#name, __VA_ARGS__, print_##name##_report},
static const struct format formats[] = {FORMATS(FORMAT_ROW)};

#define FORMAT_NAME(name, ...) #name,
static const char *const names[] = {FORMATS(FORMAT_NAME)};

const struct format *format_find(const char *name) {
    int index = find_name(name, names, COUNT_OF(names), "format");
    return index < 0 ? NULL : &formats[index];
}

const struct format *format_for_path(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(formats); i++)
        if (formats[i].extension && strcasecmp(extension, formats[i].extension) == 0)
            return &formats[i];
    return &formats[0];
}

bool format_check(const struct format *format) {
    return format->print != print_html_report || embedded_text(dashboard_files, "chart.min.js") ||
           FAIL("this kbench was built without Chart.js, which the dashboard needs: install "
                "libjs-chart.js and build it again");
}

void print_json_report(FILE *out, const struct history *history) {
    print_reports_json(out, history->archive->reports, history->archive->count);
}
