#include "ops/math_ops.h"

#include "core/memory.h"
#include "ops/registry.h"
#include "reference/math_functions.h"

static void register_math_op(const struct math_function *function, const struct dtype *format) {
    struct math_op *math = allocate(1, sizeof *math);
    *math = (struct math_op){function, format};
    struct op op = {.name = function->name,
                    .dtype = format,
                    .count = function->inputs + 1,
                    .sizes = {{.name = "n"}},
                    .size_count = 1,
                    .reference = {.address = math_reference, .data = math},
                    .judge = JUDGE_ROUNDED,
                    .elementwise = true,
                    .may_raise_flags = function->has_steps,
                    .math = math};
    EACH_OPERAND (i, &op) {
        bool is_input = i < function->inputs;
        op.operands[i] = (struct operand){is_input ? function->input_names[i] : "out",
                                          is_input ? ROLE_INPUT : ROLE_OUTPUT,
                                          format,
                                          1,
                                          {{SIZE_LENGTH, 1, .over = 1}},
                                          .strided = true};
    }
    op_register(&op);
}

void register_math_ops(void) {
    for (const struct math_function *function = math_functions; function->name; function++)
        for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++)
            if (is_float(dtype))
                register_math_op(function, dtype);
}
