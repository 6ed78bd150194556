/* Sees which parts of a kernel's machine code run, at almost no cost.
 *
 * A breakpoint waits at the start of each block that has not run yet. When one is hit it is taken
 * out, and the blocks that may follow get theirs. So code that has run once runs at full speed. */
#pragma once

#include <signal.h>

#include "trace/code.h"

/* An instruction that has, or had, a breakpoint. */
struct site {
    uintptr_t address; /* 0 in an empty slot */
    uint8_t original[4];
    enum flow flow;
    bool armed, reached;
    bool awaited; /* it has not run since trace_watch() */
    bool starts_block;
    bool is_branch;      /* a conditional or computed jump leads here */
    bool followed;       /* its block has been decoded */
    int patience;        /* for how many more known targets a computed jump keeps its breakpoint */
    int owner;           /* stands for the traced function from which it was first found */
    int64_t compared[2]; /* by a compare, when it was hit */
};

/* Adds a function to those that are traced, which all share a library. Fails if its code cannot be
 * traced. */
bool trace_start(const void *function);

/* The owner in its sites, or -1 if trace_start() has not had it. */
int trace_owner(const void *function);

/* Takes out all breakpoints, and forgets the functions. */
void trace_stop(void);

/* The hook that trace_start() sets, for one that takes its place to call. */
bool trace_signal(int number, const siginfo_t *info, ucontext_t *context);

/* The code as it is without its breakpoint. */
struct code trace_original_code(uintptr_t address);

/* The sites that were hit, in order. Each is there once, as it then loses its breakpoint. */
size_t trace_length(void);
const struct site *trace_hit(size_t index);

/* Puts back the breakpoint of one hit, to tell whether its code runs again. */
void trace_watch(size_t index);

/* Forgets the hits from number `length` on, and puts their breakpoints back. */
void trace_rewind(size_t length);

/* Adds the branches in the code that has not run, and gives all sites. */
struct site *const *trace_survey(size_t *count);
