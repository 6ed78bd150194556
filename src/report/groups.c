#include "report/groups.h"

#include "core/memory.h"

void groups_add(struct groups *groups, const char *key, const struct result *result) {
    size_t number = name_number(&groups->keys, key);
    if (number == groups->count)
        APPEND(groups->items, groups->count, (struct group){.key = groups->keys.items[number]});
    struct group *group = &groups->items[number];
    APPEND(group->members, group->count, result);
}

const struct group *groups_find(struct groups *groups, const char *key) {
    return names_have(&groups->keys, key) ? &groups->items[name_number(&groups->keys, key)] : NULL;
}

void groups_free(struct groups *groups) {
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].members);
    free(groups->items);
    names_free(&groups->keys);
    *groups = (struct groups){0};
}
