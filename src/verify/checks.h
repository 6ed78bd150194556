/* The checks: each is a sweep aimed at one class of fault. docs/checks.md describes them. */
#pragma once

#include "verify/variations.h"

typedef void check_function(struct sweep *sweep);

struct check {
    const char *name;
    check_function *run;         /* for an op without counts; or NULL */
    check_function *with_counts; /* or NULL */

    /* It starts a new process, in which the kernel's library is not loaded yet. The checks after
     * it share that process. */
    bool starts_process;

    bool once;        /* and not for each form of the op's bounds, fills or rows */
    bool own_calls;   /* it does not make them by sweep_try() alone, so a forecast cannot run it */
    unsigned unless;  /* the word of a contract that rules it out */
    enum depth depth; /* the least at which it runs */

    /* Into how many tasks it splits, where not one: 0 if it does not apply. May be NULL. */
    int (*slices)(const struct sweep *sweep);
};

/* Ends with a NULL name. */
extern const struct check checks[];

/* For one given call: as it is, and its layout against the guard pages. */
extern const struct check probe_check, guards_check;

static inline check_function *check_for(const struct check *check, const struct op *op) {
    return op_has_counts(op) ? check->with_counts : check->run;
}

void check_run(const struct check *check, struct sweep *sweep);

/* Ordinary data of both signs if the op gives finite results on it, else positive data. */
enum pattern plain_pattern(const struct op *op, uint64_t seed);

check_function check_lengths, check_alignment, check_strides, check_far_strides, check_overlap,
    check_ufunc, check_rows, check_random, check_guards;
check_function check_lanes, check_marks, check_values, check_every_value;
check_function check_accuracy, check_consistency;
check_function check_sizes, check_large, check_paths;
check_function check_neighbours, check_first_call, check_leaks;
check_function check_threads, check_long, check_claimed_length;
check_function check_count_lengths, check_counts, check_chunks, check_count_alignment,
    check_count_sizes, check_count_large, check_count_random;

bool may_add_up(const struct op *op);

/* The greatest and least value throughout, which overflow a narrow running sum soonest. */
void try_extremes(struct sweep *sweep, struct call call);

/* For a user's op that scans: one value throughout, but for a mark at the end or at a split. */
void try_lone_marks(struct sweep *sweep, struct call base, int64_t cost);

/* The data that only a long reduction gets wrong, as far as the effort allows at this cost. */
void try_long_reduction(struct sweep *sweep, struct call call, int64_t cost);

int accuracy_slices(const struct sweep *sweep);
int consistency_slices(const struct sweep *sweep);
/* Watches the bytes around the output, in a call of about this length. */
void look_at_neighbours(struct sweep *sweep, struct call call);

/* For a sweep of one kernel, whose library this process has not loaded: makes these calls in new
 * processes, against a second thread wherever the kernel sets something up. */
void race_first_calls(struct sweep *sweep, const struct call *calls, size_t count);

int every_value_slices(const struct sweep *sweep);
int overlap_slices(const struct sweep *sweep);
int ufunc_slices(const struct sweep *sweep);
int marks_slices(const struct sweep *sweep);
int rows_slices(const struct sweep *sweep);
int large_slices(const struct sweep *sweep);
int long_slices(const struct sweep *sweep);

/* Whether this slice of `large` makes the call of that number. */
bool falls_to_slice(const struct sweep *sweep, int call);

/* Whether the sweep's kernels are built in, and so can be made to follow each strategy. */
bool takes_strategies(const struct sweep *sweep);

/* The bytes of an array at which `large` ends. For a plug-in it is the same on every machine. */
int64_t largest_array(const struct sweep *sweep);
