/* One call of one kernel on a stage, and all that can be seen of it. */
#pragma once

#include "engine/stage.h"

/* Whether all was well. The kernel must be bound, and `finding` must start as FAULT_NONE. */
bool trial(struct stage *stage, const struct kernel *kernel, struct finding *finding);

/* The same within the call's time limit. */
bool trial_in_time(struct stage *stage, const struct kernel *kernel, struct finding *finding);

/* Gives the outputs their contents from before a call, for a caller that makes the call itself. */
void trial_prepare_outputs(struct stage *stage);

/* In the parent: what it means that the worker with this stage ended badly. */
struct finding explain_ending(const struct stage *stage, struct ending ending);
