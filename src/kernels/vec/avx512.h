/* The AVX-512 back end (F, BW, DQ, VL, VBMI). vec/vec.h says what each primitive means.
 * It is native throughout: at 512 bits SIMDe 0.7 lacks masked loads and stores, streaming stores,
 * f16 conversion and more. */
#pragma once

#include <immintrin.h>

#include "kernels/vec/types.h"

#define ISA(name) VEC_JOIN(_mm512_, name)
#define WINDOW_BYTES 64
typedef __m512i isa_int;

INLINE vec_u8 load_windows(const char *p, ptrdiff_t gap) {
    (void)gap;
    return UNALIGNED(vec_u8, p);
}

INLINE vec_u8 shuffle_windows(vec_u8 windows, vec_u8 indices) {
    return (vec_u8)_mm512_permutexvar_epi8((isa_int)indices, (isa_int)windows);
}

INLINE vec_u8 merge_windows(vec_u8 others, vec_u8 windows, vec_u8 indices) {
    __mmask64 wanted = _mm512_movepi8_mask((isa_int)~indices);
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

#if LANE_IS_HALF
INLINE real widen_low(vec v) {
    isa_int q = (isa_int)v;
    return _mm512_cvtph_ps((__m256i){q[0], q[1], q[2], q[3]});
}

INLINE real widen_high(vec v) {
    isa_int q = (isa_int)v;
    return _mm512_cvtph_ps((__m256i){q[4], q[5], q[6], q[7]});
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
