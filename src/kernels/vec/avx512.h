/* The AVX-512 back end (F, BW, DQ, VL, VBMI). vec/vec.h says what each primitive means.
 * It is native throughout: at 512 bits SIMDe 0.7 lacks masked loads and stores, streaming stores,
 * f16 conversion and more. */
#pragma once

#include <immintrin.h>

#include "kernels/vec/types.h"

#define ISA(name) VEC_JOIN(_mm512_, name)
#define WINDOW_BYTES 64
typedef __m512i isa_int;

INLINE vec_u8 load_repeated(const char *p, int bytes) {
    return (vec_u8)(bytes == 16 ? _mm512_broadcast_i32x4(UNALIGNED(__m128i, p))
                                : _mm512_broadcast_i64x4(UNALIGNED(__m256i, p)));
}

INLINE vec_u8 load_windows(const char *p, ptrdiff_t gap) {
    (void)gap;
    return UNALIGNED(vec_u8, p);
}

INLINE vec join_cells(const __m128i *cells) {
    isa_int low = _mm512_castsi256_si512(_mm256_set_m128i(cells[1], cells[0]));
    return (vec)_mm512_inserti64x4(low, _mm256_set_m128i(cells[3], cells[2]), 1);
}

INLINE vec_u8 shuffle_windows(vec_u8 windows, vec_u8 indices) {
    return (vec_u8)_mm512_permutexvar_epi8((isa_int)indices, (isa_int)windows);
}

INLINE vec_u8 merge_windows(vec_u8 others, vec_u8 windows, vec_u8 indices) {
    /* Not the sign of ~indices: GCC computes that into a register that holds the last result, and
     * each pass of a loop then waits for the one before. */
    __mmask64 wanted = _mm512_cmplt_epu8_mask((isa_int)indices, _mm512_set1_epi8(WINDOW_BYTES));
    return (vec_u8)_mm512_mask_permutexvar_epi8((isa_int)others, wanted, (isa_int)indices,
                                                (isa_int)windows);
}

INLINE __mmask64 first_bytes(ptrdiff_t size) {
    return ((uint64_t)1 << size) - 1;
}

INLINE vec load_masked(const char *p, ptrdiff_t size, vec others) {
    return (vec)_mm512_mask_loadu_epi8((isa_int)others, first_bytes(size), p);
}

INLINE void store_masked(char *p, ptrdiff_t size, vec v) {
    _mm512_mask_storeu_epi8(p, first_bytes(size), (isa_int)v);
}

INLINE void store_streaming(char *p, vec v) {
    _mm512_stream_si512((void *)p, (isa_int)v);
}

INLINE bool any(mask m) {
    return _mm512_test_epi32_mask((isa_int)m, (isa_int)m) != 0;
}

INLINE bool all(mask m) {
    return !any(~m);
}

INLINE real estimate_inverse_sqrt(real x) {
    return ISA(VEC_JOIN(rsqrt14_, REAL_SUFFIX))(x);
}

/* Eight f16 or f32 from each place, as floats. */
INLINE __m512 load_two_groups(const char *low, const char *high) {
    if (LANE_IS_HALF)
        return _mm512_cvtph_ps(_mm256_set_m128i(UNALIGNED(__m128i, high), UNALIGNED(__m128i, low)));
    return _mm512_insertf32x8(_mm512_castps256_ps512(UNALIGNED(__m256, low)),
                              UNALIGNED(__m256, high), 1);
}

/* The lower halves of a and b, or the upper. */
INLINE __m512 pair_halves(__m512 a, __m512 b, int which) {
    return which ? _mm512_shuffle_f32x4(a, b, 0xee) : _mm512_shuffle_f32x4(a, b, 0x44);
}

INLINE __m256 half_of_reals(real x, ptrdiff_t which) {
    return which ? _mm512_extractf32x8_ps((__m512)x, 1) : _mm512_castps512_ps256((__m512)x);
}

#if LANE_IS_HALF
INLINE real estimate_inverse(real x) {
    return _mm512_rcp14_ps(x);
}

/* As a copy, half of a load becomes a load of its own. */
INLINE __m256i half_of(vec v, ptrdiff_t which) {
    __m256i half;
    __builtin_memcpy(&half, (const char *)&v + which * 32, 32);
    return half;
}

INLINE real widen_low(vec v) {
    return _mm512_cvtph_ps(half_of(v, 0));
}

INLINE real widen_high(vec v) {
    return _mm512_cvtph_ps(half_of(v, 1));
}

INLINE __m256 widen_eight(const char *p) {
    return _mm256_cvtph_ps(UNALIGNED(__m128i, p));
}

INLINE vec narrow(real low, real high) {
    isa_int joined = _mm512_castsi256_si512(_mm512_cvtps_ph(low, 0));
    return (vec)_mm512_inserti64x4(joined, _mm512_cvtps_ph(high, 0), 1);
}
#endif

#define real_round(x, mode) ISA(VEC_JOIN(roundscale_, REAL_SUFFIX))(x, (mode) | _MM_FROUND_NO_EXC)

/* A nibble for each class of input, from the lowest: quiet and signalling NaN become +0 (8);
 * zero and one stay (0); -inf and +inf become the finite extremes (F, E); the rest stay. */
INLINE real real_make_finite(real x) {
    return ISA(VEC_JOIN(fixupimm_, REAL_SUFFIX))(x, x, _mm512_set1_epi32(0x00ef0088), 0);
}
