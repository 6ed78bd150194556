/* Puts findings and diagnoses into words. All text is to be freed. */
#pragma once

#include "verify/diagnosis.h"

/* The first line is "<class>: <symptom>", and is alike for failures with one cause. `check` is the
 * name of the check that failed. */
char *describe_diagnosis(const struct diagnosis *diagnosis, const char *check);

/* The same for a failure that was not shrunk. `words` is what was printed as it died, or the reason
 * for a refusal. */
char *describe_finding(const struct op *op, const struct finding *finding, const char *words);

/* "outside its contract: contiguous". */
char *describe_objections(const struct contract *contract, unsigned objections);

/* "; x has a step of 8 bytes; out is x", to follow the call's length. To be freed. */
char *describe_layout(const struct call *call);
