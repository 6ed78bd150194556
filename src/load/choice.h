/* What the tuner chooses among. */
#pragma once

#include "load/generated.h"

enum { MOST_CHOICES = 11 };

/* The variant's built-in kernel, or else the recipe compiled for it. */
struct choice {
    const struct variant *variant;
    bool built_in;
    struct recipe recipe;
};

/* The ways to vary a recipe on one variant, and last its built-in kernel if the op has one. */
size_t list_choices(const struct op *op, const struct recipe *recipe, const struct variant *variant,
                    struct choice choices[MOST_CHOICES]);

/* "avx2-x4-stream"; a built-in kernel has its variant's name. */
struct label choice_label(const struct choice *choice);

struct kernel choice_kernel(const struct choice *choice, const struct test_case *c);
