/* What makes two reports those of one machine. Returned text is to be freed. */
#pragma once

#include "report/report.h"

/* "x86_64" */
const char *report_architecture(const struct report *report);

/* The CPU, its architecture and whether it is emulated: a new kernel release is no new machine. */
char *report_machine(const struct report *report);
