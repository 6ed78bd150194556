/* Wraps each rule in the plainest loop of its kind, once for each dtype. */
#include "reference/reference.h"

#include "reference/reductions.h"

/* Held by value, since a store to the output could otherwise alias the args. */
struct strided {
    char *at;
    ptrdiff_t step;
};

RULE bits get(type t, struct strided operand, ptrdiff_t i) {
    return load_bits(operand.at + i * operand.step, t->size);
}

RULE void put(type t, struct strided operand, ptrdiff_t i, bits value) {
    store_bits(operand.at + i * operand.step, t->size, value);
}

RULE void loop_UNARY(type t, char **args, ptrdiff_t n, const ptrdiff_t *steps,
                     bits (*rule)(type, bits)) {
    struct strided x = {args[0], steps[0]}, out = {args[1], steps[1]};
    for (ptrdiff_t i = 0; i < n; i++)
        put(t, out, i, rule(t, get(t, x, i)));
}

RULE void loop_BINARY(type t, char **args, ptrdiff_t n, const ptrdiff_t *steps,
                      bits (*rule)(type, bits, bits)) {
    struct strided a = {args[0], steps[0]}, b = {args[1], steps[1]}, out = {args[2], steps[2]};
    /* Taking elements in turn is right for NumPy's overlaps too, but for two kinds of reduce. */
    bool reduces = n > 0 && out.at == a.at && out.step == 0 && a.step == 0;
    struct run all = {b.at, b.step, n};
    char sign = rule == rule_subtract   ? '-'
                : rule == rule_multiply ? '*'
                : rule == rule_divide   ? '/'
                                        : 0;
    if (reduces && is_float(t) && rule == rule_add)
        put(t, out, 0, float_sum(t, get(t, a, 0), all));
    else if (reduces && is_half(t) && sign)
        put(t, out, 0, reduce_halves(t, get(t, a, 0), sign, all));
    else
        for (ptrdiff_t i = 0; i < n; i++)
            put(t, out, i, rule(t, get(t, a, i), get(t, b, i)));
}

RULE void loop_CLIP(type t, char **args, ptrdiff_t n, const ptrdiff_t *steps,
                    bits (*rule)(type, bits, bits, bits, bool)) {
    struct strided x = {args[0], steps[0]}, out = {args[3], steps[3]};
    struct strided lo = {args[1], steps[1]}, hi = {args[2], steps[2]};
    bool scalar_bounds = lo.step == 0 && hi.step == 0;
    for (ptrdiff_t i = 0; i < n; i++)
        put(t, out, i, rule(t, get(t, x, i), get(t, lo, i), get(t, hi, i), scalar_bounds));
}

RULE void loop_NAN_TO_NUM(type t, char **args, ptrdiff_t n, const ptrdiff_t *steps,
                          bits (*rule)(type, bits, bits, bits, bits)) {
    type part = t->part;
    bits nan = load_bits(args[1], part->size);
    bits posinf = load_bits(args[2], part->size);
    bits neginf = load_bits(args[3], part->size);
    for (int offset = 0; offset < t->size; offset += part->size) {
        struct strided x = {args[0] + offset, steps[0]}, out = {args[4] + offset, steps[4]};
        for (ptrdiff_t i = 0; i < n; i++)
            put(part, out, i, rule(part, get(part, x, i), nan, posinf, neginf));
    }
}

RULE void loop_CONVERSION(type t, char **args, ptrdiff_t n, const ptrdiff_t *steps, type to) {
    struct strided x = {args[0], steps[0]}, out = {args[1], steps[1]};
    for (ptrdiff_t i = 0; i < n; i++)
        put(to, out, i, converted(t, get(t, x, i), to));
}

RULE void loop_REDUCTION(type t, char **args, ptrdiff_t n, const ptrdiff_t *steps,
                         void (*rule)(type, struct run, char *)) {
    rule(t, (struct run){args[0], steps[0], n}, args[1]);
}

#define DEFINE_KERNEL(op, kind, dtype)                                                             \
    static void op##_##dtype(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,           \
                             void *data) {                                                         \
        (void)data;                                                                                \
        loop_##kind(TYPE(dtype), args, dims[0], steps, rule_##op);                                 \
    }
#define DEFINE_OP(op, kind, set, aliases) KBENCH_##set(DEFINE_KERNEL, op, kind)
KBENCH_OPS(DEFINE_OP)

RULE void repeat_chunks(char **args, const ptrdiff_t *dims, ptrdiff_t count_step, ptrdiff_t chunk) {
    const char *source = args[0], *counts = args[1];
    char *out = args[2];
    ptrdiff_t outer = dims[0], n = dims[1];
    for (ptrdiff_t row = 0; row < outer; row++)
        for (ptrdiff_t i = 0; i < n; i++, source += chunk)
            for (bits left = load_bits(counts + i * count_step, 8); left > 0; left--, out += chunk)
                memcpy(out, source, (size_t)chunk);
}

/* The usual sizes are constants, as in any scalar library: a call to memcpy for each element
 * would flatter every speed-up. */
static void repeat(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    (void)data;
    ptrdiff_t chunk = dims[2];
    if (chunk == 0 || dims[3] == 0) /* there may be any number of empty rows */
        return;
    if (chunk == 1)
        repeat_chunks(args, dims, steps[1], 1);
    else if (chunk == 2)
        repeat_chunks(args, dims, steps[1], 2);
    else if (chunk == 4)
        repeat_chunks(args, dims, steps[1], 4);
    else if (chunk == 8)
        repeat_chunks(args, dims, steps[1], 8);
    else if (chunk == 16)
        repeat_chunks(args, dims, steps[1], 16);
    else
        repeat_chunks(args, dims, steps[1], chunk);
}

kbench_kernel *reference_kernel(const struct formula *op, const struct dtype *dtype) {
#define KERNEL_ENTRY(op, kind, dtype) [FORMULA_##op][DTYPE_##dtype] = op##_##dtype,
#define OP_ENTRIES(op, kind, set, aliases) KBENCH_##set(KERNEL_ENTRY, op, kind)
    static kbench_kernel *const kernels[FORMULA_COUNT][DTYPE_COUNT] = {KBENCH_OPS(OP_ENTRIES)};
    return op->kind == KIND_REPEAT ? repeat : kernels[op - formulas][dtype->id];
}
