/* Times the implementations that passed a case, beside the ceiling. */
#pragma once

#include "harness/operands.h"
#include "harness/result.h"

/* `results` are the case's own, from check_case(); those that passed get their figures. Gives
 * the ceiling's nanoseconds per call, or 0 if nothing was timed. */
double measure_case(const struct operands *operands, struct impl_list impls, struct results results,
                    double seconds);
