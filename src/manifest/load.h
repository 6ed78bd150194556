/* Manifests as ops and implementations. */
#pragma once

#include "select/selection.h"

/* Registers the ops of the selectors' manifests and lists their implementations, for `selection`.
 * The plug-ins take the place of the manifests' libraries. Then it tries each selected op's
 * reference. Without a manifest it is selection_parse(). Once in a process. */
bool select_with_manifests(struct selection *selection, const struct selectors *selectors);
