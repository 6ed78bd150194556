/* As much of the architecture's machine code as it takes to follow a kernel through it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "arch/features.h"

enum { LONGEST_INSTRUCTION = 16 };

enum flow {
    FLOW_ON,      /* to the next instruction */
    FLOW_COMPARE, /* the same, after comparing two integers */
    FLOW_BRANCH,  /* to the target or to the next */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_COMPUTED_JUMP,
    FLOW_COMPUTED_CALL,
    FLOW_END /* a return, a trap, or bytes that are no instruction */
};

/* A copy of the bytes, since a breakpoint may lie over them. */
struct code {
    uintptr_t address;
    size_t size;
    uint8_t bytes[LONGEST_INSTRUCTION];
};

struct machine_instruction {
    enum flow flow;
    uintptr_t next, target;
};

extern const uint8_t breakpoint_bytes[];
extern const size_t breakpoint_size;

/* All of these are safe in a signal handler. */
struct machine_instruction decode_instruction(const struct code *code);

/* The address of the breakpoint that raised SIGTRAP, if one did. */
uintptr_t breakpoint_address(const ucontext_t *context);
void resume_at(ucontext_t *context, uintptr_t address);

/* Does what a computed jump or call would, and gives its target. */
uintptr_t take_computed(const struct code *code, ucontext_t *context);

/* What a compare is about to compare, as signed numbers. */
void read_compared(const struct code *code, const ucontext_t *context, int64_t values[2]);

struct requirement {
    feature_set features;    /* beyond those of every CPU, as far as the decoder can tell */
    const char *instruction; /* its name, or what kind it is */
};

/* This one is not for a signal handler. */
struct requirement instruction_requirement(const struct code *code);
