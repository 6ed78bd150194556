#include "engine/invoke.h"

#include <stdio.h>
#include <sys/param.h>

#include "arch/fp_state.h"
#include "arch/machine.h"

/* In a dim that the op does not have, so that nothing right may come of reading it. */
enum { JUNK_DIM = -12345 };

double call_patience = 2;

double call_limit(double elements) {
    return (call_patience + 2.5e-7 * elements) * (this_machine()->emulated ? 10 : 1);
}

/* The bytes of a value that go in one register. */
static int register_share(const struct dtype *dtype) {
    return packs_complex_floats && dtype->size == 8 ? 8 : dtype->part->size;
}

/* An integer is extended to 32 bits, as every caller does. No ABI says what lies above that. */
static void pass(struct invocation *it, const struct dtype *dtype, const void *value) {
    for (int done = 0, share = register_share(dtype); done < dtype->size; done += share) {
        uint64_t bits = load_bits((const char *)value + done, share);
        if (is_float(dtype->part)) {
            bits |= share < 8 ? POISON << 8 * share : 0;
            memcpy(&it->floats[it->float_count++], &bits, sizeof bits);
            continue;
        }
        bits = dtype->kind == 'i' ? (uint64_t)bits_to_signed(dtype, bits) : bits;
        it->integers[it->integer_count++] = share < 8 ? POISON << 32 | (uint32_t)bits : bits;
    }
}

static void prepare_prototype(struct invocation *it, const struct prototype *prototype,
                              const struct op *op, const int64_t *sizes) {
    memset(it->integers, 0, sizeof it->integers);
    memset(it->floats, 0, sizeof it->floats);
    it->integer_count = it->float_count = 0;
    for (int i = 0; i < prototype->count; i++) {
        const struct argument *argument = &prototype->arguments[i];
        int index = argument->index;
        int64_t items = argument->passes == PASS_STEP ? it->steps[index] / item_size(op, index) : 0;
        if (argument->passes == PASS_ADDRESS)
            pass(it, DTYPE(u64), &it->args[index]);
        else
            pass(it, argument->dtype,
                 argument->passes == PASS_VALUE  ? (const void *)it->args[index]
                 : argument->passes == PASS_SIZE ? (const void *)&sizes[index]
                 : argument->passes == PASS_STEP ? (const void *)&items
                                                 : &argument->bits);
    }
    it->result = prototype->returns < 0 ? NULL : it->args[prototype->returns];
    it->result_dtype = prototype->returns < 0 ? NULL : op->operands[prototype->returns].dtype;
}

void invocation_prepare(struct invocation *it, const struct function *function, const struct op *op,
                        const int64_t *sizes, char *const *args, const ptrdiff_t *steps) {
    memcpy(it->args, args, sizeof it->args);
    memcpy(it->steps, steps, sizeof it->steps);
    for (int i = 0; i < MAX_SIZES; i++)
        it->dims[i < op->size_count ? op->sizes[i].dim : i] =
            i < op->size_count ? sizes[i] : JUNK_DIM;
    it->function = function->address;
    it->loop = function->prototype ? NULL : function->driver ?: (kbench_kernel *)function->address;
    it->data = function->driver ? function->address : function->data;
    if (function->prototype)
        prepare_prototype(it, function->prototype, op, sizes);
}

static void store_result(const struct invocation *it, const uint64_t registers[2]) {
    int share = register_share(it->result_dtype);
    store_bits(it->result, share, registers[0]);
    if (share < it->result_dtype->size)
        store_bits(it->result + share, share, registers[1]);
}

/* Integers and floats fill their registers independently, and a callee ignores those that it does
 * not take. So a few C types can stand for every prototype. */
#define SIX(a, i) a[i], a[(i) + 1], a[(i) + 2], a[(i) + 3], a[(i) + 4], a[(i) + 5]
#define FLOATS SIX(it->floats, 0), it->floats[6], it->floats[7]
#define FEW_INTEGERS SIX(it->integers, 0)
#define ALL_INTEGERS                                                                               \
    FEW_INTEGERS, SIX(it->integers, 6), it->integers[12], it->integers[13], it->integers[14],      \
        it->integers[15]
#define REPEAT_CALL(type, ...)                                                                     \
    for (int64_t i = 0; i < times; i++) {                                                          \
        type returned = ((type(*)(uint64_t, ...))it->function)(__VA_ARGS__);                       \
        memcpy(registers, &returned, sizeof returned);                                             \
    }

static void invoke_prototype(const struct invocation *it, int64_t times) {
    struct two_floats {
        double first, second;
    };
    uint64_t registers[2] = {0};
    bool few = it->integer_count <= 6;
    if (it->result && is_float(it->result_dtype->part)) {
        if (few)
            REPEAT_CALL(struct two_floats, FEW_INTEGERS, FLOATS)
        else
            REPEAT_CALL(struct two_floats, ALL_INTEGERS, FLOATS)
    } else if (few) {
        REPEAT_CALL(uint64_t, FEW_INTEGERS, FLOATS)
    } else {
        REPEAT_CALL(uint64_t, ALL_INTEGERS, FLOATS)
    }
    if (it->result)
        store_result(it, registers);
}

/* An inner loop gets its own copy of the args, as some advance them. */
__attribute__((no_sanitize("undefined"))) void invoke(const struct invocation *it, int64_t times) {
    if (!it->loop) {
        invoke_prototype(it, times);
        return;
    }
    for (int64_t i = 0; i < times; i++) {
        char *args[MAX_OPERANDS];
        memcpy(args, it->args, sizeof args);
        it->loop(args, it->dims, it->steps, it->data);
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
    frame->function = it->loop ? (void *)it->loop : it->function;
    if (it->loop) {
        memcpy(arrays->args, it->args, sizeof arrays->args);
        memcpy(arrays->dims, it->dims, sizeof arrays->dims);
        memcpy(arrays->steps, it->steps, sizeof arrays->steps);
        memcpy(frame->integers, (void *[]){arrays->args, arrays->dims, arrays->steps, it->data},
               4 * sizeof(void *));
        return 0;
    }
    for (int i = 0; i < it->integer_count; i++)
        *(i < integer_registers ? &frame->integers[i] : &frame->stack[i - integer_registers]) =
            it->integers[i];
    memcpy(frame->floats, it->floats, (size_t)it->float_count * sizeof *it->floats);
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

unsigned invoke_checked(const struct invocation *it, struct finding *finding) {
    struct frame frame;
    struct loop_arrays arrays;
    int stack_arguments = fill_frame(&frame, it, &arrays);
    uint64_t control = fp_control();
    if (fp_flags())
        fp_reset(control);
    frame_call(&frame);
    unsigned flags = fp_flags();
    uint64_t control_after = fp_control();

    const char *name = clobbered(&frame, stack_arguments);
    if (name || control_after != control)
        fp_reset(control);
    if (!it->loop && it->result)
        store_result(it, frame.returned + (is_float(it->result_dtype->part) ? 2 : 0));
    if (control_after != control) {
        *finding = (struct finding){FAULT_CONTROL, .expected = control, .actual = control_after};
    } else if (name) {
        *finding = (struct finding){.fault = FAULT_REGISTER};
        snprintf(finding->name, sizeof finding->name, "%s", name);
    } else if (it->loop && (memcmp(arrays.dims, it->dims, sizeof arrays.dims) != 0 ||
                            memcmp(arrays.steps, it->steps, sizeof arrays.steps) != 0)) {
        *finding = (struct finding){.fault = FAULT_ARGUMENTS_WRITTEN};
    }
    return flags;
}

bool invoke_leaves_vectors_dirty(const struct invocation *it) {
    struct frame frame;
    struct loop_arrays arrays;
    fill_frame(&frame, it, &arrays);
    return frame_call_leaves_vectors_dirty(&frame);
}
