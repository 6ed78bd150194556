/* Reports in memory. */
#pragma once

#include "arch/machine.h"
#include "result/result.h"

#define REPORT_FORMAT "kbench-report"
enum { REPORT_VERSION = 1 };

struct shard {
    int64_t index, count; /* from 1 */
};

/* What one command recorded on one machine. It borrows its text; a commit or a label may be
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
        const char *id; /* a hash of the program, or NULL */
    } build;
    struct {
        const char *date, *seed, *command, *commit, *label;
        const char *job; /* the command and the options that choose its work */
        struct shard shard;
        double threshold; /* of a gate: 0.05 for 5%; else 0 */
    } run;
    struct results results;
    const char *file; /* that it was read from */
    bool migrated;    /* it is older than some fields, which were inferred */
};

#define EACH_RESULT(result, report)                                                                \
    for (const struct result *result = (report)->results.items;                                    \
         result && result < (report)->results.items + (report)->results.count; result++)

static inline bool is_timed(const struct result *result) {
    return result->ns.median > 0;
}

static inline bool is_gate(const struct report *report) {
    return report->run.threshold > 0;
}

static inline bool is_gate_base(const struct result *result) {
    return result->side == SIDE_BASE;
}

/* Whether the check ran to a conclusion. */
static inline bool is_judged(const struct result *result) {
    return result->status == STATUS_OK || result->status == STATUS_FAILED;
}

/* "sqrt/f32". The audit of a golden file goes by its op. */
static inline const char *kernel_or_op(const struct result *result) {
    return result->kernel ?: result->op;
}

static inline bool is_regression(const struct result *result) {
    return result->status == STATUS_FAILED && result->verdict == VERDICT_SLOWER;
}

/* For qsort(). */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
