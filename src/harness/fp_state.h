/* The floating-point control bits and exception flags, read straight from their registers:
 * <fenv.h> hides the flush-to-zero bits, and is too slow to wrap millions of calls. */
#pragma once

#include <stdint.h>

#if defined(__x86_64__)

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

/* Sets the control bits and clears the flags. */
static inline void fp_reset(uint64_t control) {
    uint16_t x87 = (uint16_t)(control >> 16);
    __asm__ volatile("fninit; fldcw %0" : : "m"(x87));
    __builtin_ia32_ldmxcsr((uint16_t)control);
}

#elif defined(__aarch64__)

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

#else
#error "kbench checks kernels on x86-64 and AArch64"
#endif
