/* Parses a JSON object with one long array in it. cJSON's tree takes six times the size of its
 * text, so the array's items are parsed and handed over one at a time. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

struct json_scan {
    const char *array_key;
    void (*take_item)(void *context, const cJSON *item);
    void *context;
};

/* The object with that array left empty, for cJSON_Delete(); or NULL and a failure. `text` has a
 * NUL after its `length` bytes. */
cJSON *scan_json_object(const char *text, size_t length, const struct json_scan *scan);
