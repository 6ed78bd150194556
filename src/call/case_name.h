/* Case names, and the parameters that names and selectors share. */
#pragma once

#include "call/case.h"

/* "sqrt/f32/n:100000/stride:2", with `impl` after the dtype unless it is NULL. To be freed. */
char *case_name(const struct test_case *c, const char *impl);

/* The reverse, without an implementation. */
bool case_parse(const char *name, struct test_case *c);

/* Sets one parameter from its text in a name: "stride", "2:1". */
bool case_set(struct test_case *c, const char *key, const char *value);

/* Whether a parameter means anything for the op: "count" does not for sqrt. */
bool case_takes(const struct op *op, const char *key);

/* Sets each of "n:1000/stride:2". */
bool case_set_all(struct test_case *c, const char *parameters);

/* A set of cases, by name. Starts zeroed. */
struct seen_cases {
    void *tree;
};

/* Adds the case, and tells whether it was missing. */
bool case_is_new(struct seen_cases *seen, const struct test_case *c);
void seen_cases_free(struct seen_cases *seen);
