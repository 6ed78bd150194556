/* kbench: the kernel signature, and the kernels that libkbench exports. */
#ifndef KBENCH_H
#define KBENCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KBENCH_EXPORT __attribute__((visibility("default")))

/* Every kernel has the shape of a NumPy inner loop. Steps are in bytes, one for each arg.
 *
 *   kind        args                          dims
 *   UNARY       x, out                        n
 *   BINARY      a, b, out                     n
 *   CLIP        x, lo, hi, out                n
 *   NAN_TO_NUM  x, nan, posinf, neginf, out   n     the fills are real scalars (step 0)
 *   CONVERSION  x, out                        n     kbench_to_bf16_f32 takes f32 and gives bf16
 *   REDUCTION   x, out (one element, step 0)  n
 *   REPEAT      src, counts (int64), out      outer, n, chunk_bytes, total
 *
 * An input's step is any number; an output's is at least one item in either direction. Repeat
 * reads only steps[1]: 0 for one shared count, 8 for a count each. Pointers need no alignment.
 * An elementwise output may be exactly one of the inputs, but for a conversion's.
 *
 * libkbench's BINARY kernels also take the two overlaps that NumPy's ufunc methods make, in which
 * each result is the next element's a. There, b may be exactly out in an accumulate, and must
 * otherwise overlap neither.
 *
 *   reduce, reduceat   out is a, and both have step 0
 *   accumulate         out is a plus one step, and both have that step
 *
 * The result is that of computing and storing one element at a time, in order. As in NumPy, a
 * reduce of floats has two exceptions: add gives a plus the pairwise sum of b, and f16 and bf16
 * add, subtract, multiply and divide keep their total in f32 and round it once, at the end.
 *
 * No other overlap is allowed.
 * `data` may be NULL. Kernels are thread-safe and allocate nothing. */
typedef void kbench_kernel(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data);

/* clang-format off */

/* The op table: name, kind, dtypes, other spellings. Repeat, which has no dtype, stands apart. */
#define KBENCH_OPS(X)                                  \
    X(sqrt,       UNARY,      FLOATS,  "")              \
    X(negative,   UNARY,      NUMBERS, "neg")           \
    X(abs,        UNARY,      NUMBERS, "absolute fabs") \
    X(sign,       UNARY,      NUMBERS, "")              \
    X(square,     UNARY,      NUMBERS, "")              \
    X(floor,      UNARY,      FLOATS,  "")              \
    X(ceil,       UNARY,      FLOATS,  "")              \
    X(rint,       UNARY,      FLOATS,  "round around")  \
    X(trunc,      UNARY,      FLOATS,  "fix")           \
    X(reciprocal, UNARY,      FLOATS,  "")              \
    X(deg2rad,    UNARY,      FLOATS,  "radians")       \
    X(rad2deg,    UNARY,      FLOATS,  "degrees")       \
    X(nan_to_num, NAN_TO_NUM, INEXACT, "")              \
    X(maximum,    BINARY,     NUMBERS, "")              \
    X(minimum,    BINARY,     NUMBERS, "")              \
    X(fmax,       BINARY,     NUMBERS, "")              \
    X(fmin,       BINARY,     NUMBERS, "")              \
    X(clip,       CLIP,       NUMBERS, "")              \
    X(add,        BINARY,     NUMBERS, "")              \
    X(subtract,   BINARY,     NUMBERS, "")              \
    X(multiply,   BINARY,     NUMBERS, "")              \
    X(divide,     BINARY,     FLOATS,  "true_divide")   \
    X(sum,        REDUCTION,  NUMBERS, "")              \
    X(max,        REDUCTION,  NUMBERS, "amax")          \
    X(min,        REDUCTION,  NUMBERS, "amin")          \
    X(to_f16,     CONVERSION, NOT_F16, "to_float16")    \
    X(to_bf16,    CONVERSION, NOT_BF16, "to_bfloat16")  \
    X(to_f32,     CONVERSION, NOT_F32, "to_float32")    \
    X(to_f64,     CONVERSION, NOT_F64, "to_float64")

/* Each set of dtypes expands to X(op, kind, dtype) for its members. */
#define KBENCH_FLOATS(X, op, kind)   X(op, kind, f16) X(op, kind, bf16) X(op, kind, f32) \
                                     X(op, kind, f64)
#define KBENCH_INTEGERS(X, op, kind) X(op, kind, i8) X(op, kind, i16) X(op, kind, i32) \
                                     X(op, kind, i64) X(op, kind, u8) X(op, kind, u16) \
                                     X(op, kind, u32) X(op, kind, u64)
#define KBENCH_NUMBERS(X, op, kind)  KBENCH_FLOATS(X, op, kind) KBENCH_INTEGERS(X, op, kind)
#define KBENCH_INEXACT(X, op, kind)  KBENCH_FLOATS(X, op, kind) X(op, kind, c64) X(op, kind, c128)

/* The floats but one. */
#define KBENCH_NOT_F16(X, op, kind)  X(op, kind, bf16) X(op, kind, f32) X(op, kind, f64)
#define KBENCH_NOT_BF16(X, op, kind) X(op, kind, f16) X(op, kind, f32) X(op, kind, f64)
#define KBENCH_NOT_F32(X, op, kind)  X(op, kind, f16) X(op, kind, bf16) X(op, kind, f64)
#define KBENCH_NOT_F64(X, op, kind)  X(op, kind, f16) X(op, kind, bf16) X(op, kind, f32)

/* clang-format on */

/* kbench_<op>_<dtype> for every row above, such as kbench_sqrt_f32. */
#define KBENCH_DECLARE_KERNEL(op, kind, dtype) KBENCH_EXPORT kbench_kernel kbench_##op##_##dtype;
#define KBENCH_DECLARE_OP(op, kind, dtypes, aliases)                                               \
    KBENCH_##dtypes(KBENCH_DECLARE_KERNEL, op, kind)
KBENCH_OPS(KBENCH_DECLARE_OP)
#undef KBENCH_DECLARE_OP
#undef KBENCH_DECLARE_KERNEL

KBENCH_EXPORT kbench_kernel kbench_repeat;

/* The variant that libkbench dispatches to, such as "avx2". KBENCH_ISA caps it. */
KBENCH_EXPORT const char *kbench_variant(void);

enum kbench_status {
    KBENCH_OK,
    KBENCH_NEGATIVE_SIZE,
    KBENCH_NEGATIVE_COUNT,
    KBENCH_WRONG_NUMBER_OF_COUNTS,
    KBENCH_OVERFLOW
};

/* Checks the arguments of a repeat over outer x n chunks. `count_length` is 1 for a shared count,
 * else n. On KBENCH_OK, `*total` is the kernel's dims[3] and `*out_bytes` the output's size. */
KBENCH_EXPORT enum kbench_status kbench_repeat_size(ptrdiff_t outer, ptrdiff_t n,
                                                    ptrdiff_t chunk_bytes, const int64_t *counts,
                                                    ptrdiff_t count_length, ptrdiff_t *total,
                                                    ptrdiff_t *out_bytes);

/* A plug-in may define this to narrow what is asked of its kernels, with lines such as
 * "sqrt/f32: contiguous ulp=1", or to promise more. libkbench's is "*: ufunc". */
KBENCH_EXPORT extern const char kbench_contract[];

/* A plug-in may define this to offer functions that it cannot export: static ones, or code that a
 * runtime compiles. It gives the function called `name`, or NULL. libkbench does not. */
KBENCH_EXPORT void *kbench_lookup(const char *name);

#ifdef __cplusplus
}
#endif

#endif
