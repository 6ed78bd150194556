/* The vector layer: what C's operators do not give. Only this folder knows about ISAs.
 *
 * A back end defines ISA(name), which spells an intrinsic at its width, and these primitives:
 *   load_windows(p, gap)      a vector of WINDOW_BYTES-sized windows, from p and from p + gap
 *   load_repeated(p, bytes)   16 or 32 bytes, over and over
 *   join_cells(cells)         a vector from its 16-byte parts
 *   shuffle_windows(w, i)     byte k is byte i[k] of the window in which k lies
 *   merge_windows(v, w, i)    the same, over v: an index of 255 keeps v's byte. Where another
 *                             index applies, v's byte must be zero or the one picked
 *   store_streaming(p, v)     an aligned store that bypasses the caches
 *   any(m)                    whether a lane of the mask is set
 *   real_round(x, mode)       to an integer, quieting NaNs
 *   widen_halves(v, which, format)  the lower or upper half of v's f16 or bf16 lanes, as f32
 *   narrow_to_f16(low, high)        two vectors of f32, rounded into one
 *   widen_floats, narrow_doubles    the same between f32 and f64
 * With VEC_ESTIMATES, also all(m), and estimate_inverse and estimate_inverse_sqrt, which are
 * within 1.5 * 2^-12. VEC_MASKS stands for all else that AVX-512 has, which avx512.h explains in
 * place. */
#pragma once

#include "kernels/vec/types.h"

#if ISA_IS(avx512)
#include "kernels/vec/avx512.h"
#elif ISA_IS(avx2)
#include "kernels/vec/avx2.h"
#else
#include "kernels/vec/simd128.h"
#endif

#define VEC_MASKS ISA_IS(avx512)
#define VEC_ESTIMATES (ISA_IS(avx2) || ISA_IS(avx512))
#define VEC_SHUFFLES (!ISA_IS(portable)) /* whether shuffle_windows is one instruction */
#ifdef __x86_64__
#define VEC_X86 1
#else
#define VEC_X86 0
#endif

#define ISA_INT(name) ISA(VEC_JOIN(name, LANE_BITS))
#define ISA_REAL(name) ISA(VEC_JOIN(name, REAL_SUFFIX))

INLINE vec load(const char *p) {
    return UNALIGNED(vec, p);
}

/* The same, in a register. With AVX-512, or 64-bit integers, GCC would load the vector again for
 * each use. */
INLINE vec load_once(const char *p) {
    vec v = load(p);
#if ISA_IS(avx512) || (ISA_IS(avx2) && LANE_BITS == 64 && !LANE_IS_FLOAT)
    __asm__("" : "+v"(v));
#endif
    return v;
}

/* The same, for a vector that is about to be widened. Two loads cost less than splitting one. */
INLINE vec load_in_halves(const char *p) {
#if ISA_IS(avx512) && REAL_BITS == 32
    return join_halves(UNALIGNED(__v4du, p), UNALIGNED(__v4du, p + 32));
#else
    return load(p);
#endif
}

INLINE void store(char *p, vec v) {
    UNALIGNED(vec, p) = v;
}

/* The same, for a result of narrow_to_f16(). On x86, storing its parts is cheaper than joining
 * them. */
INLINE void store_narrowed(char *p, vec v) {
#if LANE_IS_F16 && ISA_IS(avx512)
    vec_u64 words = (vec_u64)v;
    UNALIGNED(__m256i, p) = (__m256i)(__v4du){words[0], words[1], words[2], words[3]};
    UNALIGNED(__m256i, p + 32) = (__m256i)(__v4du){words[4], words[5], words[6], words[7]};
#elif LANE_IS_F16 && ISA_IS(avx2)
    UNALIGNED(__m128i, p) = half_of(v, 0);
    UNALIGNED(__m128i, p + 16) = half_of(v, 1);
#else
    store(p, v);
#endif
}

/* Stops the compiler from moving loads and stores across this point. Out of order, they mislead the
 * hardware's prefetchers. */
INLINE void keep_memory_order(void) {
    __asm__ volatile("" ::: "memory");
}

/* Orders streaming stores before whatever follows. */
INLINE void finish_streaming(void) {
#if VEC_X86
    __builtin_ia32_sfence();
#endif
}

INLINE vec splat(ulane bits) {
    return (vec)((uvec){0} + bits);
}

INLINE vec load_splat(const char *p) {
    return splat(UNALIGNED(ulane, p));
}

INLINE ulane first_lane(vec v) {
    return ((uvec)v)[0];
}

/* A splat that the optimiser cannot see into. It would rewrite x * 1 or x * -1, and change NaNs. */
INLINE vec constant(ulane bits) {
    __asm__("" : "+r"(bits));
    return splat(bits);
}

/* v, cleared in the lanes of `where`. GCC makes three instructions of v & ~where. */
INLINE ivec clear(ivec v, mask where) {
#if ISA_IS(avx2)
    return (ivec)ISA(andnot_si256)((isa_int)where, (isa_int)v);
#elif ISA_IS(sse4)
    return (ivec)ISA(andnot_si128)((isa_int)where, (isa_int)v);
#else
    return v & ~where;
#endif
}

INLINE vec blend(mask where, vec yes, vec no) {
#if (ISA_IS(sse4) || ISA_IS(avx2)) && LANE_BITS >= 32
    return (vec)ISA_REAL(blendv_)((real)no, (real)yes, (real)where);
#elif ISA_IS(sse4) || ISA_IS(avx2)
    return (vec)ISA(blendv_epi8)((isa_int)no, (isa_int)yes, (isa_int)where);
#else
    return (vec)(((ivec)yes & where) | ((ivec)no & ~where));
#endif
}

#if LANE_BITS < 64 || ISA_IS(avx512)
#define DEFINE_EXTREME(name, type, intrinsic, beats)                                               \
    INLINE type name(type a, type b) {                                                             \
        return (type)ISA_INT(intrinsic)((isa_int)a, (isa_int)b);                                   \
    }
#else
#define DEFINE_EXTREME(name, type, intrinsic, beats)                                               \
    INLINE type name(type a, type b) {                                                             \
        return (type)blend((mask)(a beats b), (vec)a, (vec)b);                                     \
    }
#endif
DEFINE_EXTREME(signed_max, ivec, max_epi, >)
DEFINE_EXTREME(signed_min, ivec, min_epi, <)
DEFINE_EXTREME(unsigned_max, uvec, max_epu, >)
DEFINE_EXTREME(unsigned_min, uvec, min_epu, <)

INLINE vec_u16 multiply_high(vec_u16 a, vec_u16 b) {
    return (vec_u16)ISA(mulhi_epu16)((isa_int)a, (isa_int)b);
}

/* Exchanges each run of `distance` bytes, a constant power of two, with its neighbour. */
INLINE vec swap_neighbours(vec v, int distance) {
#define ACROSS_8(i) ((i) ^ 1)
#define ACROSS_16(i) (((i) ^ 2) % (VEC_BYTES / 8))
#define ACROSS_32(i) (((i) ^ 4) % (VEC_BYTES / 8))
#define ACROSS_4(i) ((i) ^ 1)
    vec_u64 words = (vec_u64)v;
    switch (distance) {
    case 32:
        return (vec)SHUFFLE(vec_u64, words, words, EACH_64(ACROSS_32));
    case 16:
        return (vec)SHUFFLE(vec_u64, words, words, EACH_64(ACROSS_16));
    case 8:
        return (vec)SHUFFLE(vec_u64, words, words, EACH_64(ACROSS_8));
    case 4:
        return (vec)SHUFFLE(vec_u32, (vec_u32)v, (vec_u32)v, EACH_32(ACROSS_4));
    case 2:
        return (vec)((vec_u32)v >> 16 | (vec_u32)v << 16);
    default:
        return (vec)((vec_u16)v >> 8 | (vec_u16)v << 8);
    }
}

#if LANE_IS_FLOAT
INLINE real real_sqrt(real x) {
    return ISA_REAL(sqrt_)(x);
}

#if VEC_ESTIMATES
/* a * b + c and c - a * b, each rounded once. */
INLINE real multiply_add(real a, real b, real c) {
    return ISA_REAL(fmadd_)(a, b, c);
}

INLINE real subtract_product(real c, real a, real b) {
    return ISA_REAL(fnmadd_)(a, b, c);
}
#endif

INLINE real_mask real_is_nan(real x) {
    return (real_mask)(x != x); // NOLINT(misc-redundant-expression)
}

INLINE ivec magnitude(vec x) {
    return (ivec)x & (ilane)(SIGN_BIT - 1);
}

INLINE bool is_nan_bits(ulane bits) {
    return (bits & (SIGN_BIT - 1)) > INFINITY_BITS;
}

INLINE mask is_nan(vec x) {
#if LANE_IS_HALF
    return magnitude(x) > (ilane)INFINITY_BITS;
#else
    return real_is_nan(x);
#endif
}
#endif

#if LANE_IS_HALF
/* An integer that orders halves as their values do. Both zeros give 0. */
INLINE ivec order_key(vec x) {
#if ISA_IS(sse4) || ISA_IS(avx2)
    return (ivec)ISA(sign_epi16)((isa_int)magnitude(x), (isa_int)x);
#elif ISA_IS(avx512)
    isa_int size = (isa_int)magnitude(x);
    return (ivec)_mm512_mask_sub_epi16(size, _mm512_movepi16_mask((isa_int)x), (isa_int){0}, size);
#else
    return (magnitude(x) ^ (x >> 15)) - (x >> 15);
#endif
}
#else
/* a > b ? a : b, so a tie or a NaN gives b. */
INLINE vec greater_of(vec a, vec b) {
#if LANE_IS_UNSIGNED
    return unsigned_max(a, b);
#elif !LANE_IS_FLOAT
    return signed_max(a, b);
#elif VEC_X86
    return ISA_REAL(max_)(a, b);
#else
    return blend((mask)(a > b), a, b); /* SIMDe keeps ARM's rules for NaNs and zeros */
#endif
}

/* a < b ? a : b. */
INLINE vec lesser_of(vec a, vec b) {
#if LANE_IS_UNSIGNED
    return unsigned_min(a, b);
#elif !LANE_IS_FLOAT
    return signed_min(a, b);
#elif VEC_X86
    return ISA_REAL(min_)(a, b);
#else
    return blend((mask)(a < b), a, b);
#endif
}
#endif
