/* Changes to a call's layout, of the kinds for which kernels have code of their own. */
#pragma once

#include "verify/sweep.h"

enum variation {
    VARY_MISALIGNED,
    VARY_IN_PLACE,
    VARY_STRIDE_2,
    VARY_SCALAR,
    VARY_BACKWARDS,
    VARY_INPUTS_BACKWARDS,
    VARY_STRIDE_3,
    VARY_STRIDE_17,
    VARY_ODD_STEP,
    VARY_OUTPUT_STRIDE,
    VARY_ODD_ADDRESS,
    VARY_AT_END,
    VARIATIONS
};

/* The result may be a call that is not valid for the op, which a sweep then leaves out. */
struct call varied(struct sweep *sweep, struct call call, enum variation variation);

/* A step for operands of any item size. */
struct stride {
    int64_t items, bytes;
};

static inline bool can_stride(const struct call *call, int operand) {
    return call->op->operands[operand].strided;
}

static inline void set_stride(struct call *call, int operand, struct stride stride) {
    call->steps[operand] = stride.items * item_size(call->op, operand) + stride.bytes;
}

/* For the inputs that are arrays in `call`, or the outputs, if they take a stride. */
void set_input_strides(struct call *call, struct stride stride);
void set_output_strides(struct call *call, struct stride stride);

static inline struct call at_end(struct call call) {
    call.at_end = all_operands(call.op);
    return call;
}

static inline struct call in_place(struct call call, int input) {
    call.in_place = input;
    call.steps[call.op->output] = call.steps[input];
    return call;
}

/* One more than two blocks of eight, so that rows have a body and a tail too. */
enum { MANY_ROWS = 17 };

/* Kernels have one path for scalar bounds and one for arrays, likewise for the usual fills and any
 * others, and for few rows and many. Changes `plain` to the second, if the op has one. */
bool make_second_form(struct call *plain);

void plant_usual_fills(struct call *call);
