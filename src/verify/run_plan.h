/* Has workers do a plan's tasks, and fills in its scores whatever becomes of them. */
#pragma once

#include "verify/plan.h"

/* What the sweeps have to say beside their scores goes to `mailbox`. */
void run_plan(const struct task_plan *plan, int jobs, const struct mailbox *mailbox, bool silent);

/* The earlier task after which there is no point in calling the task's kernel number `k`: a slice
 * of the same check that failed, or any check in which it hung. NULL if there is none. */
const struct task *stopper(const struct task_plan *plan, const struct task *task, size_t k);
