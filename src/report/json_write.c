#include "report/json_write.h"

#include <inttypes.h>
#include <math.h>

#include "report/escape.h"
#include "report/fields.h"
#include "report/migrate.h"

static bool is_empty(const struct field *field, const void *value) {
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_DATE:
    case FIELD_POINTS:
        return !*(char *const *)value;
    case FIELD_WORD:
        return *(const unsigned *)value == 0;
    case FIELD_HASH:
        return !((const struct hash *)value)->hex[0];
    case FIELD_SHARD:
        return ((const struct shard *)value)->count <= 1;
    case FIELD_FLAG:
        return !*(const bool *)value;
    case FIELD_COUNT:
        return *(const int64_t *)value == 0;
    case FIELD_GROUP:
        for (const struct field *member = field->members; member->key; member++)
            if (!is_empty(member, (const char *)value + member->offset))
                return false;
        return true;
    default:
        return !(*(const double *)value > 0);
    }
}

static void print_fields(FILE *out, const struct field *fields, const void *record,
                         const char *separator);

static void print_value(FILE *out, const struct field *field, const void *value) {
    const struct shard *shard = value;
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_DATE:
        print_json_text(out, is_empty(field, value) ? "" : *(char *const *)value);
        break;
    case FIELD_POINTS:
        fprintf(out, "[%s]", *(char *const *)value);
        break;
    case FIELD_WORD:
        print_json_text(out, field->words[*(const unsigned *)value]);
        break;
    case FIELD_HASH:
        print_json_text(out, ((const struct hash *)value)->hex);
        break;
    case FIELD_SHARD:
        fprintf(out, "\"%" PRId64 "/%" PRId64 "\"", shard->index, shard->count);
        break;
    case FIELD_FLAG:
        fputs(*(const bool *)value ? "true" : "false", out);
        break;
    case FIELD_COUNT:
        fprintf(out, "%" PRId64, *(const int64_t *)value);
        break;
    case FIELD_GROUP:
        fputc('{', out);
        print_fields(out, field->members, value, ", ");
        fputc('}', out);
        break;
    default: /* an interval with no lower end starts at zero */
        print_json_number(out, fmax(*(const double *)value, 0));
    }
}

static void print_fields(FILE *out, const struct field *fields, const void *record,
                         const char *separator) {
    for (const struct field *field = fields; field->key; field++) {
        const void *value = (const char *)record + field->offset;
        bool absent = field->presence != FIELD_REQUIRED && is_empty(field, value);
        if (absent && field->presence == FIELD_OPTIONAL)
            continue;
        fprintf(out, "%s\"%s\": ", field == fields ? "" : separator, field->key);
        if (absent)
            fputs("null", out);
        else
            print_value(out, field, value);
    }
}

void print_result_error(FILE *out, const struct result *result) {
    print_value(out, &(struct field){.type = FIELD_GROUP, .members = error_fields}, result);
}

void print_report_facts(FILE *out, const struct report *report) {
    fputc('{', out);
    print_fields(out, report_fields, report, ", ");
    fputc('}', out);
}

static void print_sources(FILE *out, const struct report *reports, size_t count) {
    fputs(",\n \"sources\": [", out);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n  " : "\n  ", out);
        struct report stored = report_as_stored(&reports[i]);
        print_report_facts(out, &stored);
    }
    fputc(']', out);
}

void print_reports_json(FILE *out, const struct report *reports, size_t count) {
    bool merged = count > 1;
    struct report heading = report_as_stored(&reports[count - 1]);
    if (merged)
        heading.run.shard = (struct shard){0};
    fprintf(out, "{\"format\": \"" REPORT_FORMAT "\", \"version\": %d,\n ", REPORT_VERSION);
    print_fields(out, report_fields, &heading, ",\n ");
    if (merged)
        print_sources(out, reports, count);
    fputs(",\n \"results\": [", out);
    const char *separator = "";
    for (size_t i = 0; i < count; i++)
        EACH_RESULT (result, &reports[i]) {
            fprintf(out, "%s\n  {", separator);
            separator = ",";
            struct result stored = result_as_stored(&reports[i], result);
            print_fields(out, result_fields, &stored, ", ");
            if (merged)
                fprintf(out, ", \"source\": %zu", i);
            fputc('}', out);
        }
    fputs("]}\n", out);
}
