#include "arch/frame.h"

#include <cpuid.h>

const int integer_registers = 6;
const bool packs_complex_floats = true;

const char *const saved_register_names[] = {"rbx", "rbp", "r12", "r13", "r14", "r15", NULL};

const char *frame_clobbered(const struct frame *frame) {
    enum { DIRECTION = 0x400, X87_CLASS = 0x4500, X87_EMPTY = 0x4100 };
    if (frame->status & DIRECTION)
        return "the direction flag";
    return (frame->status >> 32 & X87_CLASS) == X87_EMPTY ? NULL : "the x87 stack (no emms?)";
}

int widest_vector_bytes(void) {
    return __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx") ? 32 : 16;
}

bool frame_call_leaves_vectors_dirty(struct frame *frame) {
    enum { TELLS_STATE_IN_USE = 4, UPPER_HALVES = 0x44 };
    unsigned abilities = 0, in_use = 0, unused = 0;
    bool can_tell = widest_vector_bytes() > 16 &&
                    __get_cpuid_count(0xd, 1, &abilities, &unused, &unused, &unused) &&
                    abilities & TELLS_STATE_IN_USE;
    frame->vector_bytes = 16;
    if (can_tell)
        __asm__ volatile("vzeroupper");
    frame_call(frame);
    if (can_tell)
        __asm__ volatile("xgetbv; vzeroupper" : "=a"(in_use), "=d"(unused) : "c"(1));
    return in_use & UPPER_HALVES;
}
