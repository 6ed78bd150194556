/* The tuner's winners, remembered by CPU, layout and size class, and the implementation `tuned`
 * that runs them. */
#pragma once

#include "load/choice.h"

bool tuned_remember(const struct test_case *c, const struct choice *choice);

struct impl *tuned_impl(void);

/* If `tuned` is among the implementations, drops the cases that it has no kernel for, and fails
 * if that is all of them. */
bool keep_tuned_cases(struct impl_list impls, struct case_list *cases);
