/* Case names, and the parameters that names and selectors share. */
#pragma once

#include "harness/case.h"

/* "sqrt/f32/n:100000/stride:2", with `impl` after the dtype unless it is NULL. To be freed. */
char *case_name(const struct test_case *c, const char *impl);

/* The reverse, without an implementation. `expression` is the op to accept beside those in the
 * table, or NULL. */
bool case_parse(const char *name, const struct formula *expression, struct test_case *c);

/* Sets one parameter from its text in a name: "stride", "2:1". */
bool case_set(struct test_case *c, const char *key, const char *value);

/* Whether a parameter means anything for the op: "count" does not for sqrt. */
bool case_takes(const struct formula *op, const char *key);
