/* Tells a kernel that leaks from one that keeps a cache or a pool. For a sweep of one kernel. */
#pragma once

#include "verify/sweep.h"

/* Repeats the staged call for as long as the process grows, and fails if that never levels off. */
void repeat_while_growing(struct sweep *sweep);

/* Stages the call first. */
void look_for_leak(struct sweep *sweep, struct call call);
