/* Puts the errors that were measured into results. */
#pragma once

#include "engine/kernel.h"
#include "judge/accuracy.h"
#include "result/result.h"

/* Does nothing unless the kernel has a tolerance or is of a math function. */
void note_errors(struct result *result, const struct kernel *kernel,
                 const struct worst_error *worst);

/* Ends each failure that lies beyond a tolerance with the worst error in all of its kernel's
 * results, and the tolerance that this needs. */
void explain_errors(struct results results);
