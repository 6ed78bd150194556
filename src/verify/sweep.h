/* A check in progress: it makes calls, and each goes to every kernel that is still in. */
#pragma once

#include "core/random.h"
#include "engine/mailbox.h"
#include "engine/trial.h"
#include "verify/verify.h"

enum {
    MIB = 1 << 20,
    FULL_EFFORT = 2 * BLOCK_BYTES + 32, /* at which a sweep of weight 1 leaves out no length */
    MOST_MEMORY = 900 * MIB             /* that a call of a check may take */
};

struct failure {
    struct call call;
    struct finding finding; /* FAULT_NONE where there is no failure */
};

/* Of one kernel in one sweep, in shared memory. Only SCORE_DONE can be a pass. */
struct score {
    enum { SCORE_OPEN, SCORE_DONE, SCORE_STOPPED } state;
    int64_t calls;
    unsigned objections; /* the contract's words that ruled calls out */
    char refusal[200];   /* why the system did not allow some calls */
    struct worst_error worst;
    struct failure failures[SEVERITIES];
};

static inline bool has_failure(const struct score *score) {
    for (int severity = 0; severity < SEVERITIES; severity++)
        if (score->failures[severity].finding.fault)
            return true;
    return false;
}

/* What a worker is doing, in shared memory, for its parent to see if it dies. Each has its own
 * cache lines, as it is written on every call. */
struct activity {
    _Alignas(128) size_t task;
    struct score *last_called; /* or NULL */
    bool racing;               /* a second thread is calling the kernel too */
    struct stage stage;
};

/* What a sweep may send its parent, about one kernel. */
enum { SENT_NOTE, SENT_BRANCHES, SENT_UNREACHED, SENT_PROFILE, SENT_PATH };

struct sweep {
    const struct op *op;
    struct call plain;        /* with data that gives finite results */
    struct contract contract; /* which its kernels share */
    enum depth depth;
    double effort;
    bool takes_long_calls; /* false for a built-in kernel that leaves those to one like it */
    bool second_form;      /* `plain` has the other kind of bounds, fills or rows */
    bool weighs_own_calls; /* so none is left out for its rows */
    bool follows_paths, lists_paths;
    int slice; /* of a check that is split */
    uint64_t random;

    struct kernel *kernels;
    struct score *scores;
    size_t count;

    struct activity *activity; /* NULL in a forecast, where the first call ends the sweep */
    struct stage *stage;
    const struct mailbox *mailbox;
    size_t first_subject; /* what its first kernel's messages are about */
};

#define EACH_OPEN_KERNEL(k, sweep)                                                                 \
    for (size_t k = 0; k < (sweep)->count; k++)                                                    \
        if ((sweep)->scores[k].state == SCORE_OPEN)

/* The same sweep for one of its kernels. */
struct sweep sweep_alone(const struct sweep *sweep, size_t kernel);

bool sweep_all_failed(const struct sweep *sweep);

static inline int64_t sweep_random(struct sweep *sweep, int64_t bound) {
    return (int64_t)random_below(&sweep->random, (uint64_t)bound);
}

/* Whether to spend a call of `n` elements. The chance falls with its cost, so short calls are all
 * kept and long ones sampled. */
static inline bool sweep_affords(struct sweep *sweep, int64_t n, double weight) {
    return (double)(random_next(&sweep->random) >> 11) * 0x1p-53 * (double)(n + 16) <
           sweep->effort * weight;
}

/* W: the elements in the widest unrolled block. */
int64_t op_block(const struct op *op);

/* The length at which the call's largest array, packed, has about so many bytes. */
int64_t length_for_bytes(const struct call *call, int64_t bytes);

/* Fits the call's sizes to the contract. False if no kernel must take it even then. */
bool sweep_admits(struct sweep *sweep, struct call *call, struct layout *layout);

/* Whether a kernel is still in, and the call is admitted and could be set out on `stage`. */
bool sweep_stage(struct sweep *sweep, struct stage *stage, struct call call);

/* To be called before each call of a kernel. False if it could not be bound. */
bool sweep_announce(struct sweep *sweep, size_t kernel);

/* Keeps the first failure of each severity, or the first that no word would excuse. After an
 * unsafe one the kernel is out. */
void sweep_fail(struct sweep *sweep, size_t kernel, const struct call *call,
                const struct finding *finding);

/* Notes the last failure as the reason why some calls were left out. */
void sweep_refused(struct sweep *sweep);

/* A remark on a kernel that is no failure. */
void sweep_note(const struct sweep *sweep, size_t kernel, const char *text);

/* For a sweep of one kernel: this call takes one of its paths, which a gate will time. */
void sweep_found_path(const struct sweep *sweep, const struct call *call);

/* Tries this call, if it is admitted. */
void sweep_try(struct sweep *sweep, const struct call *call);

/* The same, and never another call in its place or beside it. */
void sweep_try_exactly(struct sweep *sweep, const struct call *call);

/* On a long array, the bound on a sum in any order allows almost any result. So such a call is also
 * made with values whose sum is exact in every order. */
bool order_needs_whole_numbers(const struct contract *contract, const struct call *call);
struct call with_whole_numbers(struct call call);

/* A value beyond all ordinary ones, on the side that decides a max or min. */
uint64_t sweep_decider(struct sweep *sweep);
uint64_t sweep_decider_on_side(struct sweep *sweep, bool low);

/* Tries its layout with data in which any misplaced element shows. There are DATA_FLAVOURS kinds of
 * such data: sweep_layout() takes one at random, or all if the effort allows. */
enum { DATA_FLAVOURS = 3 };
struct call with_flavour(struct sweep *sweep, struct call call, int flavour);
void sweep_flavour(struct sweep *sweep, struct call call, int flavour);
void sweep_layout(struct sweep *sweep, struct call call);

/* Tries its layout at every length up to `longest` that the effort allows, and at one long one. */
void sweep_lengths(struct sweep *sweep, struct call call, int64_t longest, double weight);
