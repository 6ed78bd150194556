/* Reports in memory. */
#pragma once

#include "core/machine.h"
#include "harness/result.h"

#define REPORT_FORMAT "kbench-report"
enum { REPORT_VERSION = 1 };

struct shard {
    int64_t index, count; /* from 1 */
};

/* What one command recorded on one machine. It borrows its text; only a commit or a label may be
 * NULL. */
struct report {
    struct {
        const char *cpu, *features, *os;
        int64_t caches[CACHE_LEVELS];
        int64_t cores;
        bool emulated;
    } machine;
    struct {
        const char *version, *compiler, *flags;
    } build;
    struct {
        const char *date, *seed, *command, *commit, *label;
        struct shard shard;
    } run;
    struct results results;
    const char *file; /* that it was read from */
};

#define EACH_RESULT(result, report)                                                                \
    for (const struct result *result = (report)->results.items;                                    \
         result && result < (report)->results.items + (report)->results.count; result++)

static inline bool is_timed(const struct result *result) {
    return result->ns.median > 0;
}
