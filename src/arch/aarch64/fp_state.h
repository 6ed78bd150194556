#pragma once

#define FP_CONTROL_NAME "FPCR"
enum { FP_INVALID = 1, FP_DIVIDE = 2, FP_OVERFLOW = 4 };

static inline struct fp_state fp_state(void) {
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status));
    return (struct fp_state){control, status & (FP_INVALID | FP_DIVIDE | FP_OVERFLOW)};
}

static inline void fp_reset(uint64_t control) {
    __asm__ volatile("msr fpcr, %0; msr fpsr, xzr" : : "r"(control));
}
