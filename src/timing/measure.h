/* Times the implementations that passed a case, beside the ceiling. */
#pragma once

#include "load/impl.h"
#include "result/result.h"

/* `results` are the case's own, from check_case(); those that passed get their figures. Gives
 * the ceiling's nanoseconds per call, or 0 if nothing was timed. It runs in a worker with buffers
 * of its own, since a plug-in may crash or exit on its thousandth call. */
double measure_case(const struct test_case *c, struct impl_list impls, struct results results,
                    double seconds);
