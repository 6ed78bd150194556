#include "engine/alone.h"

#include <sys/param.h>

#include "call/admission.h"
#include "core/memory.h"

enum { MOST_ELEMENTS = 1 << 20 }; /* in all the short calls together */

static bool is_due(const struct stage *stage, const struct kernel *kernel) {
    const struct call *call = &stage->call;
    return call->op->math && call_is_elementwise(call) && !stage->paged[call->op->output] &&
           !(kernel->contract.words & WORD_LANE_DEPENDENT) &&
           (call->given ||
            (call->values == VALUES_OF_PATTERN && call->pattern == PATTERN_NEIGHBOURS));
}

/* Whether the two results count as one under the contract. */
static bool agree(const struct op *op, unsigned words, const uint64_t *inputs, uint64_t a,
                  uint64_t b) {
    const struct dtype *part = op->dtype;
    bool any_subnormal = bits_are_subnormal(part, a) || bits_are_subnormal(part, b);
    bool any_nan = false;
    EACH_INPUT (i, op) {
        any_subnormal |= bits_are_subnormal(part, inputs[i]);
        any_nan |= bits_are_nan(part, inputs[i]);
    }
    return a == b || (bits_are_nan(part, a) && bits_are_nan(part, b)) || any_nan ||
           (words & WORD_ZERO_SIGN && !((a | b) & ~sign_bit(part))) ||
           (words & WORD_FLUSH && any_subnormal);
}

/* The shortest call that the contract admits is filled with the one element. */
void compare_with_each_alone(struct stage *stage, const struct kernel *kernel,
                             struct finding *finding) {
    if (!is_due(stage, kernel))
        return;
    const struct op *op = stage->call.op;
    int size = op->dtype->size;
    int64_t sizes[MAX_SIZES] = {contract_fit_size(&kernel->contract, op, SIZE_LENGTH, 1)};
    size_t bytes =
        roundup((size_t)(sizes[0] * size + kernel->contract.over_read), BUFFER_ALIGNMENT);
    AUTO_FREE char *memory = allocate((size_t)op->count + 1, bytes);
    char *args[MAX_OPERANDS] = {0};
    ptrdiff_t steps[MAX_OPERANDS] = {0};
    char *start = memory + -(uintptr_t)memory % BUFFER_ALIGNMENT;
    EACH_OPERAND (i, op) {
        args[i] = start + (size_t)i * bytes;
        steps[i] = stage->call.steps[i] ? size : 0;
    }
    for (int64_t index = 0; index < MIN(stage->call.n, MOST_ELEMENTS / sizes[0]); index++) {
        uint64_t inputs[MAX_OPERANDS] = {0};
        EACH_INPUT (i, op) {
            inputs[i] = view_bits(stage->solution.inputs[i], index);
            for (int64_t copy = 0; copy < sizes[0]; copy++)
                store_bits(start + (size_t)i * bytes + copy * size, size, inputs[i]);
        }
        struct invocation invocation;
        invocation_prepare(&invocation, &kernel->function, op, sizes, args, steps);
        stage->running = RUNNING_KERNEL;
        invoke(&invocation, 1);
        stage->running = RUNNING_KBENCH;
        uint64_t alone = load_bits(start + (size_t)op->output * bytes, size);
        uint64_t actual = view_bits(stage->placed[op->output], index);
        if (agree(op, kernel->contract.words, inputs, alone, actual) || finding->wrong++)
            continue;
        *finding = (struct finding){FAULT_VALUE,
                                    .operand = op->output,
                                    .index = index,
                                    .wrong = 1,
                                    .expected = alone,
                                    .actual = actual,
                                    .excuse = WORD_LANE_DEPENDENT,
                                    .worst = finding->worst};
        memcpy(finding->inputs, inputs, sizeof inputs);
    }
}
