/* A probe: one call of a kernel, with its values and the exact place of every operand. */
#pragma once

#include <stdlib.h>

#include "harness/contract.h"
#include "harness/verify/patterns.h"
#include "harness/view.h"

enum {
    MAX_PLANTS = 12,
    NO_INPUT = -1,
    BLOCK_BYTES = 512,  /* the widest unrolled block that a kernel is assumed to have */
    FAR_STEP = 1 << 14, /* from here on, only the pages that hold elements are mapped */
};

/* `count` values of one input, from number `at`, replaced by `bits`. It counts a complex input's
 * parts. A count of 0 ends the list. */
struct plant {
    int64_t operand, at, count, bits;
};

/* Every number is an int64_t, so that one table can print and parse them all. */
struct probe {
    const struct formula *op;
    const struct dtype *dtype;
    int64_t n; /* for repeat, the chunks in a row */
    int64_t steps[MAX_OPERANDS];

    /* Each operand starts just after a guard page, or ends just before one if its bit in `at_end`
     * is set, with its gap of bytes between. */
    int64_t at_end, gaps[MAX_OPERANDS];

    int64_t in_place;  /* the input that is also the output, or NO_INPUT */
    int64_t beside;    /* the input that touches the output's unguarded end, or NO_INPUT */
    int64_t twins;     /* a bit for each of the inputs that are one array */
    int64_t prefill;   /* 0: the output starts as the answer's complement; else as its low byte */
    int64_t streaming; /* built-in kernels are told that nothing fits in the cache */

    int64_t outer, chunk;
    int64_t counts[3]; /* the kind, low and high of a struct counts */

    int64_t pattern, first, seed;
    struct plant plants[MAX_PLANTS + 1];
};

/* With the layout of `like`, or contiguous if it is NULL, and with no elements. */
struct probe probe_plain(const struct formula *op, const struct dtype *dtype,
                         const struct test_case *like);

static inline int probe_output(const struct probe *probe) {
    if (probe->op->inputs < 0) /* which the static analyser cannot know */
        __builtin_unreachable();
    return probe->op->inputs;
}

static inline int probe_item_size(const struct probe *probe, int operand) {
    return formula_operand_dtype(probe->op, probe->dtype, operand)->size;
}

/* Whether the kernel contract lets the operand have more than one step. */
bool probe_can_stride(const struct probe *probe, int operand);

void probe_plant(struct probe *probe, int operand, int64_t at, int64_t count, uint64_t bits);

/* Repeat's count number `index`. */
int64_t probe_count(const struct probe *probe, int64_t index);

/* The input whose memory and values this one has: itself, unless it is a twin. */
int probe_leader(const struct probe *probe, int operand);

struct extent {
    const struct dtype *dtype; /* u8 for repeat's source and output */
    int64_t length;            /* 1 for a scalar */
    ptrdiff_t step;
    int home;      /* the operand in whose guarded memory it lies */
    int64_t low;   /* where its lowest byte is, from that memory's start or, if negative, end */
    int64_t first; /* likewise its first element */
    int64_t bytes; /* from its lowest byte to its highest */
};

struct shape {
    ptrdiff_t dims[4], steps[MAX_OPERANDS];
    struct extent extents[MAX_OPERANDS];
};

void probe_shape(const struct probe *probe, struct shape *shape);

/* The part of the contract that rules the probe out. */
struct contract probe_against(const struct probe *probe, const struct shape *shape,
                              struct contract contract);

/* Sets the operand's gap to the least that puts its first element `offset` bytes past a multiple
 * of 64. */
void probe_align(struct probe *probe, int operand, int offset);

/* Whether it keeps the kernel contract and kbench's limits. */
bool probe_is_valid(const struct probe *probe);

/* "sqrt/f32/probe:9/steps:8:4", to be freed. */
char *probe_name(const struct probe *probe);
bool probe_parse(const char *name, const struct formula *expression, struct probe *probe);
