/* One call of one kernel on a staged probe, and all that can be seen of it. */
#pragma once

#include "harness/verify/finding.h"
#include "harness/verify/stage.h"

/* Where the call now running has its operands. A child keeps it in shared memory, so that its
 * parent can explain a crash. */
struct scene {
    struct probe probe;
    struct span {
        uintptr_t start, end;
    } spans[MAX_OPERANDS];
};

void scene_describe(struct scene *scene, const struct stage *stage);

/* What it means that the call ended badly. */
struct finding scene_finding(const struct scene *scene, struct ending ending);

/* Whether all was well. `finding` must start as FAULT_NONE. */
bool trial(const struct stage *stage, struct kernel kernel, struct finding *finding);

/* The elements that the call goes through, for its time limit. */
double trial_size(const struct stage *stage);
