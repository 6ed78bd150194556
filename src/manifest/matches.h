/* The exported functions that manifests' prototypes stand for, each with a name. */
#pragma once

#include "manifest/declared_op.h"

struct match {
    const struct declared *declared;
    const char *symbol;
    char *name;       /* of the implementation; NULL where it takes its library's */
    unsigned holders; /* a bit for each of the entry's libraries that has it */
};

struct match_list {
    struct match *items;
    size_t count;
};

/* In the order of the text. Fails where a name or a pattern matches nothing. */
bool find_matches(struct declared_list declared, struct libraries *libraries,
                  struct match_list *matches);
