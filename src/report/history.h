/* Arranges reports by machine and by revision of the code. */
#pragma once

#include "report/archive.h"
#include "report/outcome.h"

/* The reports of one machine with one commit and label: say a verify, a gate and the shards of a
 * run. A job that is run again starts another revision, so plain runs make a history too. So does
 * a report that passes the last of a revision's failures, since the code must have been mended. */
struct revision {
    size_t machine;
    /* Revisions whose times may be compared share a track: a machine, and a label that stands for
     * a way to build, such as "gcc". A label that only one run has, such as "v1.2", is no such. */
    size_t track;
    const char *track_label;       /* or NULL */
    const struct report **reports; /* oldest first */
    size_t report_count;
    const struct result **results; /* of all those */
    size_t count;
};

/* Points into its archive. */
struct history {
    const struct archive *archive;
    struct names machines;
    struct revision *revisions; /* by the date of their first report */
    size_t count;
};

struct history history_of(const struct archive *archive);
void history_free(struct history *history);

/* The facts that a revision's reports share. */
static inline const struct report *revision_facts(const struct revision *revision) {
    return revision->reports[0];
}

void tally_add_revision(struct tally *tally, const struct revision *revision);

/* Its label and short commit, or else its date. To be freed. */
char *revision_title(const struct revision *revision);
