/* Interprets an expression a block at a time, so that memory does not grow with the array. */
#include "codegen/interpret.h"
#include "core/half.h"
#include "core/memory.h"

enum { BLOCK = 1024 };

/* Elements [first, first + n) as a single vector, with the output wherever `out` says. */
static void run_block(const struct program *program, char **args, const ptrdiff_t *steps,
                      ptrdiff_t first, ptrdiff_t n, void *out) {
    char *moved[MAX_OPERANDS];
    for (int k = 0; k < program->op->inputs; k++)
        moved[k] = args[k] + first * steps[k];
    moved[program->op->inputs] = out;
    ir_interpret(program, moved, &(ptrdiff_t){1}, steps, n);
}

/* Splits where NumPy's pairwise sum does. Any split would suit the other reductions. */
static uint64_t reduce_range(const struct program *program, const struct formula *reduction,
                             char **args, const ptrdiff_t *steps, ptrdiff_t first, ptrdiff_t n) {
    uint64_t left = 0;
    if (n <= BLOCK) {
        run_block(program, args, steps, first, n, &left);
        return left;
    }
    ptrdiff_t half = n / 2 - n / 2 % 8;
    left = reduce_range(program, reduction, args, steps, first, half);
    uint64_t right = reduce_range(program, reduction, args, steps, first + half, n - half);
    return ir_join(reduction, program->dtype, left, right);
}

/* The NaN that a sum gives. A block may have made one of its own before the first NaN element, so
 * the same program runs again under max, which finds that element. */
static uint64_t nan_of_sum(const struct program *program, char **args, const ptrdiff_t *steps,
                           ptrdiff_t n) {
    const struct dtype *dtype = program->dtype;
    AUTO_FREE struct instruction *items = allocate(program->count, sizeof *items);
    for (int i = 0; i < program->count; i++) {
        items[i] = program->items[i];
        items[i].op = items[i].op == FORMULA(sum) ? FORMULA(max) : items[i].op;
    }
    struct program search = *program;
    search.items = items;
    uint64_t first = reduce_range(&search, FORMULA(max), args, steps, 0, n);
    return (bits_are_nan(dtype, first) ? first : sign_bit(dtype) | infinity_bits(dtype)) |
           quiet_bit(dtype);
}

void interpret_expression(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    const struct program *program = data;
    const struct formula *op = program->op;
    char *out = args[op->inputs];
    ptrdiff_t n = dims[0];
    if (!op->reduction) {
        for (ptrdiff_t first = 0; first < n; first += BLOCK)
            run_block(program, args, steps, first, n - first < BLOCK ? n - first : BLOCK,
                      out + first * steps[op->inputs]);
        return;
    }
    if (n == 0 && formula_needs_elements(op))
        return;
    const struct dtype *partial = ir_partial_dtype(op->reduction, program->dtype);
    const struct dtype *dtype = formula_operand_dtype(op, program->dtype, op->inputs);
    uint64_t bits = n ? reduce_range(program, op->reduction, args, steps, 0, n) : 0;
    if (op->reduction == FORMULA(sum) && bits_are_nan(partial, bits))
        bits = nan_of_sum(program, args, steps, n);
    else if (partial != dtype)
        bits = half_from_double(element_to_double(partial, bits));
    store_bits(out, dtype->size, bits);
}
