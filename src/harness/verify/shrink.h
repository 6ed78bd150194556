/* Makes a failing probe simpler for as long as it fails in the same way. */
#pragma once

#include "harness/verify/diagnosis.h"
#include "harness/verify/trial.h"

struct shrinker {
    struct diagnosis *best;
    struct kernel kernel;
    bool isolated;
    struct stage stage;
    struct finding *shared; /* where an isolated attempt leaves its finding */
};

/* Calls the kernel on the probe. False if the probe is invalid or outside its contract. */
bool attempt(struct shrinker *shrinker, const struct probe *probe, struct finding *finding);

/* Sets the probe out without calling the kernel. */
bool shrinker_stage(struct shrinker *shrinker, const struct probe *probe);

void shrink(struct shrinker *shrinker);

static inline bool is_about_values(const struct finding *finding) {
    return finding->fault == FAULT_VALUE || finding->fault == FAULT_UNWRITTEN;
}
