#pragma once

#define FP_CONTROL_NAME "x87 control word and MXCSR"
enum { FP_INVALID = 1, FP_DIVIDE = 4, FP_OVERFLOW = 8, MXCSR_FLAGS = 0x3f };

static inline struct fp_state fp_state(void) {
    uint16_t x87_control, x87_status;
    __asm__ volatile("fnstcw %0; fnstsw %1" : "=m"(x87_control), "=a"(x87_status));
    unsigned mxcsr = __builtin_ia32_stmxcsr();
    return (struct fp_state){(uint64_t)x87_control << 16 | (mxcsr & ~MXCSR_FLAGS),
                             (mxcsr | x87_status) & (FP_INVALID | FP_DIVIDE | FP_OVERFLOW)};
}

static inline void fp_reset(uint64_t control) {
    uint16_t x87 = (uint16_t)(control >> 16);
    __asm__ volatile("fninit; fldcw %0" : : "m"(x87));
    __builtin_ia32_ldmxcsr((uint16_t)control);
}
