/* A first run of users' references, before any long work. */
#pragma once

#include "manifest/declared_op.h"
#include "select/selection.h"

/* Fails if a selected op's reference crashes, strays from its prototype or is not deterministic.
 * Marks the ops whose references turn out to be elementwise, which no prototype shows. */
bool try_references(struct declared_list declared, const struct selection *selection);
