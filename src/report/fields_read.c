#include "report/fields_read.h"

#include <fnmatch.h>
#include <math.h>
#include <strings.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"

bool read_count(const cJSON *item, int64_t *count) {
    double value = cJSON_GetNumberValue(item);
    if (!(value >= 0 && value <= 0x1p63 && value == floor(value)))
        return FAIL("expected a whole number, not negative");
    *count = value == 0x1p63 ? INT64_MAX : (int64_t)value;
    return true;
}

static bool read_real(const cJSON *item, double *real) {
    *real = cJSON_GetNumberValue(item);
    return (*real >= 0 && isfinite(*real)) || FAIL("expected a finite number, not negative");
}

static bool read_word(const char *text, const char *const *words, unsigned *word) {
    for (*word = 0; words[*word]; ++*word)
        if (strcasecmp(text, words[*word]) == 0)
            return true;
    AUTO_FREE char *choices = NULL;
    for (; *words; words++)
        if (**words)
            append_text(&choices, "%s'%s'", choices ? ", " : "", *words);
    return FAIL("'%.80s' is not one of %s", text, choices);
}

static bool check_date(const char *text) {
#define DIGITS "[0-9][0-9]"
    const char *layout = DIGITS DIGITS "-" DIGITS "-" DIGITS "T" DIGITS ":" DIGITS ":" DIGITS "Z";
    return fnmatch(layout, text, 0) == 0 ||
           FAIL("expected a time in UTC such as 2025-01-31T23:59:00Z, not '%.80s'", text);
}

static bool read_shard(const char *text, struct shard *shard) {
    AUTO_FREE char *copy = copy_text(text);
    char *count = copy;
    const char *index = next_field(&count, "/");
    bool valid = count && parse_integer_in(count, 1, INT32_MAX, &shard->count) &&
                 parse_integer_in(index, 1, shard->count, &shard->index);
    return valid || FAIL("expected I/N, with I from 1 to N");
}

static bool read_string(const char *string, const struct field *field, void *value,
                        struct names *text) {
    if (!string)
        return FAIL("expected a string");
    switch (field->type) {
    case FIELD_WORD:
        return read_word(string, field->words, value);
    case FIELD_HASH:
        return hash_parse(string, value) || FAIL("expected %d hex digits", HASH_DIGITS);
    case FIELD_SHARD:
        return read_shard(string, value);
    default:
        *(char **)value = name_shared(text, string);
        return field->type != FIELD_DATE || check_date(string);
    }
}

static bool read_points(const cJSON *list, char **value, struct names *text) {
    AUTO_FREE char *points = NULL;
    const cJSON *pair;
    cJSON_ArrayForEach (pair, list) {
        double x = cJSON_GetNumberValue(cJSON_GetArrayItem(pair, 0));
        double y = cJSON_GetNumberValue(cJSON_GetArrayItem(pair, 1));
        if (!cJSON_IsArray(pair) || cJSON_GetArraySize(pair) != 2 || !isfinite(x) || !isfinite(y))
            return FAIL("expected pairs of finite numbers");
        append_text(&points, "%s[%.6g, %.4g]", points ? ", " : "", x, y);
    }
    *value = points ? name_shared(text, points) : NULL;
    return cJSON_IsArray(list) || FAIL("expected a list");
}

static bool read_value(const cJSON *item, const struct field *field, void *value,
                       struct names *text) {
    switch (field->type) {
    case FIELD_FLAG:
        *(bool *)value = cJSON_IsTrue(item);
        return cJSON_IsBool(item) || FAIL("expected true or false");
    case FIELD_COUNT:
        return read_count(item, value);
    case FIELD_REAL:
        return read_real(item, value);
    case FIELD_BOUND:
        *(double *)value = INFINITY;
        return cJSON_IsNull(item) || read_real(item, value);
    case FIELD_POINTS:
        return read_points(item, value, text);
    case FIELD_GROUP:
        return read_fields(item, field->members, value, text);
    default:
        return read_string(cJSON_GetStringValue(item), field, value, text);
    }
}

bool read_fields(const cJSON *object, const struct field *fields, void *record,
                 struct names *text) {
    if (!cJSON_IsObject(object))
        return FAIL("expected an object");
    for (const struct field *field = fields; field->key; field++) {
        const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, field->key);
        if (field->presence != FIELD_REQUIRED && (!item || cJSON_IsNull(item)))
            continue;
        if (!item)
            return FAIL("\"%s\" is missing", field->key);
        if (!read_value(item, field, (char *)record + field->offset, text))
            return FAIL("\"%s\": %s", field->key, last_failure());
    }
    return true;
}
