/* Which machine a report is from, and whose code a result is of. Returned text is to be freed. */
#pragma once

#include "report/report.h"

/* "x86_64" */
const char *report_architecture(const struct report *report);

/* The CPU, its architecture and whether it is emulated: a new kernel release is no new machine. */
char *report_machine(const struct report *report);

/* Whether the name is that of a variant of kbench's own kernels, on any CPU. */
bool is_variant(const char *impl);

/* Whether the implementation is such a variant, or the reference. */
bool is_built_in(const struct result *result);

/* Whether it is a built-in variant that some CPUs cannot run. */
bool needs_cpu_features(const struct result *result);
