/* Passes over the IR. Each keeps every bit that a program stores. One that cannot do its work
 * within IR_BUDGET, or without changing bits, leaves that loop alone and adds to the notes. */
#pragma once

#include "codegen/ir.h"

enum { MOST_UNROLLED = 16, LONGEST_EXPANDED = 64, INTERLEAVED = 8 };

/* Removes each loop that runs once or never, and its register from every index. */
void remove_unit_loops(struct program *program);

/* Writes out constant loops, inner ones first: those of at most `factor` iterations, and those
 * that touch no memory. None is longer than LONGEST_EXPANDED. */
void expand_constant_loops(struct program *program, int factor);

/* What becomes of an accumulator that the loop updates once and never reads. */
enum accumulation {
    IN_TURN,    /* an update for each copy of the body */
    GROUPED,    /* the copies' values are joined as a tree, for one update */
    INDEPENDENT /* an accumulator for each copy, joined as a tree after the loop */
};

/* Unrolls the loop at position `loop` by 2, 4, 8 or 16, with a remainder. */
void unroll_loop(struct program *program, int loop, int factor, enum accumulation accumulation);

/* In a loop that has just been unrolled, lets INTERLEAVED copies take each step together, if the
 * program is `independent`. A CPU cannot look far enough ahead to overlap long chains itself. */
void interleave_copies(struct program *program, int loop);

/* The most that `accumulation` may be for an op, if the bits are to stay. */
enum accumulation freest_accumulation(const struct program *program, const struct formula *op);

/* All of the above, with the last loop that is left unrolled, and the validator after each. */
bool run_passes(struct program *program, int factor, enum accumulation accumulation);
