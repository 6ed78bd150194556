#include "arch/frame.h"

const int integer_registers = 8;
const bool packs_complex_floats = false;

const char *const saved_register_names[] = {"x19", "x20", "x21", "x22", "x23", "x24", "x25",
                                            "x26", "x27", "x28", "d8",  "d9",  "d10", "d11",
                                            "d12", "d13", "d14", "d15", "x29", NULL};

const char *frame_clobbered(const struct frame *frame) {
    (void)frame;
    return NULL;
}

int widest_vector_bytes(void) {
    return 16;
}

bool frame_call_leaves_vectors_dirty(struct frame *frame) {
    frame_call(frame);
    return false;
}
