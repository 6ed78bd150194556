/* Names the kind of fault that a diagnosis points to. */
#pragma once

#include "verify/diagnosis.h"

struct classes {
    const char *layout; /* what about the layout the failure needs, or NULL */
    const char *values; /* likewise about the values */
    const char *symptom;
};

struct classes classify(const struct diagnosis *diagnosis);

/* The call passes on its own, so what else the kernel was doing must matter. */
bool is_hidden_state(const struct diagnosis *diagnosis);

/* Sets what orders and groups failures on a terminal. A stray write comes first. */
void rank_failure(struct result *result, const struct finding *finding);
