/* What went wrong in one call. It holds no pointers, since it passes between processes. */
#pragma once

#include "judge/accuracy.h"
#include "judge/ending.h"

enum fault {
    FAULT_NONE,
    FAULT_VALUE,
    FAULT_UNWRITTEN,
    FAULT_FLAGS,
    FAULT_STRAY_READ,
    FAULT_STRAY_WRITE,
    FAULT_GAP_WRITTEN,
    FAULT_NEIGHBOUR_REWRITTEN, /* stores back bytes that are not its own, undoing others' writes */
    FAULT_INPUT_WRITTEN,
    FAULT_ARGUMENTS_WRITTEN,
    FAULT_GAVE_UP, /* returned from a length that it could not have gone through */
    FAULT_LEAK,
    FAULT_CONTROL,
    FAULT_REGISTER,
    FAULT_INSTRUCTION, /* beyond its contract's CPU; `distance` is from the function's start */
    FAULT_ENDED,       /* in a way that no operand explains */
    FAULT_REFERENCE,   /* the op's reference did not return; no kernel is to blame */
    FAULT_REFUSED      /* the system would not let the call be made or judged */
};

/* A lesser fault must not hide a greater one, so a check keeps one of each. */
enum severity {
    SEVERITY_UNSAFE, /* it harms its caller, or does not return */
    SEVERITY_WRONG,
    SEVERITY_OTHER_CPUS, /* it would crash on some that its contract allows */
    SEVERITY_SPECIAL,    /* only about NaNs, the sign of a zero, flags, or lanes that disagree */
    SEVERITIES
};

struct finding {
    enum fault fault;
    struct ending ending; /* ENDED_WELL if the kernel returned */
    int operand;

    /* A stray access: bytes past the operand's end (from 1), or before its start (negative). */
    int64_t distance;

    /* Values: the first of the gravest, counting a complex dtype's parts, and how many are wrong.
     * The two bit patterns also serve for flags and control bits. */
    int64_t index, wrong;
    uint64_t expected, actual;
    uint64_t inputs[MAX_OPERANDS];
    bool special;    /* that value is about NaNs or the sign of a zero */
    unsigned excuse; /* the word that would excuse that value, if any */
    double error;    /* of that value, in ulps */
    double ulps;     /* the most that a wrong value is off, among those that `ulp` could excuse */

    bool in_a_race; /* another thread was calling the kernel too */
    char name[64];  /* of a clobbered register, or of an instruction */
    struct worst_error worst;
};

static inline bool is_about_values(const struct finding *finding) {
    return finding->fault == FAULT_VALUE || finding->fault == FAULT_UNWRITTEN;
}

static inline enum severity severity_of(const struct finding *finding) {
    if (finding->fault == FAULT_INSTRUCTION)
        return SEVERITY_OTHER_CPUS;
    if (finding->fault == FAULT_FLAGS ||
        (finding->fault == FAULT_VALUE &&
         (finding->special || finding->excuse == WORD_LANE_DEPENDENT)))
        return SEVERITY_SPECIAL;
    return is_about_values(finding) ? SEVERITY_WRONG : SEVERITY_UNSAFE;
}
