/* What became of one implementation on one case, or on a folded sweep of them. */
#pragma once

#include "call/case.h"
#include "core/hash.h"
#include "judge/accuracy.h"
#include "result/statistics.h"

/* A skipped check was not due. A refused one was due, and the system would not let it run. */
enum status { STATUS_OK, STATUS_FAILED, STATUS_SKIPPED, STATUS_REFUSED };
enum result_role { RESULT_OF_KERNEL, RESULT_OF_GOLDEN_FILE };
enum side { SIDE_NONE, SIDE_BASE, SIDE_HEAD };
enum golden_status { GOLDEN_NONE, GOLDEN_MATCH, GOLDEN_MISMATCH };
enum verdict { VERDICT_NONE, VERDICT_FASTER, VERDICT_SLOWER, VERDICT_UNCHANGED, VERDICT_UNDECIDED };

/* The worst that was seen, for a kernel with a tolerance or of a math function. */
struct measured_error {
    enum { FROM_NOTHING, FROM_REFERENCE, FROM_EXACT_VALUE } from;
    struct error_in_measure {
        double size;
        char *at; /* the inputs that gave it */
    } in[MEASURES];
    char *needs;              /* the tolerance that the kernel's failing values would need */
    char *profile;            /* "[input, error], ..." for ranges of the first input, as JSON */
    double failing[MEASURES]; /* the largest among values that failed. Not stored. */
};

/* Owns its strings; those that may be absent are NULL. */
struct result {
    char *name; /* with the implementation */
    char *case_name;
    char *op, *dtype, *impl;
    char *kernel;          /* "sqrt/f32", or the op alone where one kernel serves all dtypes */
    enum result_role role; /* the audit of a golden file has no kernel */
    enum side side;        /* which of a gate's two builds */
    int64_t n;
    enum status status;
    struct hash hash; /* of this implementation's output; may be empty */
    enum golden_status golden;
    char *detail;   /* why it failed, was skipped or was refused; may span lines */
    char *note;     /* a remark that is no failure */
    char *replay;   /* a command that shows the failure again */
    char *relaxed;  /* the contract's words */
    int64_t checks; /* kernel calls judged, where a sweep is folded into this result; else 0 */
    int severity;   /* of a failure, for the order on a terminal: 0 is the gravest. Not stored. */
    bool is_wrong_value; /* so it is never the same failure as another op's. Not stored. */

    /* In the kernel's machine code; set on one result of each kernel. */
    struct {
        int64_t reached, found;
        /* For totals: those that no earlier kernel shares, and how many of them any reached. */
        int64_t distinct, distinct_reached;
    } branches;
    struct measured_error error;

    /* Each figure is 0 where it was not measured. */
    struct interval ns; /* per call, with its 95% interval */
    double bytes_per_second;
    double of_ceiling;
    double speedup; /* over the reference */

    bool winner; /* tune chose this implementation for the case */

    enum verdict verdict;  /* of the gate, on the head's result */
    struct interval ratio; /* head time over base time */
    double threshold;      /* that the verdict holds it to */
    char *covers;          /* the kind of call that it stands for, where no selector named it */
};

#define COVERS_PATH "path"

struct results {
    struct result *items;
    size_t count;
};

/* What results of the op have as their `kernel`. To be freed. */
char *op_kernel_name(const struct op *op);

static inline bool result_is_of(const struct result *result, const char *kernel, const char *impl) {
    return strcmp(result->kernel, kernel) == 0 && strcmp(result->impl, impl) == 0;
}

/* Appends a passed, untimed result. The pointer lasts until the next one is added. */
struct result *results_add(struct results *results, const struct test_case *c, const char *impl);

/* The same for a check or a probe, whose `name` starts with an op and a dtype. */
struct result *results_add_named(struct results *results, const struct op *op, const char *name,
                                 const char *impl);

/* Takes `detail`. */
void result_conclude(struct result *result, enum status status, char *detail);

/* "0.5016 ulp at -0x1.ce651ep-8" or "1.2e-07 (relative)", to be freed. */
char *describe_error(int measure, struct error_in_measure error);

/* Older reports do not say what an error was measured from. */
static inline bool has_error(const struct result *result) {
    return result->error.from || result->error.in[MEASURE_ULP].size > 0;
}

/* `worst` borrows the text of `more`. */
void keep_worse_errors(struct measured_error *worst, const struct measured_error *more);

/* The worst in all results of one kernel. It borrows their text. */
struct measured_error kernel_error(struct results results, const char *kernel, const char *impl);

size_t results_with_status(const struct results *results, enum status status);
void results_free(struct results *results);
