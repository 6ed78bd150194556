/* Results gathered under keys, in the order that they came. All zero is an empty set. */
#pragma once

#include "report/names.h"
#include "result/result.h"

struct group {
    const char *key;
    const struct result **members; /* at least one */
    size_t count;
};

struct groups {
    struct group *items;
    size_t count;
    struct names keys;
};

void groups_add(struct groups *groups, const char *key, const struct result *result);

/* Or NULL. */
const struct group *groups_find(struct groups *groups, const char *key);

void groups_free(struct groups *groups);
