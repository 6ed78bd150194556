/* What went wrong in one call. It holds no pointers, since it passes between processes. */
#pragma once

#include "harness/contract.h"
#include "harness/isolate.h"

enum fault {
    FAULT_NONE,
    FAULT_VALUE,
    FAULT_UNWRITTEN,
    FAULT_STRAY_READ,
    FAULT_STRAY_WRITE,
    FAULT_GAP_WRITTEN,
    FAULT_INPUT_WRITTEN,
    FAULT_ARGUMENTS_WRITTEN,
    FAULT_GAVE_UP, /* returned from a length that it could not have gone through */
    FAULT_FLAGS,
    FAULT_CONTROL,
    FAULT_REGISTER,
    FAULT_ENDED /* in a way that no operand explains */
};

struct finding {
    enum fault fault;
    struct ending ending; /* ENDED_WELL if the kernel returned */

    /* A stray access: bytes past the operand's end (from 1), or before its start (negative). */
    int operand; /* or -1 for some input */
    int64_t distance;

    /* Values: the first wrong one, counting a complex dtype's parts, and how many are wrong. The
     * two bit patterns also serve for flags and control bits. */
    int64_t index, wrong;
    uint64_t expected, actual;
    uint64_t inputs[MAX_INPUTS];
    unsigned first_excuse;  /* the relaxation that would excuse that value, if any */
    struct contract excuse; /* what would excuse them all, unless `inexcusable` */
    bool inexcusable;

    char clobbered[32]; /* the register's name */
};
