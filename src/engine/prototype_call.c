#include "engine/prototype_call.h"

#include <sys/param.h>

#include "arch/value_loop.h"

/* The bytes of a value that go in one register. */
static int register_share(const struct dtype *dtype) {
    return packs_complex_floats && dtype->size == 8 ? 8 : dtype->part->size;
}

/* `at` is the item, or else the address to pass. */
static inline void load_register(struct registers *registers, const struct passage *it,
                                 const char *at) {
    uint64_t bits = it->bytes
                        ? (((load_bits(at, it->bytes) ^ it->sign) - it->sign) & it->kept) | it->junk
                        : (uintptr_t)at;
    memcpy((char *)registers + it->place, &bits, sizeof bits);
}

/* An integer is extended to 32 bits, as every caller does. No ABI says what lies above that. */
static struct passage next_register(struct invocation *it, const struct dtype *dtype) {
    int bytes = dtype ? register_share(dtype) : 0;
    if (dtype && is_float(dtype->part))
        return (struct passage){offsetof(struct registers, floats) + 8 * (size_t)it->float_count++,
                                bytes, .kept = UINT64_MAX, bytes < 8 ? POISON << 8 * bytes : 0};
    return (struct passage){offsetof(struct registers, integers) + 8 * (size_t)it->integer_count++,
                            bytes, dtype && dtype->kind == 'i' ? sign_bit(dtype) : 0,
                            bytes < 8 ? UINT32_MAX : UINT64_MAX,
                            .junk = bytes < 8 ? POISON << 32 : 0};
}

/* A NULL dtype passes the address itself. What moves from item to item is loaded later. */
static void pass(struct invocation *it, const struct dtype *dtype, const void *value, int moving) {
    for (int done = 0; done < (dtype ? dtype->size : 1);) {
        struct passage passage = next_register(it, dtype);
        passage.operand = moving;
        passage.offset = done;
        if (moving == NONE)
            load_register(&it->registers, &passage, (const char *)value + done);
        else
            it->passages[it->passage_count++] = passage;
        done += MAX(passage.bytes, 1);
    }
}

static inline void store_result(const struct dtype *dtype, char *to, const uint64_t registers[2]) {
    int share = register_share(dtype);
    store_bits(to, share, registers[0]);
    if (share < dtype->size)
        store_bits(to + share, share, registers[1]);
}

void prototype_store_result(const struct invocation *it, const uint64_t returned[4]) {
    if (it->result_dtype)
        store_result(it->result_dtype, it->args[it->prototype->returns],
                     returned + (is_float(it->result_dtype->part) ? 2 : 0));
}

struct two_floats {
    double first, second;
};

/* Integers and floats fill their registers independently, and a callee ignores those that it does
 * not take. So four C types can stand for every prototype. */
#define SIX(a, i) a[i], a[(i) + 1], a[(i) + 2], a[(i) + 3], a[(i) + 4], a[(i) + 5]
#define FLOATS(it) SIX((it)->floats, 0), (it)->floats[6], (it)->floats[7]
#define FEW_INTEGERS(it) SIX((it)->integers, 0)
#define ALL_INTEGERS(it)                                                                           \
    FEW_INTEGERS(it), SIX((it)->integers, 6), (it)->integers[12], (it)->integers[13],              \
        (it)->integers[14], (it)->integers[15]
#define CALL(type, ...)                                                                            \
    do {                                                                                           \
        type value = ((type(*)(uint64_t, ...))function)(__VA_ARGS__);                              \
        memcpy(returned, &value, sizeof value);                                                    \
    } while (0)

__attribute__((always_inline)) static inline void call(void *function,
                                                       const struct registers *registers, bool few,
                                                       bool gives_float, uint64_t returned[2]) {
    if (gives_float && few)
        CALL(struct two_floats, FEW_INTEGERS(registers), FLOATS(registers));
    else if (gives_float)
        CALL(struct two_floats, ALL_INTEGERS(registers), FLOATS(registers));
    else if (few)
        CALL(uint64_t, FEW_INTEGERS(registers), FLOATS(registers));
    else
        CALL(uint64_t, ALL_INTEGERS(registers), FLOATS(registers));
}

static bool gives_float(const struct invocation *it) {
    return it->result_dtype && is_float(it->result_dtype->part);
}

void prototype_invoke(const struct invocation *it, int64_t times) {
    uint64_t returned[2] = {0};
    bool few = it->integer_count <= 6, in_floats = gives_float(it);
    for (int64_t i = 0; i < times; i++)
        call(it->function, &it->registers, few, in_floats, returned);
    if (it->result_dtype)
        store_result(it->result_dtype, it->args[it->prototype->returns], returned);
}

static inline void load_item(const struct invocation *it, struct registers *registers,
                             ptrdiff_t item) {
    for (const struct passage *p = it->passages; p < it->passages + it->passage_count; p++)
        load_register(registers, p,
                      it->args[p->operand] + item * it->steps[p->operand] + p->offset);
}

/* Both loops take the invocation as their data. */
static void loop_over_items(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                            void *data) {
    const struct invocation *it = data;
    struct registers registers = it->registers;
    bool few = it->integer_count <= 6, in_floats = gives_float(it);
    int result = it->prototype->returns;
    for (ptrdiff_t item = 0; item < dims[0]; item++) {
        uint64_t returned[2] = {0};
        load_item(it, &registers, item);
        call(it->function, &registers, few, in_floats, returned);
        if (result != NONE)
            store_result(it->result_dtype, args[result] + item * steps[result], returned);
    }
}

/* The bytes of the registers that the values go in, if each is a float or a vector; else 0. */
static int value_bytes(const struct prototype *prototype, const struct dtype *result) {
    if (prototype->lanes > 1)
        return MAX(prototype->vector_bytes, 16);
    bool alike = result && is_float(result) && result->size >= 4 && prototype->count > 0 &&
                 prototype->count <= MOST_VECTOR_ARGUMENTS;
    for (int i = 0; i < prototype->count && alike; i++)
        alike =
            prototype->arguments[i].passes == PASS_VALUE && prototype->arguments[i].dtype == result;
    return alike ? result->size : 0;
}

/* Spare lanes repeat the last item, so that they hold nothing which the contract rules out. */
static void call_on_copies(const struct invocation *it, int bytes, ptrdiff_t first,
                           ptrdiff_t count) {
    const struct prototype *prototype = it->prototype;
    _Alignas(WIDEST_VECTOR_BYTES) char values[MOST_VECTOR_ARGUMENTS + 1][WIDEST_VECTOR_BYTES] = {
        {0}};
    char *output = values[MOST_VECTOR_ARGUMENTS];
    for (int i = 0; i < prototype->count; i++) {
        int operand = prototype->arguments[i].index, size = prototype->arguments[i].dtype->size;
        for (ptrdiff_t lane = 0; lane < bytes / size; lane++)
            copy_item(values[i] + lane * size,
                      it->args[operand] + (first + MIN(lane, count - 1)) * it->steps[operand],
                      size);
    }
    value_loop_for(bytes)(it->function, (char *[]){values[0], values[1], values[2]}, output, 1);
    memcpy(it->args[prototype->returns] + first * it->result_dtype->size, output,
           (size_t)(count * it->result_dtype->size));
}

static void loop_over_values(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                             void *data) {
    const struct invocation *it = data;
    const struct prototype *prototype = it->prototype;
    int bytes = value_bytes(prototype, it->result_dtype), lanes = prototype->lanes;
    char *output = args[prototype->returns], *inputs[MOST_VECTOR_ARGUMENTS];
    bool packed = steps[prototype->returns] * lanes == bytes && prototype->count > 0;
    for (int i = 0; i < MOST_VECTOR_ARGUMENTS && packed; i++) {
        int operand = prototype->arguments[i < prototype->count ? i : 0].index;
        inputs[i] = args[operand];
        packed = steps[operand] * lanes == bytes;
    }
    ptrdiff_t done = packed ? dims[0] / lanes * lanes : 0;
    if (done)
        value_loop_for(bytes)(it->function, inputs, output, done / lanes);
    for (; done < dims[0]; done += lanes)
        call_on_copies(it, bytes, done, MIN(lanes, dims[0] - done));
}

/* From one call to the next, for a function that takes one item or block of each operand. */
static void find_item_steps(struct invocation *it, const struct op *op) {
    EACH_OPERAND (i, op)
        if (op->operands[i].rank > 1)
            it->steps[i] = item_size(op, i) *
                           (ptrdiff_t)operand_elements(&op->operands[i], (int64_t[MAX_SIZES]){1});
}

void prototype_prepare(struct invocation *it, const struct prototype *prototype,
                       const struct op *op, const int64_t *sizes) {
    it->registers = (struct registers){0};
    it->operand_count = op->count;
    it->integer_count = it->float_count = it->passage_count = 0;
    it->result_dtype = prototype->returns == NONE ? NULL : op->operands[prototype->returns].dtype;
    it->loop = !prototype->lanes                          ? NULL
               : value_bytes(prototype, it->result_dtype) ? loop_over_values
                                                          : loop_over_items;
    if (prototype->lanes)
        find_item_steps(it, op);
    for (int i = 0; i < prototype->count && prototype->lanes <= 1; i++) {
        const struct argument *argument = &prototype->arguments[i];
        int index = argument->index;
        if (argument->passes == PASS_ADDRESS || argument->passes == PASS_VALUE) {
            pass(it, argument->passes == PASS_VALUE ? argument->dtype : NULL, it->args[index],
                 prototype->lanes ? index : NONE);
            continue;
        }
        int64_t number = argument->passes == PASS_BITS ? (int64_t)argument->bits
                         : argument->passes == PASS_STEP
                             ? it->steps[index] / item_size(op, index)
                             : sizes[index] * (index == SIZE_LENGTH ? prototype->length_unit : 1);
        pass(it, argument->dtype, &number, NONE);
    }
}

bool prototype_split_first(const struct invocation *it, struct invocation *first,
                           struct invocation *rest) {
    if (!it->prototype || it->prototype->lanes != 1 || it->dims[0] == 0)
        return false;
    *first = *rest = *it;
    first->loop = NULL;
    load_item(it, &first->registers, 0);
    rest->dims[0]--;
    for (int i = 0; i < it->operand_count; i++)
        rest->args[i] += it->steps[i];
    return true;
}
