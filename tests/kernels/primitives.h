/* primitives.c is compiled for each back end and lane width. Each copy adds a row to one section.
 */
#pragma once

struct primitive_check {
    const char *isa, *dtype;
    const char *(*run)(void); /* the first condition that fails, or NULL */
};

#define PRIMITIVE_CHECK __attribute__((used, section("primitive_checks"), aligned(8)))
