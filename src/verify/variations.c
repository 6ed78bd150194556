#include "verify/variations.h"

void set_input_strides(struct call *call, struct stride stride) {
    for (int i = 0; i < call->op->output; i++)
        if (can_stride(call, i) && call_has_array(call, i))
            set_stride(call, i, stride);
}

void set_output_strides(struct call *call, struct stride stride) {
    EACH_OUTPUT (i, call->op)
        if (can_stride(call, i))
            set_stride(call, i, stride);
}

static int random_array_input(struct sweep *sweep, const struct call *call) {
    int inputs = call->op->output, operand = (int)sweep_random(sweep, inputs);
    for (int tries = 0; tries < inputs && !call_has_array(call, operand); tries++)
        operand = (operand + 1) % inputs;
    return operand;
}

struct call varied(struct sweep *sweep, struct call call, enum variation variation) {
    static const struct stride input_strides[VARIATIONS] = {
        [VARY_STRIDE_2] = {2, 0},          [VARY_BACKWARDS] = {-1, 0}, [VARY_STRIDE_3] = {3, 0},
        [VARY_INPUTS_BACKWARDS] = {-1, 0}, [VARY_STRIDE_17] = {17, 0}, [VARY_ODD_STEP] = {-4, -1}};
    int input = random_array_input(sweep, &call);
    if (input_strides[variation].items)
        set_input_strides(&call, input_strides[variation]);
    if (variation == VARY_BACKWARDS || variation == VARY_OUTPUT_STRIDE)
        EACH_OUTPUT (i, call.op)
            call.steps[i] *= !can_stride(&call, i) ? 1 : variation == VARY_BACKWARDS ? -1 : 2;
    if (variation == VARY_IN_PLACE)
        call = in_place(call, input);
    if (variation == VARY_SCALAR)
        call.steps[input] = 0;
    if (variation == VARY_AT_END)
        call = at_end(call);
    EACH_OPERAND (i, call.op) {
        int item = item_size(call.op, i);
        if (variation == VARY_MISALIGNED)
            call.gaps[i] = item * (1 + 2 * sweep_random(sweep, 32 / item));
        else if (variation == VARY_ODD_ADDRESS)
            call.gaps[i] = 1 + 2 * sweep_random(sweep, 32);
    }
    return call;
}

void plant_usual_fills(struct call *call) {
    EACH_INPUT (i, call->op)
        if (call->op->operands[i].meaning == MEANS_FILL)
            call_plant(call, i, 0, 1, call->op->operands[i].usual);
}

bool make_second_form(struct call *plain) {
    const struct op *op = plain->op;
    bool has_rows = op->size_count > 1 && !op_has_counts(op), has_settings = false;
    EACH_INPUT (i, op) {
        has_settings |= is_setting(&op->operands[i]);
        if (is_bound(&op->operands[i]))
            plain->steps[i] = plain->steps[i] ? 0 : item_size(op, i);
    }
    plant_usual_fills(plain);
    for (int size = 1; size < op->size_count && has_rows; size++)
        plain->sizes[size] = MANY_ROWS;
    return has_rows || has_settings;
}
