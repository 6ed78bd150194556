/* Joins each row of the op table to its driver. Compiled once for each ISA and dtype. */
#include "kernels/loops/feedback.h"
#include "kernels/loops/map_strided.h"
#include "kernels/names.h"
#include "kernels/simd.h"

#define OWN(op) KERNEL_NAME(VEC_ISA, op, VEC_DTYPE)
#define PARAMETERS char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *strategy
#define KERNEL_HEAD(name) void name(PARAMETERS)
#define PLAN(function, count, scalar_bits)                                                         \
    ((struct plan){.op = (function), .inputs = (count), .scalars = (scalar_bits)})

#define OP_INDEX(op, kind, dtypes, aliases) OP_##op,
enum { KBENCH_OPS(OP_INDEX) };

#ifdef HAS_ALTERNATE_SQRT
INLINE vec alternate_sqrt(const vec *in) {
    return op_sqrt_alternate(in[0]);
}
#define ALTERNATE(op) (OP_##op == OP_sqrt ? alternate_sqrt : NULL)
#else
#define ALTERNATE(op) NULL
#endif
#define KEEPS_BITS(op)                                                                             \
    (OP_##op == OP_negative || OP_##op == OP_abs || OP_##op == OP_maximum ||                       \
     OP_##op == OP_minimum || OP_##op == OP_fmax || OP_##op == OP_fmin)
#define OP_PLAN(name, count, scalar_bits)                                                          \
    ((struct plan){apply_##name, count, scalar_bits, .alternate = ALTERNATE(name),                 \
                   .narrows = LANE_IS_HALF && !KEEPS_BITS(name)})

#define APPLY(name, ...)                                                                           \
    INLINE vec apply_##name(const vec *in) {                                                       \
        return op_##name(__VA_ARGS__);                                                             \
    }

#define LOOP(name, kind, plan)                                                                     \
    OUTLINE void name##_##kind(LOOP_PARAMETERS) {                                                  \
        if (HAS_##kind##_LOOP)                                                                     \
            loop_##kind(plan, args, steps, pickers, from, end, hints);                             \
    }
#define FUNCTIONS(name, op)                                                                        \
    ((struct map_functions){OWN(op), name##_common, name##_gathered, name##_scattered, name##_any, \
                            name##_long})
/* The other layouts get functions of their own, so that a dense call sets up no stack frame. */
#define STRIDED(name, op, plan)                                                                    \
    LOOP(name, common, plan)                                                                       \
    LOOP(name, gathered, plan)                                                                     \
    LOOP(name, scattered, plan)                                                                    \
    LOOP(name, any, plan)                                                                          \
    OUTLINE void name##_long(char **args, const ptrdiff_t *steps, ptrdiff_t n, map_loop *loop,     \
                             const struct strategy *strategy) {                                    \
        map_long(plan, args, steps, n, loop, loop == name##_any, strategy);                        \
    }                                                                                              \
    OUTLINE void name(PARAMETERS) {                                                                \
        map_strided(plan, FUNCTIONS(name, op), args, dims, steps, strategy);                       \
    }
#define TRY_DENSE(plan)                                                                            \
    if (LIKELY(is_dense(plan, steps))) {                                                           \
        map_dense(plan, args, dims[0], steps, strategy);                                           \
        return;                                                                                    \
    }

#define DEFINE_UNARY(op)                                                                           \
    APPLY(op, in[0])                                                                               \
    STRIDED(strided_##op, op, OP_PLAN(op, 1, 0))                                                   \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        TRY_TWIN(op)                                                                               \
        TRY_DENSE(OP_PLAN(op, 1, 0))                                                               \
        strided_##op(args, dims, steps, strategy);                                                 \
    }

#define TRY_COMMON(op, name, plan)                                                                 \
    if (suits_common(plan, dims[0], steps)) {                                                      \
        run_loop(FUNCTIONS(strided_##op, op), name##_common, args, steps, dims[0],                 \
                 ROUTED_ELEMENTS, strategy);                                                       \
        return;                                                                                    \
    }

#define FEEDBACK_PLAN(op)                                                                          \
    ((struct feedback_plan){apply_##op,                                                            \
                            OP_##op == OP_add                             ? '+'                    \
                            : OP_##op == OP_subtract                      ? '-'                    \
                            : OP_##op == OP_multiply                      ? '*'                    \
                            : OP_##op == OP_divide                        ? '/'                    \
                            : OP_##op == OP_maximum || OP_##op == OP_fmax ? '>'                    \
                                                                          : '<',                   \
                            OP_##op == OP_maximum                         ? OWN(max)               \
                            : OP_##op == OP_minimum                       ? OWN(min)               \
                            : OP_##op == OP_add || OP_##op == OP_subtract ? OWN(sum)               \
                                                                          : NULL})

#define DEFINE_BINARY(op)                                                                          \
    APPLY(op, in[0], in[1])                                                                        \
    STRIDED(strided_##op, op, OP_PLAN(op, 2, 0))                                                   \
    LOOP(op##_scalar_a, common, OP_PLAN(op, 2, 1))                                                 \
    LOOP(op##_scalar_b, common, OP_PLAN(op, 2, 2))                                                 \
    OUTLINE void any_order_##op(PARAMETERS) {                                                      \
        if (!LANE_IS_FLOAT || selects(FEEDBACK_PLAN(op)))                                          \
            reduce_in_any_order(FEEDBACK_PLAN(op), args, dims[0], steps, strategy);                \
    }                                                                                              \
    OUTLINE void feedback_##op(PARAMETERS) {                                                       \
        if (suits_any_order(FEEDBACK_PLAN(op), dims[0], steps))                                    \
            any_order_##op(args, dims, steps, strategy);                                           \
        else                                                                                       \
            feed_back_in_order(FEEDBACK_PLAN(op), args, dims[0], steps);                           \
    }                                                                                              \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        TRY_TWIN(op)                                                                               \
        if (UNLIKELY(feeds_back(args, steps))) {                                                   \
            feedback_##op(args, dims, steps, strategy);                                            \
            return;                                                                                \
        }                                                                                          \
        TRY_DENSE(OP_PLAN(op, 2, 0))                                                               \
        if (VEC_SHUFFLES && steps[1] == 0) {                                                       \
            TRY_DENSE(OP_PLAN(op, 2, 2))                                                           \
            TRY_COMMON(op, op##_scalar_b, OP_PLAN(op, 2, 2))                                       \
        } else if (VEC_SHUFFLES && steps[0] == 0) {                                                \
            TRY_DENSE(OP_PLAN(op, 2, 1))                                                           \
            TRY_COMMON(op, op##_scalar_a, OP_PLAN(op, 2, 1))                                       \
        }                                                                                          \
        strided_##op(args, dims, steps, strategy);                                                 \
    }

#if LANE_IS_HALF
APPLY(clip_usual, in[0], in[1], in[2])
#define TRY_USUAL_BOUNDS                                                                           \
    if (is_dense(PLAN(NULL, 3, 6), steps) && dims[0] > 0 &&                                        \
        are_usual_bounds(UNALIGNED(ulane, args[1]), UNALIGNED(ulane, args[2])))                    \
    TRY_DENSE(PLAN(apply_clip_usual, 3, 6))
#else
#define TRY_USUAL_BOUNDS
#endif

#define DEFINE_CLIP(op)                                                                            \
    APPLY(op, in[0], in[1], in[2])                                                                 \
    APPLY(op##_scalars, in[0], in[1], in[2])                                                       \
    STRIDED(strided_##op, op, PLAN(apply_##op, 3, 0))                                              \
    STRIDED(strided_##op##_scalars, op, PLAN(apply_##op##_scalars, 3, 6))                          \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        TRY_USUAL_BOUNDS                                                                           \
        TRY_DENSE(PLAN(apply_##op##_scalars, 3, 6))                                                \
        TRY_DENSE(PLAN(apply_##op, 3, 0))                                                          \
        (steps[1] == 0 && steps[2] == 0 ? strided_##op##_scalars : strided_##op)(args, dims,       \
                                                                                 steps, strategy); \
    }

INLINE bool has_default_fills(char **args) {
    const ulane largest = INFINITY_BITS - 1;
    return UNALIGNED(ulane, args[1]) == 0 && UNALIGNED(ulane, args[2]) == largest &&
           UNALIGNED(ulane, args[3]) == (SIGN_BIT | largest);
}

#define DEFINE_NAN_TO_NUM(op)                                                                      \
    APPLY(op, in[0], in[1], in[2], in[3])                                                          \
    APPLY(op##_default, in[0])                                                                     \
    STRIDED(strided_##op, op, PLAN(apply_##op, 4, 14))                                             \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        if (has_default_fills(args))                                                               \
            TRY_DENSE(PLAN(apply_##op##_default, 4, 14))                                           \
        TRY_DENSE(PLAN(apply_##op, 4, 14))                                                         \
        strided_##op(args, dims, steps, strategy);                                                 \
    }

/* Integers give one result in any order, so backwards they are simply read forwards. */
#if LANE_IS_FLOAT
#define BACKWARDS(op) reduce_##op(PLAN(identity, 1, 0), -1, args, dims[0], steps, strategy)
#else
#define BACKWARDS(op) call_backwards(args, dims, steps, OWN(op), 2, strategy)
#endif

#define DEFINE_BY_LAYOUT(op)                                                                       \
    OUTLINE void strided_##op(PARAMETERS) {                                                        \
        reduce_##op(PLAN(identity, 1, 0), LAYOUT_ANY, args, dims[0], steps, strategy);             \
    }                                                                                              \
    OUTLINE void backwards_##op(PARAMETERS) {                                                      \
        BACKWARDS(op);                                                                             \
    }                                                                                              \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        if (LIKELY(steps[0] == LANE_BYTES))                                                        \
            reduce_##op(PLAN(identity, 1, 0), LAYOUT_DENSE, args, dims[0], steps, strategy);       \
        else if (VEC_SHUFFLES && steps[0] == -LANE_BYTES && dims[0] > 0)                           \
            backwards_##op(args, dims, steps, strategy);                                           \
        else                                                                                       \
            strided_##op(args, dims, steps, strategy);                                             \
    }

#define DEFINE_REDUCTION(op) DEFINE_##op(op)
#define DEFINE_max DEFINE_BY_LAYOUT
#define DEFINE_min DEFINE_BY_LAYOUT
#if LANE_IS_FLOAT
#define DEFINE_sum(op)                                                                             \
    KERNEL_HEAD(OWN(op)) {                                                                         \
        store_sum_onto(args[1], 0, args[0], steps[0], dims[0]);                                    \
        (void)strategy;                                                                            \
    }
#else
#define DEFINE_sum DEFINE_BY_LAYOUT
#endif

/* An integer kernel with the same bits as another jumps to that one. An op that is not listed
 * here simply gets code of its own. */
#if LANE_IS_FLOAT
#define TRY_TWIN(op)
#else
#define IGNORES_SIGN(op)                                                                           \
    (OP_##op == OP_negative || OP_##op == OP_square || OP_##op == OP_add ||                        \
     OP_##op == OP_subtract || OP_##op == OP_multiply)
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
            strided_nan_to_num(parts, &count, steps, strategy);
        }
    }
}
#endif
