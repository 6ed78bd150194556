/* A call set out in memory with its answer, ready for any number of kernels. Every command places
 * its buffers here. */
#pragma once

#include "call/arena.h"
#include "call/paging.h"
#include "call/values.h"
#include "engine/invoke.h"
#include "engine/kernel.h"

struct address_range {
    uintptr_t start, end;
};

/* What the reference was given and what it gave. For an elementwise op these may be short tiles
 * that stand for any length. */
struct solution {
    int64_t sizes[MAX_SIZES];
    struct view inputs[MAX_OPERANDS], answers[MAX_OPERANDS];
    bool rounded; /* the reference raised the inexact flag; known only under `order` */
};

/* Starts zeroed, and keeps its memory from one call to the next. A worker has it in shared memory,
 * so that its parent can explain a crash. */
struct stage {
    /* Set these before the first call. */
    bool plain;       /* ordinary allocations and no answer, for timing */
    bool unpaged;     /* long operands take real memory, for a kernel whose threads block signals */
    int first_slot;   /* of its paged operands; 0 or MAX_OPERANDS */
    int64_t period;   /* if not 0, a case's values repeat after so many elements */
    uint64_t scatter; /* if not 0, a seed that moves each plain operand within its page */

    struct error_profile *profile; /* while set, trials measure every element into it */

    struct call call;
    struct layout layout;
    struct contract contract; /* whose values the inputs keep to */
    enum { RUNNING_KBENCH, RUNNING_REFERENCE, RUNNING_KERNEL } running;
    bool preparing; /* it is the op's prepare function that runs, as the reference */
    struct function reference;

    char *args[MAX_OPERANDS];
    struct view placed[MAX_OPERANDS]; /* the same, by addresses that can be written */
    struct address_range
        fences[MAX_OPERANDS]; /* each output's memory, which must keep its canary */
    struct paged *paged[MAX_OPERANDS];
    struct solution solution;
    bool tiled;
    bool confined; /* the contract changed some values that the op allows */

    /* A long answer that does not repeat lies in the output itself, and is known by its hash. */
    bool hashed;
    struct hash answer_hash;
    bool fenced;       /* the last trial left every canary in place */
    bool holds_answer; /* the outputs are now the reference's, bit for bit */

    struct arena arenas[MAX_OPERANDS];
    struct buffer plain_memory[MAX_OPERANDS], input_buffers[MAX_OPERANDS],
        answer_buffers[MAX_OPERANDS];
    struct periods periods;
    int64_t reserved;
};

/* The real memory that a call would take. */
int64_t stage_memory(const struct stage *stage, const struct call *call,
                     const struct layout *layout);

/* False, with a failure, if the system refuses the memory. */
bool stage_set(struct stage *stage, const struct call *call, const struct layout *layout,
               const struct contract *contract);
bool stage_set_case(struct stage *stage, const struct test_case *c, int64_t n,
                    const struct contract *contract);

/* At most `length` elements of an elementwise op's solution. */
struct solution solution_slice(const struct op *op, struct solution solution, int64_t from,
                               int64_t length);

/* Runs the reference on the solution's inputs, into its answers. */
void stage_solve(struct stage *stage, struct solution *solution);

/* Makes the outputs the reference's. */
void stage_show_answer(struct stage *stage);

/* For a kernel that is bound. */
void stage_prepare_call(const struct stage *stage, const struct kernel *kernel,
                        struct invocation *invocation);

/* From an operand's lowest byte to its highest, as the kernel sees it. */
struct address_range stage_span(const struct stage *stage, int operand);

/* It changes from call to call, in case a kernel writes that very byte. */
static inline unsigned char stage_canary(const struct stage *stage) {
    return stage->call.first % 2 ? 0x5a : 0xa5;
}

/* Puts the canary around the output's elements, and between them. */
void stage_paint_fence(const struct stage *stage, int operand);

/* Gives back the memory of long calls. */
void stage_trim(struct stage *stage);
void stage_release(struct stage *stage);
