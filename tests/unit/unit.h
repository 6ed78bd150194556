/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/error.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_succeeds(call)                                                                      \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s: %s", #call, last_failure());                                             \
    } while (0)

/* The call fails, and its message has `words` in it. */
#define assert_fails_with(call, words)                                                             \
    do {                                                                                           \
        assert_false(call);                                                                        \
        if (!strstr(last_failure(), words))                                                        \
            fail_msg("'%s' does not mention '%s'", last_failure(), words);                         \
    } while (0)

/* kbench's own op, such as OP(sqrt, f32). It needs ops/registry.h. */
#define OP(name, dtype) (family_find(#name)->ops[DTYPE_##dtype])
