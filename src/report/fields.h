/* The fields of the JSON report, listed once for the writer and the reader. A field may be added,
 * as optional; none may change or go, since old reports must open in every release. */
#pragma once

#include "report/report.h"

enum field_type {
    FIELD_TEXT,   /* char * */
    FIELD_DATE,   /* the same, in UTC and one layout, so that dates sort as text */
    FIELD_POINTS, /* the same, holding the JSON of pairs of numbers: "[1, 2], [3, 4]" */
    FIELD_WORD,   /* an enum, written as one of `words` */
    FIELD_HASH,   /* struct hash */
    FIELD_SHARD,  /* struct shard, written "2/4" */
    FIELD_FLAG,   /* bool */
    FIELD_COUNT,  /* int64_t */
    FIELD_REAL,   /* double, not negative */
    FIELD_BOUND,  /* the same, or infinity, written null */
    FIELD_GROUP   /* an object of `members`, whose offsets count from the group's */
};

/* What stands in the file where the value is zero or NULL. */
enum field_presence { FIELD_REQUIRED, FIELD_NULLABLE, FIELD_OPTIONAL };

/* A table of these ends with a NULL key. */
struct field {
    const char *key;
    enum field_type type;
    enum field_presence presence;
    size_t offset;
    const struct field *members;
    const char *const *words; /* ends with NULL */
};

extern const struct field report_fields[]; /* all but the results */
extern const struct field result_fields[];
extern const struct field error_fields[]; /* of a result too */

extern const char *const status_words[], *const side_words[], *const golden_words[],
                                                                  *const verdict_words[];
