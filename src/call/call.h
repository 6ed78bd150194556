/* A call: an op's sizes, the exact place of every operand, and a source of values. A probe's name
 * spells one out; a case's name stands for one. */
#pragma once

#include <stdlib.h>

#include "call/patterns.h"
#include "call/view.h"

enum {
    MAX_PLANTS = 12,
    BUFFER_ALIGNMENT = 64,
    BLOCK_BYTES = 512,  /* the widest unrolled block that a kernel is assumed to have */
    FAR_STEP = 1 << 14, /* from here on, only the pages that hold a probe's elements are mapped */
    MOST_FAR_ELEMENTS = 12000, /* of all operands with such a step */
};

/* The kinds of values that a case may ask for. */
/* clang-format off */
#define DATA_KINDS(X) \
    X(ORDINARY, "ordinary") X(BITS, "bits") X(SPECIAL, "special") X(COUNTING, "counting") \
    X(NANS, "nans") X(ZEROS, "zeros") X(NEGATIVES, "negatives") X(SUBNORMALS, "subnormals")
/* clang-format on */
#define DATA_ID(id, name) DATA_##id,
enum data_kind { DATA_KINDS(DATA_ID) };
#undef DATA_ID

enum counts_kind { COUNTS_SHARED, COUNTS_RANGE, COUNTS_SPARSE, COUNTS_SKEWED };

/* How an operand of counts is drawn. */
struct counts {
    int64_t kind;
    int64_t low, high; /* both are the count, where it is shared */
};

/* `count` values of one input, from number `at`, replaced by `bits`. It counts a complex input's
 * parts. A count of 0 ends the list. */
struct plant {
    int64_t operand, at, count, bits;
};

struct given;

/* Every number in a probe's name is an int64_t, so that one table can print and parse them all. */
struct call {
    const struct op *op;
    union {
        int64_t n;
        int64_t sizes[MAX_SIZES]; /* a total of patterned counts is left to call_layout() */
    };
    int64_t steps[MAX_OPERANDS]; /* in bytes */

    /* Each operand starts just after a guard page, or ends just before one if its bit in `at_end`
     * is set, with its gap of bytes between. */
    int64_t at_end, gaps[MAX_OPERANDS];

    int64_t in_place; /* the input that is also the output, or NONE. At step 0 it is a `reduce`. */
    int64_t ahead;    /* the output is one step ahead of that input, as in `accumulate` */
    int64_t beside;   /* the input that touches the output's unguarded end, or NONE */
    int64_t twins;    /* a bit for each of the inputs that start at one address */
    int64_t prefill;  /* 0: the output starts as the answer's complement; else as its low byte */
    int64_t strategy; /* 0, or 1 + the number of the strategy that built-in kernels must follow */
    struct counts counts;

    enum { VALUES_OF_PATTERN, VALUES_OF_CASE, VALUES_GIVEN } values;
    enum data_kind data; /* of a case, whose values also depend on the n in its name */
    int64_t case_n;
    int64_t seed;
    int64_t pattern, first; /* which pattern, and where in it to start */
    struct plant plants[MAX_PLANTS + 1];
    const struct given *given;
};

/* Contiguous, with patterned values and no elements. */
struct call call_plain(const struct op *op);

static inline int64_t all_operands(const struct op *op) {
    return ((int64_t)1 << op->count) - 1;
}

static inline int item_size(const struct op *op, int operand) {
    return op->operands[operand].dtype->size;
}

/* Whether the operand is an array in this call: an input that takes strides may be a scalar. */
static inline bool call_has_array(const struct call *call, int operand) {
    return call->steps[operand] != 0;
}

/* Whether each result feeds the next, as in NumPy's `reduce` and `accumulate`. */
static inline bool call_folds(const struct call *call) {
    return call->in_place != NONE && (call->ahead || !call->steps[call->op->output]);
}

/* Whether output element i depends on the inputs' element i alone. */
static inline bool call_is_elementwise(const struct call *call) {
    return call->op->elementwise && !call_folds(call);
}

/* The input whose values an output starts with, or NONE. */
static inline int call_initial_values(const struct call *call, int operand) {
    if (operand < call->op->inputs)
        return operand;
    return operand == call->op->output ? (int)call->in_place : NONE;
}

void call_plant(struct call *call, int operand, int64_t at, int64_t count, uint64_t bits);
struct call without_plants(struct call call);

/* Patterned count number `index`. */
int64_t call_count(const struct call *call, int64_t index);

/* The input whose memory and values this one has: itself, or the first twin with the widest step.
 */
int call_leader(const struct call *call, int operand);

/* Whether it is a twin whose elements lie between its leader's, and are whatever is there. */
static inline bool call_interleaves(const struct call *call, int operand) {
    return call->steps[operand] && call->steps[operand] != call->steps[call_leader(call, operand)];
}

/* Where one operand lies. */
struct extent {
    const struct dtype *dtype;
    int64_t length; /* 1 for a scalar */
    ptrdiff_t step;
    int home;      /* the operand in whose guarded memory it lies */
    bool far;      /* its elements are so far apart that only their own pages are mapped */
    int64_t low;   /* where its lowest byte is, from that memory's start or, if negative, end */
    int64_t first; /* likewise its first element */
    int64_t bytes; /* from its lowest byte to its highest */
};

struct layout {
    int64_t sizes[MAX_SIZES];
    ptrdiff_t steps[MAX_OPERANDS]; /* as the kernel is told them */
    struct extent extents[MAX_OPERANDS];
};

void call_layout(const struct call *call, struct layout *layout);

/* The elements of all operands, as a measure of the work. */
double layout_elements(const struct op *op, const struct layout *layout);

/* Sets the operand's gap to the least that puts its first element `offset` bytes past a multiple
 * of 64. */
void call_align(struct call *call, int operand, int offset);

/* Whether some kernel must take it, and it is within the limits of a probe. */
bool call_is_valid(const struct call *call);

/* "sqrt/f32/probe:9/steps:8:4", to be freed. */
char *probe_name(const struct call *call);
bool probe_parse(const char *name, struct call *call);
