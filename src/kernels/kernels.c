/* Joins each row of the op table to its driver. Compiled once for each ISA and dtype. */
#include "kernels/loops/feedback.h"
#include "kernels/loops/map_strided.h"
#include "kernels/names.h"
#include "kernels/simd.h"

#define OWN(op) KERNEL_NAME(VEC_ISA, op, VEC_DTYPE)
#define NARROWER(op) KERNEL_NAME(BELOW(VEC_ISA), op, VEC_DTYPE)
#define PARAMETERS char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *strategy
#define KERNEL_HEAD(name) void name(PARAMETERS)
#define PLAN(function, count, scalar_bits)                                                         \
    ((struct plan){.op = (function), .inputs = (count), .scalars = (scalar_bits)})

#define OP_INDEX(op, kind, dtypes, aliases) OP_##op,
enum { KBENCH_OPS(OP_INDEX) };
enum { INPUTS_UNARY = 1, INPUTS_BINARY, INPUTS_CLIP, INPUTS_NAN_TO_NUM };
enum { INPUTS_REDUCTION = 1, INPUTS_CONVERSION = 1 };
#define OP_INPUTS(op, kind, dtypes, aliases) INPUTS_OF_##op = INPUTS_##kind,
enum { KBENCH_OPS(OP_INPUTS) };

#ifdef HAS_ALTERNATE_SQRT
INLINE vec alternate_sqrt(const vec *in) {
    return op_sqrt_alternate(in[0]);
}
#define ALTERNATE(op) (OP_##op == OP_sqrt ? alternate_sqrt : NULL)
#else
#define ALTERNATE(op) NULL
#endif
#define STAYS_IN_16_BITS(op)                                                                       \
    (OP_##op == OP_negative || OP_##op == OP_abs || OP_##op == OP_maximum ||                       \
     OP_##op == OP_minimum || OP_##op == OP_fmax || OP_##op == OP_fmin ||                          \
     (VEC_MASKS &&                                                                                 \
      (OP_##op == OP_floor || OP_##op == OP_ceil || OP_##op == OP_rint || OP_##op == OP_trunc)))
#define IS_CHEAP(op)                                                                               \
    (!LANE_IS_HALF && OP_##op != OP_sqrt && OP_##op != OP_reciprocal && OP_##op != OP_divide)
#define OP_PLAN(name, count, scalar_bits)                                                          \
    ((struct plan){apply_##name, count, scalar_bits, .alternate = ALTERNATE(name),                 \
                   .narrows = LANE_IS_F16 && !STAYS_IN_16_BITS(name)})

#define IGNORES_SIGN(op)                                                                           \
    (OP_##op == OP_negative || OP_##op == OP_square || OP_##op == OP_add ||                        \
     OP_##op == OP_subtract || OP_##op == OP_multiply)
#define HAS_TWIN(op)                                                                               \
    (LANE_IS_FLOAT                                                                                 \
         ? LANE_IS_BF16 && (OP_##op == OP_negative || OP_##op == OP_abs)                           \
         : (OP_##op == OP_fmax || OP_##op == OP_fmin || (LANE_IS_UNSIGNED && IGNORES_SIGN(op))))

#define APPLY(name, ...)                                                                           \
    INLINE vec apply_##name(const vec *in) {                                                       \
        return op_##name(__VA_ARGS__);                                                             \
    }

#define LOOP(name, kind, plan)                                                                     \
    OUTLINE void name##_##kind(LOOP_PARAMETERS) {                                                  \
        if (HAS_##kind##_LOOP)                                                                     \
            loop_##kind(plan, args, steps, pickers, from, end, hints);                             \
    }
#define FUNCTIONS(name)                                                                            \
    ((struct map_functions){NARROWER(name), name##_common, name##_gathered, name##_scattered,      \
                            name##_any, name##_singly})
/* A function at which the variant above may enter too. */
#define ENTRY(name)                                                                                \
    __attribute__((visibility("hidden"), noinline)) kbench_kernel OWN(name), NARROWER(name);       \
    KERNEL_HEAD(OWN(name))
/* The other layouts get functions of their own, so that a dense call sets up no stack frame. */
#define STRIDED(name, op, plan)                                                                    \
    LOOP(name, common, plan)                                                                       \
    LOOP(name, gathered, plan)                                                                     \
    LOOP(name, scattered, plan)                                                                    \
    LOOP(name, any, plan)                                                                          \
    LOOP(name, singly, plan)                                                                       \
    OUTLINE void name##_other(PARAMETERS);                                                         \
    ENTRY(name) {                                                                                  \
        if (!HAS_TWIN(op) &&                                                                       \
            !try_common_or_narrower(plan, FUNCTIONS(name), args, dims, steps, strategy))           \
            CALL(name##_other);                                                                    \
    }                                                                                              \
    OUTLINE void name##_other(PARAMETERS) {                                                        \
        map_strided(plan, FUNCTIONS(name), args, dims, steps, strategy);                           \
    }                                                                                              \
    INLINE void name(PARAMETERS) {                                                                 \
        if (IS_CHEAP(op) && dims[0] > 0 && dims[0] < FEW_STRIDED_ELEMENTS)                         \
            name##_singly(args, steps, NULL, 0, dims[0], (struct memory_hints){0});                \
        else                                                                                       \
            CALL(OWN(name));                                                                       \
    }
#define TRY_BACKWARDS(op) try_backwards(OWN(op), INPUTS_OF_##op, args, dims, steps, strategy)
/* Defines a function that runs a call if it is dense, and returns whether it was. */
#define DENSE(name, op, plan)                                                                      \
    LOOP(name, routed, plan)                                                                       \
    INLINE bool name(PARAMETERS) {                                                                 \
        static const struct routed_kernel kernel = {OWN(op), INPUTS_OF_##op};                      \
        if (!LIKELY(is_dense(plan, steps)))                                                        \
            return false;                                                                          \
        if (wants_route(plan, args, dims[0], strategy))                                            \
            map_routed(args, dims[0], steps, strategy, name##_routed, &kernel);                    \
        else                                                                                       \
            map_dense(plan, args, dims[0], steps);                                                 \
        return true;                                                                               \
    }
#define CALL(function) function(args, dims, steps, strategy)

#define DEFINE_UNARY(op)                                                                           \
    APPLY(op, in[0])                                                                               \
    DENSE(dense_##op, op, OP_PLAN(op, 1, 0))                                                       \
    STRIDED(strided_##op, op, OP_PLAN(op, 1, 0))                                                   \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        TRY_TWIN(op)                                                                               \
        if (!CALL(dense_##op) && !TRY_BACKWARDS(op))                                               \
            CALL(strided_##op);                                                                    \
    }

/* One operand of a binary op is a scalar. The few CPUs that run sse4 do without a strided loop for
 * that, to save build time. */
#define WITH_SCALAR(name, op, plan)                                                                \
    DENSE(dense_##name, op, plan)                                                                  \
    LOOP(name, common, plan)                                                                       \
    OUTLINE void name(PARAMETERS) {                                                                \
        if (CALL(dense_##name))                                                                    \
            return;                                                                                \
        if (!ISA_IS(sse4) && suits_common(plan, dims[0], steps))                                   \
            run_loop(plan, name##_common, false, args, dims[0], steps, strategy, ROUTED_ELEMENTS); \
        else                                                                                       \
            CALL(strided_##op);                                                                    \
    }

#define FEEDBACK_PLAN(op)                                                                          \
    ((struct feedback_plan){apply_##op,                                                            \
                            OP_##op == OP_add                             ? '+'                    \
                            : OP_##op == OP_subtract                      ? '-'                    \
                            : OP_##op == OP_multiply                      ? '*'                    \
                            : OP_##op == OP_divide                        ? '/'                    \
                            : OP_##op == OP_maximum || OP_##op == OP_fmax ? '>'                    \
                            : OP_##op == OP_minimum || OP_##op == OP_fmin ? '<'                    \
                                                                          : 0,                     \
                            OP_##op == OP_maximum                         ? OWN(max)               \
                            : OP_##op == OP_minimum                       ? OWN(min)               \
                            : OP_##op == OP_add || OP_##op == OP_subtract ? OWN(sum)               \
                                                                          : NULL})

#define FEEDBACK(op)                                                                               \
    OUTLINE void any_order_##op(PARAMETERS) {                                                      \
        if (!LANE_IS_FLOAT || selects(FEEDBACK_PLAN(op)))                                          \
            reduce_in_any_order(FEEDBACK_PLAN(op), args, dims[0], steps, strategy);                \
    }                                                                                              \
    OUTLINE void feedback_##op(PARAMETERS) {                                                       \
        if (suits_any_order(FEEDBACK_PLAN(op), dims[0], steps))                                    \
            CALL(any_order_##op);                                                                  \
        else                                                                                       \
            feed_back_in_order(FEEDBACK_PLAN(op), args, dims[0], steps, strategy);                 \
    }

#define DEFINE_BINARY(op)                                                                          \
    APPLY(op, in[0], in[1])                                                                        \
    DENSE(dense_##op, op, OP_PLAN(op, 2, 0))                                                       \
    STRIDED(strided_##op, op, OP_PLAN(op, 2, 0))                                                   \
    WITH_SCALAR(op##_scalar_a, op, OP_PLAN(op, 2, 1))                                              \
    WITH_SCALAR(op##_scalar_b, op, OP_PLAN(op, 2, 2))                                              \
    FEEDBACK(op)                                                                                   \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        TRY_TWIN(op)                                                                               \
        if (UNLIKELY(feeds_back(args, steps)))                                                     \
            CALL(feedback_##op);                                                                   \
        else if (CALL(dense_##op) || TRY_BACKWARDS(op))                                            \
            return;                                                                                \
        else if (VEC_SHUFFLES && steps[1] == 0)                                                    \
            CALL(op##_scalar_b);                                                                   \
        else if (VEC_SHUFFLES && steps[0] == 0)                                                    \
            CALL(op##_scalar_a);                                                                   \
        else                                                                                       \
            CALL(strided_##op);                                                                    \
    }

#if LANE_IS_HALF
APPLY(clip_usual, in[0], in[1], in[2])
DENSE(dense_clip_usual, clip, PLAN(apply_clip_usual, 3, 6))
#define CLIP_BY_USUAL_BOUNDS                                                                       \
    (dims[0] > 0 && are_usual_bounds(UNALIGNED(ulane, args[1]), UNALIGNED(ulane, args[2])) &&      \
     CALL(dense_clip_usual))
#else
#define CLIP_BY_USUAL_BOUNDS false
#endif

#define DEFINE_CLIP(op)                                                                            \
    APPLY(op, in[0], in[1], in[2])                                                                 \
    APPLY(op##_scalars, in[0], in[1], in[2])                                                       \
    DENSE(dense_##op, op, PLAN(apply_##op, 3, 0))                                                  \
    DENSE(dense_##op##_scalars, op, PLAN(apply_##op##_scalars, 3, 6))                              \
    STRIDED(strided_##op, op, PLAN(apply_##op, 3, 0))                                              \
    STRIDED(strided_##op##_scalars, op, PLAN(apply_##op##_scalars, 3, 6))                          \
    OUTLINE void op##_by_arrays(PARAMETERS) {                                                      \
        if (!CALL(dense_##op) && !TRY_BACKWARDS(op))                                               \
            CALL(strided_##op);                                                                    \
    }                                                                                              \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        if (steps[1] != 0 || steps[2] != 0)                                                        \
            CALL(op##_by_arrays);                                                                  \
        else if (!CLIP_BY_USUAL_BOUNDS && !CALL(dense_##op##_scalars) && !TRY_BACKWARDS(op))       \
            CALL(strided_##op##_scalars);                                                          \
    }

INLINE bool has_default_fills(char **args) {
    const ulane largest = INFINITY_BITS - 1;
    return UNALIGNED(ulane, args[1]) == 0 && UNALIGNED(ulane, args[2]) == largest &&
           UNALIGNED(ulane, args[3]) == (SIGN_BIT | largest);
}

#define DEFINE_NAN_TO_NUM(op)                                                                      \
    APPLY(op, in[0], in[1], in[2], in[3])                                                          \
    APPLY(op##_default, in[0])                                                                     \
    DENSE(dense_##op, op, PLAN(apply_##op, 4, 14))                                                 \
    DENSE(dense_##op##_default, op, PLAN(apply_##op##_default, 4, 14))                             \
    STRIDED(strided_##op, op, PLAN(apply_##op, 4, 14))                                             \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        if (!(has_default_fills(args) ? CALL(dense_##op##_default) : CALL(dense_##op)) &&          \
            !TRY_BACKWARDS(op))                                                                    \
            CALL(strided_##op);                                                                    \
    }

/* An early NaN is the answer, and is found before anything is set up. */
INLINE bool stop_at_early_nan(char **args, ptrdiff_t n, ptrdiff_t step) {
#if LANE_IS_FLOAT
    enum { EARLY = 4, LEAST_ELEMENTS = 64 };
    UNROLLED
    for (ptrdiff_t i = 0; i < EARLY && n >= LEAST_ELEMENTS; i++) {
        ulane bits = UNALIGNED(ulane, args[0] + i * step);
        /* Shifting the sign out takes a register less than masking it, and so no stack frame. */
        if (UNLIKELY((ulane)(bits << 1) > (ulane)(INFINITY_BITS << 1))) {
            UNALIGNED(ulane, args[1]) = bits;
            return true;
        }
    }
#else
    (void)args, (void)n, (void)step;
#endif
    return false;
}

#define REDUCE(op, layout) reduce_##op(PLAN(identity, 1, 0), layout, args, dims[0], steps, strategy)
/* Integers give one result in any order, so backwards they are simply read forwards. */
#define DEFINE_BY_LAYOUT(op)                                                                       \
    OUTLINE void dense_##op(PARAMETERS) {                                                          \
        REDUCE(op, LAYOUT_DENSE);                                                                  \
    }                                                                                              \
    OUTLINE void backwards_##op(PARAMETERS) {                                                      \
        REDUCE(op, -1);                                                                            \
    }                                                                                              \
    ENTRY(strided_##op) {                                                                          \
        REDUCE(op, VEC_MASKS ? LAYOUT_PICKED : LAYOUT_ANY);                                        \
    }                                                                                              \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        if (stop_at_early_nan(args, dims[0], steps[0]))                                            \
            return;                                                                                \
        if (LIKELY(steps[0] == LANE_BYTES))                                                        \
            CALL(dense_##op);                                                                      \
        else if (!LANE_IS_FLOAT && steps[0] < 0 && dims[0] >= (VEC_MASKS ? 1 : 4) * LANES)         \
            call_backwards(args, dims, steps, OWN(op), 2, strategy);                               \
        else if (LANE_IS_FLOAT && VEC_SHUFFLES && steps[0] == -LANE_BYTES)                         \
            CALL(backwards_##op);                                                                  \
        else if (reduces_narrower(dims[0], steps[0]))                                              \
            CALL(NARROWER(strided_##op));                                                          \
        else                                                                                       \
            CALL(OWN(strided_##op));                                                               \
    }

#define DEFINE_REDUCTION(op) DEFINE_##op(op)
#define DEFINE_max DEFINE_BY_LAYOUT
#define DEFINE_min DEFINE_BY_LAYOUT
#if LANE_IS_FLOAT
/* A vector of f64 is one group, which is too little work to hide a picker's branches. */
INLINE bool sums_narrower(ptrdiff_t n, ptrdiff_t step) {
    return (VEC_MASKS && !MANY_LANES && step != -LANE_BYTES) || reduces_narrower(n, step);
}

#define DEFINE_sum(op)                                                                             \
    ENTRY(strided_##op) {                                                                          \
        store_any_sum(args[1], 0, args[0], steps[0], dims[0], strategy);                           \
    }                                                                                              \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        if (steps[0] != LANE_BYTES && sums_narrower(dims[0], steps[0]))                            \
            CALL(NARROWER(strided_##op));                                                          \
        else                                                                                       \
            store_sum_onto(args[1], 0, args[0], steps[0], dims[0], strategy);                      \
    }
#else
#define DEFINE_sum DEFINE_BY_LAYOUT
#endif

/* A kernel with the same bits as another jumps to that one. An op that is not listed
 * here simply gets code of its own. */
#if LANE_IS_FLOAT
#define TRY_TWIN(op)                                                                               \
    if (HAS_TWIN(op)) {                                                                            \
        KERNEL_NAME(VEC_ISA, op, f16)(args, dims, steps, strategy);                                \
        return;                                                                                    \
    }
#else
#define TRY_TWIN(op)                                                                               \
    if (OP_##op == OP_fmax || OP_##op == OP_fmin) {                                                \
        (OP_##op == OP_fmax ? OWN(maximum) : OWN(minimum))(args, dims, steps, strategy);           \
        return;                                                                                    \
    }                                                                                              \
    if (LANE_IS_UNSIGNED && IGNORES_SIGN(op)) {                                                    \
        KERNEL_NAME(VEC_ISA, op, VEC_JOIN(i, LANE_BITS))(args, dims, steps, strategy);             \
        return;                                                                                    \
    }
#endif

#if LANE_IS_FLOAT
#define IF_FLOATS(...) __VA_ARGS__
#define IF_INTEGERS(...)
#else
#define IF_FLOATS(...)
#define IF_INTEGERS(...) __VA_ARGS__
#endif
#define IF_INEXACT IF_FLOATS
#define IF_NUMBERS(...) __VA_ARGS__
/* conversions.c has these. */
#define IF_NOT_F16(...)
#define IF_NOT_BF16(...)
#define IF_NOT_F32(...)
#define IF_NOT_F64(...)
#define DEFINE_OP(op, kind, dtypes, aliases) IF_##dtypes(DEFINE_##kind(op))
KBENCH_OPS(DEFINE_OP)

#if LANE_IS_FLOAT && !LANE_IS_HALF
#if LANE_BITS == 32
#define COMPLEX_DTYPE c64
#else
#define COMPLEX_DTYPE c128
#endif

/* Contiguous complex numbers are twice as many reals. Otherwise the real and imaginary parts take
 * turns, in blocks small enough that memory is read once. */
KERNEL_HEAD(KERNEL_NAME(VEC_ISA, nan_to_num, COMPLEX_DTYPE)) {
    enum { BLOCK = 256 };
    if (steps[0] == 2 * LANE_BYTES && steps[4] == 2 * LANE_BYTES) {
        const ptrdiff_t reals = 2 * dims[0], real_steps[] = {LANE_BYTES, 0, 0, 0, LANE_BYTES};
        OWN(nan_to_num)(args, &reals, real_steps, strategy);
        return;
    }
    for (ptrdiff_t i = 0; i < dims[0]; i += BLOCK) {
        ptrdiff_t count = dims[0] - i < BLOCK ? dims[0] - i : BLOCK;
        for (ptrdiff_t offset = 0; offset <= LANE_BYTES; offset += LANE_BYTES) {
            char *parts[] = {args[0] + i * steps[0] + offset, args[1], args[2], args[3],
                             args[4] + i * steps[4] + offset};
            OWN(nan_to_num)(parts, &count, steps, strategy);
        }
    }
}
#endif
