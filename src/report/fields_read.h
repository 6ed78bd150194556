/* Fills a struct from a JSON object, by a table of fields. */
#pragma once

#include <cJSON.h>

#include "report/fields.h"
#include "report/names.h"

/* `record` starts as zeros. Its text is kept in `text`. Unknown keys are passed over. */
bool read_fields(const cJSON *object, const struct field *fields, void *record, struct names *text);

/* A whole number, not negative. */
bool read_count(const cJSON *item, int64_t *count);
