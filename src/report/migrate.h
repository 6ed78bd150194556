/* Reports from before release 0.3 have no job, threshold, kernel, role, side or winner. Those
 * releases' conventions for names and command lines are kept here, and nowhere else. */
#pragma once

#include "report/names.h"
#include "report/report.h"

/* Infers those fields, if the report has no job. New text is kept in `text`. */
void migrate_report(struct report *report, struct names *text);

/* Without what was inferred, so that merging leaves an old report as it was written. */
struct report report_as_stored(const struct report *report);
struct result result_as_stored(const struct report *report, const struct result *result);
