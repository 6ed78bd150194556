/* The types of the vector layer. Two macros, set before the first include, select them:
 *   VEC_DTYPE  f16, bf16, f32, f64, i8 ... u64 (default u8)
 *   VEC_ISA    portable, sse4, avx2, avx512 or neon (default: the best that the flags allow) */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VEC_PASTE(a, b) a##b
#define VEC_JOIN(a, b) VEC_PASTE(a, b)
#ifdef KBENCH_INSTRUMENTED /* instrumenting every inlined copy takes minutes */
#define INLINE static inline __attribute__((unused))
#else
#define INLINE static inline __attribute__((always_inline, unused))
#endif
#define OUTLINE static __attribute__((noinline, unused))
#ifdef __clang__ /* given a count, Clang unrolls before it knows the plan */
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif
#define VEC_PRAGMA(text) _Pragma(#text)
#define UNROLLED_BY(count) VEC_PRAGMA(GCC unroll count)
#define ROLLED _Pragma("GCC unroll 1")
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#ifndef VEC_DTYPE
#define VEC_DTYPE u8
#endif

#ifndef VEC_ISA
#if defined(__AVX512VBMI__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#define VEC_ISA avx512
#elif defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#define VEC_ISA avx2
#elif defined(__SSE4_2__)
#define VEC_ISA sse4
#elif defined(__aarch64__)
#define VEC_ISA neon
#else
#define VEC_ISA portable
#endif
#endif

#define ISA_portable 1
#define ISA_sse4 2
#define ISA_neon 3
#define ISA_avx2 4
#define ISA_avx512 5
#define ISA_IS(name) (VEC_JOIN(ISA_, VEC_ISA) == ISA_##name)

#if ISA_IS(avx512)
#define VEC_BYTES 64
#elif ISA_IS(avx2)
#define VEC_BYTES 32
#else
#define VEC_BYTES 16
#endif

/* A float format goes by its number of fraction bits. */
#define FORMAT_f16 10
#define FORMAT_bf16 7
#define FORMAT_f32 23
#define FORMAT_f64 52

/* A dtype's code is its class (unsigned, signed, float) in one hex digit and its size in another.
 * A float's format comes before both. */
#define LANE_CODE_u8 0x01
#define LANE_CODE_u16 0x02
#define LANE_CODE_u32 0x04
#define LANE_CODE_u64 0x08
#define LANE_CODE_i8 0x11
#define LANE_CODE_i16 0x12
#define LANE_CODE_i32 0x14
#define LANE_CODE_i64 0x18
#define LANE_CODE_f16 (FORMAT_f16 << 8 | 0x22)
#define LANE_CODE_bf16 (FORMAT_bf16 << 8 | 0x22)
#define LANE_CODE_f32 (FORMAT_f32 << 8 | 0x24)
#define LANE_CODE_f64 (FORMAT_f64 << 8 | 0x28)
#define LANE_CODE VEC_JOIN(LANE_CODE_, VEC_DTYPE)
#define LANE_IS_UNSIGNED (LANE_CODE >> 4 == 0)
#define LANE_IS_FLOAT ((LANE_CODE & 0xf0) == 0x20)
#define LANE_IS_HALF ((LANE_CODE & 0xff) == 0x22) /* f16 or bf16 */
#define LANE_IS_F16 (LANE_CODE == LANE_CODE_f16)
#define LANE_IS_BF16 (LANE_CODE == LANE_CODE_bf16)
#define LANE_BYTES ((ptrdiff_t)(LANE_CODE & 15))
#define LANES (VEC_BYTES / LANE_BYTES)

#if (LANE_CODE & 15) == 1
#define LANE_BITS 8
#elif (LANE_CODE & 15) == 2
#define LANE_BITS 16
#elif (LANE_CODE & 15) == 4
#define LANE_BITS 32
#else
#define LANE_BITS 64
#endif

#define VECTOR_OF(type) type __attribute__((vector_size(VEC_BYTES)))
typedef VECTOR_OF(uint8_t) vec_u8;
typedef VECTOR_OF(int8_t) vec_i8;
typedef VECTOR_OF(uint16_t) vec_u16;
typedef VECTOR_OF(int16_t) vec_i16;
typedef VECTOR_OF(uint32_t) vec_u32;
typedef VECTOR_OF(int32_t) vec_i32;
typedef VECTOR_OF(uint64_t) vec_u64;
typedef VECTOR_OF(double) vec_f64;

/* A lane's bits as integers. A comparison gives a mask: all ones in the lanes where it holds. */
typedef VEC_JOIN(VEC_JOIN(uint, LANE_BITS), _t) ulane;
typedef VEC_JOIN(VEC_JOIN(int, LANE_BITS), _t) ilane;
typedef VECTOR_OF(ulane) uvec;
typedef VECTOR_OF(ilane) ivec;
typedef ivec mask;

/* Float arithmetic runs in `real` lanes. A vec of halves holds bits, and widens to two reals. */
#if LANE_BITS == 64
typedef double real_lane;
typedef VECTOR_OF(int64_t) real_mask;
#define REAL_BITS 64
#define REAL_SUFFIX pd
#else
typedef float real_lane;
typedef vec_i32 real_mask;
#define REAL_BITS 32
#define REAL_SUFFIX ps
#endif
typedef VECTOR_OF(real_lane) real;

#if LANE_IS_UNSIGNED
typedef ulane lane;
#elif LANE_IS_FLOAT && !LANE_IS_HALF
typedef real_lane lane;
#else
typedef ilane lane;
#endif
typedef VECTOR_OF(lane) vec;

#define SIGN_BIT ((ulane)((ulane)1 << (LANE_BITS - 1)))
#define FRACTION_BITS (LANE_IS_FLOAT ? LANE_CODE >> 8 : 1)
#define INFINITY_BITS ((ulane)(SIGN_BIT - ((ulane)1 << FRACTION_BITS)))
#define QUIET_BIT ((ulane)((ulane)1 << (FRACTION_BITS - 1)))
#define DEFAULT_NAN_BITS ((ulane)(SIGN_BIT | INFINITY_BITS | QUIET_BIT))

/* EACH_16(f) is f(0), f(1) ... for each 16-bit lane of a vector, and so on. */
#define LIST_2(f, i) f(i), f((i) + 1)
#define LIST_4(f, i) LIST_2(f, i), LIST_2(f, (i) + 2)
#define LIST_8(f, i) LIST_4(f, i), LIST_4(f, (i) + 4)
#define LIST_16(f, i) LIST_8(f, i), LIST_8(f, (i) + 8)
#define LIST_32(f, i) LIST_16(f, i), LIST_16(f, (i) + 16)
#define LIST_64(f, i) LIST_32(f, i), LIST_32(f, (i) + 32)
#if VEC_BYTES == 64
#define EACH_8(f) LIST_64(f, 0)
#define EACH_16(f) LIST_32(f, 0)
#define EACH_32(f) LIST_16(f, 0)
#define EACH_64(f) LIST_8(f, 0)
#elif VEC_BYTES == 32
#define EACH_8(f) LIST_32(f, 0)
#define EACH_16(f) LIST_16(f, 0)
#define EACH_32(f) LIST_8(f, 0)
#define EACH_64(f) LIST_4(f, 0)
#else
#define EACH_8(f) LIST_16(f, 0)
#define EACH_16(f) LIST_8(f, 0)
#define EACH_32(f) LIST_4(f, 0)
#define EACH_64(f) LIST_2(f, 0)
#endif
#define EACH_LANE(f) VEC_JOIN(EACH_, LANE_BITS)(f)
#define LANE_INDEX(i) (i)

/* Picks lanes of a, then b, by constant indices. `indices` is their vector type. */
#ifdef __clang__
#define SHUFFLE(indices, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(indices, a, b, ...) __builtin_shuffle(a, b, (indices){__VA_ARGS__})
#endif

/* Reads or writes a value of any type at any alignment. */
#define UNALIGNED(type, address)                                                                   \
    (((struct __attribute__((packed, may_alias)) { type value; } *)(address))->value)

/* In the order of x86's rounding-control field. */
enum rounding { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO };

/* Clang otherwise computes on whatever it likes in unused lanes, which raises false flags. */
#if defined(__clang__) && (defined(__x86_64__) || __clang_major__ >= 16)
#pragma clang fp exceptions(maytrap)
#endif
