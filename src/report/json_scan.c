#include "report/json_scan.h"

#include <string.h>

#include "core/text.h"

#define WHITE_SPACE " \t\r\n"

struct cursor {
    const char *start, *at, *end;
};

static bool take(struct cursor *cursor, char mark) {
    cursor->at += strspn(cursor->at, WHITE_SPACE);
    bool found = *cursor->at == mark;
    cursor->at += found;
    return found;
}

static cJSON *take_value(struct cursor *cursor) {
    return cJSON_ParseWithLengthOpts(cursor->at, cursor->end - cursor->at + 1, &cursor->at, false);
}

static bool take_items(struct cursor *cursor, const struct json_scan *scan) {
    if (take(cursor, ']'))
        return true;
    do {
        cJSON *item = take_value(cursor);
        if (!item)
            return false;
        scan->take_item(scan->context, item);
        cJSON_Delete(item);
    } while (take(cursor, ','));
    return take(cursor, ']');
}

static bool take_member(struct cursor *cursor, const struct json_scan *scan, cJSON *object) {
    cJSON *key = take_value(cursor);
    cJSON *value = NULL;
    if (cJSON_IsString(key) && take(cursor, ':')) {
        if (strcmp(key->valuestring, scan->array_key) != 0 || !take(cursor, '['))
            value = take_value(cursor);
        else if (take_items(cursor, scan))
            value = cJSON_CreateArray();
    }
    bool taken = value && cJSON_AddItemToObject(object, key->valuestring, value);
    cJSON_Delete(key);
    return taken;
}

static bool take_members(struct cursor *cursor, const struct json_scan *scan, cJSON *object) {
    if (take(cursor, '}'))
        return true;
    do {
        if (!take_member(cursor, scan, object))
            return false;
    } while (take(cursor, ','));
    return take(cursor, '}');
}

static size_t line_of(const struct cursor *cursor) {
    size_t line = 1;
    for (const char *at = cursor->start; at < cursor->at; at++)
        line += *at == '\n';
    return line;
}

/* cJSON blames an unfinished string or word on its first byte, so the last byte has a say too. */
static bool is_truncated(const struct cursor *cursor) {
    const char *last = cursor->end - 1;
    while (strchr(WHITE_SPACE, *last)) /* and NULs, which a crash can leave */
        last--;
    return *last != '}' || cursor->at > last;
}

static bool take_object(struct cursor *cursor, const struct json_scan *scan, cJSON *object) {
    if (!take(cursor, '{'))
        return cursor->at == cursor->end ? FAIL("the file is empty")
                                         : FAIL("not a kbench report: it is no JSON object");
    if (!take_members(cursor, scan, object))
        return is_truncated(cursor) ? FAIL("truncated: its JSON ends early")
                                    : FAIL("invalid JSON at line %zu", line_of(cursor));
    cursor->at += strspn(cursor->at, WHITE_SPACE);
    return cursor->at == cursor->end ||
           FAIL("more text follows the report, at line %zu", line_of(cursor));
}

cJSON *scan_json_object(const char *text, size_t length, const struct json_scan *scan) {
    struct cursor cursor = {.start = text, .at = after_bom((char *)text), .end = text + length};
    cJSON *object = cJSON_CreateObject();
    if (take_object(&cursor, scan, object))
        return object;
    cJSON_Delete(object);
    return NULL;
}
