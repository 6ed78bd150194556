#pragma once

#include <stdint.h>

#define FP_CONTROL_NAME "x87 control word and MXCSR"
enum { FP_INVALID = 1, FP_DIVIDE = 4, FP_OVERFLOW = 8, MXCSR_FLAGS = 0x3f };

static inline uint64_t fp_control(void) {
    uint16_t x87;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (uint64_t)x87 << 16 | (__builtin_ia32_stmxcsr() & ~MXCSR_FLAGS);
}

static inline unsigned x87_flags(void) {
    uint16_t status;
    __asm__ volatile("fnstsw %0" : "=am"(status));
    return status;
}

static inline unsigned fp_flags(void) {
    return (__builtin_ia32_stmxcsr() | x87_flags()) & (FP_INVALID | FP_DIVIDE | FP_OVERFLOW);
}

static inline void fp_reset(uint64_t control) {
    uint16_t x87 = (uint16_t)(control >> 16);
    __asm__ volatile("fninit; fldcw %0" : : "m"(x87));
    __builtin_ia32_ldmxcsr((uint16_t)control);
}
