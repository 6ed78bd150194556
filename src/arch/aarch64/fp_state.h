#pragma once

#include <stdint.h>

#define FP_CONTROL_NAME "FPCR"
enum { FP_INVALID = 1, FP_DIVIDE = 2, FP_OVERFLOW = 4 };

static inline uint64_t fp_control(void) {
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
}

static inline unsigned fp_flags(void) {
    uint64_t status;
    __asm__ volatile("mrs %0, fpsr" : "=r"(status));
    return status & (FP_INVALID | FP_DIVIDE | FP_OVERFLOW);
}

static inline void fp_reset(uint64_t control) {
    __asm__ volatile("msr fpcr, %0; msr fpsr, xzr" : : "r"(control));
}
