#include "engine/invoke.h"

#include <stdio.h>
#include <sys/param.h>

#include "arch/fp_state.h"
#include "arch/machine.h"
#include "engine/prototype_call.h"

/* In a dim that the op does not have, so that nothing right may come of reading it. */
enum { JUNK_DIM = -12345 };

double call_patience = 2;

double call_limit(double elements) {
    return (call_patience + 2.5e-7 * elements) * (this_machine()->emulated ? 10 : 1);
}

void invocation_prepare(struct invocation *it, const struct function *function, const struct op *op,
                        const int64_t *sizes, char *const *args, const ptrdiff_t *steps) {
    memcpy(it->args, args, sizeof it->args);
    memcpy(it->steps, steps, sizeof it->steps);
    for (int i = 0; i < MAX_SIZES; i++)
        it->dims[i < op->size_count ? op->sizes[i].dim : i] =
            i < op->size_count ? sizes[i] : JUNK_DIM;
    it->function = function->address;
    it->loop = (kbench_kernel *)function->address;
    it->data = function->data;
    it->vector_bytes = function->vector_bytes;
    it->prototype = function->prototype;
    if (function->prototype)
        prototype_prepare(it, function->prototype, op, sizes);
}

/* Not stored, so that an invocation can be copied. */
static void *loop_data(const struct invocation *it) {
    return it->prototype ? (void *)it : it->data;
}

/* An inner loop gets its own copy of the args, as some advance them. */
__attribute__((no_sanitize("undefined"))) void invoke(const struct invocation *it, int64_t times) {
    if (!it->loop) {
        prototype_invoke(it, times);
        return;
    }
    void *data = loop_data(it);
    for (int64_t i = 0; i < times; i++) {
        char *args[MAX_OPERANDS];
        memcpy(args, it->args, sizeof args);
        it->loop(args, it->dims, it->steps, data);
    }
}

static uint64_t register_mark(size_t index) {
    return 0x9e3779b97f4a7c15 * (index + 1);
}

static const struct frame *poisoned_frame(void) {
    static struct frame frame;
    if (frame.vector_bytes)
        return &frame;
    for (size_t i = 0; i < STACK_WORDS; i++)
        frame.integers[i / 2] = frame.floats[i / 2] = frame.stack[i] = POISON;
    for (size_t i = 0; i < MOST_SAVED_REGISTERS; i++)
        frame.saved[i] = register_mark(i);
    frame.vector_bytes = (uint64_t)widest_vector_bytes();
    return &frame;
}

/* An inner loop's own copies of what it is pointed to. */
struct loop_arrays {
    char *args[MAX_OPERANDS];
    ptrdiff_t dims[MAX_SIZES], steps[MAX_OPERANDS];
};

/* Gives the number of words on the stack that are arguments, which a callee may change. */
static int fill_frame(struct frame *frame, const struct invocation *it,
                      struct loop_arrays *arrays) {
    *frame = *poisoned_frame();
    if (it->vector_bytes)
        frame->vector_bytes = (uint64_t)it->vector_bytes;
    frame->function = it->loop ? (void *)it->loop : it->function;
    if (it->loop) {
        memcpy(arrays->args, it->args, sizeof arrays->args);
        memcpy(arrays->dims, it->dims, sizeof arrays->dims);
        memcpy(arrays->steps, it->steps, sizeof arrays->steps);
        memcpy(frame->integers,
               (void *[]){arrays->args, arrays->dims, arrays->steps, loop_data(it)},
               4 * sizeof(void *));
        return 0;
    }
    for (int i = 0; i < it->integer_count; i++)
        *(i < integer_registers ? &frame->integers[i] : &frame->stack[i - integer_registers]) =
            it->registers.integers[i];
    memcpy(frame->floats, it->registers.floats, (size_t)it->float_count * sizeof(double));
    return MAX(it->integer_count - integer_registers, 0);
}

static const char *clobbered(const struct frame *frame, int stack_arguments) {
    for (size_t i = 0; saved_register_names[i]; i++)
        if (frame->saved[i] != register_mark(i))
            return saved_register_names[i];
    uint64_t changes = 0;
    for (int i = stack_arguments; i < STACK_WORDS; i++)
        changes |= frame->stack[i] ^ POISON;
    return changes ? "its caller's stack" : frame_clobbered(frame);
}

static unsigned call_in_frame(const struct invocation *it, struct finding *finding) {
    struct frame frame;
    struct loop_arrays arrays;
    int stack_arguments = fill_frame(&frame, it, &arrays);
    struct fp_state before = fp_state();
    if (before.flags)
        fp_reset(before.control);
    frame_call(&frame);
    struct fp_state after = fp_state();

    const char *name = clobbered(&frame, stack_arguments);
    if (name || after.control != before.control)
        fp_reset(before.control);
    if (!it->loop)
        prototype_store_result(it, frame.returned);
    if (after.control != before.control) {
        *finding =
            (struct finding){FAULT_CONTROL, .expected = before.control, .actual = after.control};
    } else if (name) {
        *finding = (struct finding){.fault = FAULT_REGISTER};
        snprintf(finding->name, sizeof finding->name, "%s", name);
    } else if (it->loop && (memcmp(arrays.dims, it->dims, sizeof arrays.dims) != 0 ||
                            memcmp(arrays.steps, it->steps, sizeof arrays.steps) != 0)) {
        *finding = (struct finding){.fault = FAULT_ARGUMENTS_WRITTEN};
    }
    return after.flags;
}

/* kbench's own loop would put right the registers that the function in it clobbers. */
unsigned invoke_checked(const struct invocation *it, struct finding *finding) {
    struct invocation first, rest;
    if (!it->prototype || !prototype_split_first(it, &first, &rest))
        return call_in_frame(it, finding);
    unsigned flags = call_in_frame(&first, finding);
    return finding->fault ? flags : flags | call_in_frame(&rest, finding);
}

bool invoke_leaves_vectors_dirty(const struct invocation *it) {
    struct frame frame;
    struct loop_arrays arrays;
    fill_frame(&frame, it, &arrays);
    return frame_call_leaves_vectors_dirty(&frame);
}
