/* A check in progress: it makes probes, and each goes to every kernel that has not failed yet. */
#pragma once

#include "core/random.h"
#include "harness/verify/trial.h"
#include "harness/verify/verify.h"

/* The effort at which a sweep of weight 1 leaves out no length. */
enum { FULL_EFFORT = 2 * BLOCK_BYTES + 32 };

/* Of one kernel in one sweep, in shared memory. Only OUTCOME_DONE can be a pass. */
struct outcome {
    enum { OUTCOME_OPEN, OUTCOME_DONE, OUTCOME_FAILED } state;
    int64_t calls;
    unsigned excluded_by; /* the relaxations that ruled probes out */
    char refusal[100];    /* why the system did not allow some probes */
    struct probe probe;
    struct finding finding;
};

struct contender {
    const struct impl *impl;
    struct kernel kernel;
    struct outcome *outcome;
};

/* What a worker is doing, in shared memory. */
struct post {
    struct outcome *last_called; /* or NULL */
    struct scene scene;
};

struct sweep {
    struct probe plain; /* with data that gives finite results */
    enum depth depth;
    double effort;
    bool few;            /* few enough kernels are selected for each to get the large sizes */
    bool representative; /* it is the first of its kind and item size */
    int slice;           /* of a check that is split */
    int64_t memory;      /* bytes that one probe may take */
    uint64_t random;

    struct contender *contenders;
    size_t count;
    struct stage *stage;
    struct post *post;
};

static inline int64_t sweep_random(struct sweep *sweep, int64_t bound) {
    return (int64_t)random_below(&sweep->random, (uint64_t)bound);
}

/* Whether to spend a probe of `n` elements. The chance falls with its cost, so short probes are
 * all kept and long ones sampled, the more thinly the more kernels there are. */
static inline bool sweep_affords(struct sweep *sweep, int64_t n, double weight) {
    return (double)(random_next(&sweep->random) >> 11) * 0x1p-53 * (double)(n + 16) <
           sweep->effort * weight;
}

/* W: the elements in the widest unrolled block. */
static inline int64_t sweep_block(const struct sweep *sweep) {
    return BLOCK_BYTES / sweep->plain.dtype->size;
}

/* Whether the contender is still in, and its contract takes the probe. */
bool sweep_admits(struct contender *contender, const struct probe *probe,
                  const struct shape *shape);

/* Whether a contender takes the probe and it could be set out, on `stage`. */
bool sweep_stage(struct sweep *sweep, struct stage *stage, const struct probe *probe);

/* To be called before each call of a kernel. */
void sweep_announce(struct sweep *sweep, struct contender *contender, double seconds);

void sweep_fail(struct contender *contender, const struct probe *probe, struct finding finding);

/* Notes the last failure as the reason why some probes were left out. */
void sweep_refused(struct sweep *sweep);

/* Tries exactly this probe, unless it is not valid. */
void sweep_try(struct sweep *sweep, const struct probe *probe);

/* A value beyond all ordinary ones, on the side that decides a max or min. */
uint64_t sweep_decider(struct sweep *sweep);

/* Tries its layout with data in which any misplaced element shows. There are DATA_FLAVOURS kinds of
 * such data: sweep_layout() takes one at random, or all if the effort allows. */
enum { DATA_FLAVOURS = 3 };
void sweep_flavour(struct sweep *sweep, struct probe probe, int flavour);
void sweep_layout(struct sweep *sweep, struct probe probe);

/* Tries its layout at every length up to `longest` that the effort allows, and at one long one. */
void sweep_lengths(struct sweep *sweep, struct probe probe, int64_t longest, double weight);

/* Changes the layout in one of the ways for which kernels have a path of its own. */
enum twist {
    TWIST_MISALIGNED,
    TWIST_IN_PLACE,
    TWIST_STRIDE_2,
    TWIST_SCALAR,
    TWIST_BACKWARDS,
    TWIST_INPUTS_BACKWARDS,
    TWIST_STRIDE_3,
    TWIST_STRIDE_17,
    TWIST_ODD_STEP,
    TWIST_OUTPUT_STRIDE,
    TWIST_ODD_ADDRESS,
    TWIST_AT_END,
    TWIST_COUNT
};
struct probe sweep_twist(struct sweep *sweep, struct probe probe, enum twist twist);

/* Sets the step of the inputs that are arrays in `probe`. */
void set_input_steps(struct probe *probe, int64_t step);

static inline int64_t all_operands(const struct probe *probe) {
    return (2 << probe_output(probe)) - 1;
}
