/* The AVX2 back end. vec/vec.h says what each primitive means. */
#pragma once

#include <simde/x86/avx2.h>
#include <simde/x86/fma.h>

#include "kernels/vec/types.h"

#define ISA(name) VEC_JOIN(simde_mm256_, name)
#define WINDOW_BYTES 16
typedef simde__m256i isa_int;

/* Only in this form does GCC cancel a join of halves against a split, or split a load. */
typedef VECTOR_OF(unsigned __int128) vec_u128;

INLINE vec_u8 load_repeated(const char *p, int bytes) {
    if (bytes == VEC_BYTES)
        return UNALIGNED(vec_u8, p);
    unsigned __int128 half = (unsigned __int128)UNALIGNED(simde__m128i, p);
    return (vec_u8)(vec_u128){half, half};
}

/* A blend can issue on more ports than an insert. */
INLINE vec_u8 load_windows(const char *p, ptrdiff_t gap) {
    isa_int low = simde_mm256_castsi128_si256(UNALIGNED(simde__m128i, p));
    isa_int high = simde_mm256_broadcastsi128_si256(UNALIGNED(simde__m128i, p + gap));
    return (vec_u8)simde_mm256_blend_epi32(low, high, 0xf0);
}

INLINE vec join_cells(const __m128i *cells) {
    return (vec)(vec_u128){(unsigned __int128)cells[0], (unsigned __int128)cells[1]};
}

INLINE vec_u8 shuffle_windows(vec_u8 windows, vec_u8 indices) {
    return (vec_u8)simde_mm256_shuffle_epi8((isa_int)windows, (isa_int)indices);
}

INLINE vec_u8 merge_windows(vec_u8 others, vec_u8 windows, vec_u8 indices) {
    return others | shuffle_windows(windows, indices);
}

INLINE void store_streaming(char *p, vec v) {
    simde_mm256_stream_si256((isa_int *)p, (isa_int)v);
}

INLINE bool any(mask m) {
    return simde_mm256_movemask_epi8((isa_int)m) != 0;
}

INLINE bool all(mask m) {
    return simde_mm256_movemask_epi8((isa_int)m) == -1;
}

INLINE real estimate_inverse_sqrt(real x) {
#if REAL_BITS == 64
    return simde_mm256_cvtps_pd(simde_mm_rsqrt_ps(simde_mm256_cvtpd_ps(x)));
#else
    return simde_mm256_rsqrt_ps(x);
#endif
}

#if REAL_BITS == 32
INLINE real estimate_inverse(real x) {
    return simde_mm256_rcp_ps(x);
}

INLINE __m128i half_of(vec v, int which) {
    return (__m128i)((vec_u128)v)[which];
}

/* Native: SIMDe 0.7 converts lane by lane. */
INLINE real widen_cell(__m128i halves, int format) {
    return format == FORMAT_f16 ? (real)_mm256_cvtph_ps(halves)
                                : (real)((vec_u32)_mm256_cvtepu16_epi32(halves) << 16);
}

INLINE real widen_halves(vec v, int which, int format) {
    return widen_cell(half_of(v, which), format);
}

INLINE real widen_eight(const char *p) {
    return widen_cell(UNALIGNED(__m128i, p), FRACTION_BITS);
}

INLINE unsigned __int128 narrow_half(real x) {
    __m128i half = _mm256_cvtps_ph(x, 0);
    __asm__("" : "+x"(half)); /* converting straight to memory runs at half the rate on AMD */
    return (unsigned __int128)half;
}

INLINE vec narrow_to_f16(real low, real high) {
    return (vec)(vec_u128){narrow_half(low), narrow_half(high)};
}

INLINE vec_f64 widen_floats(real x, int which) {
    return simde_mm256_cvtps_pd((__m128)half_of((vec)x, which));
}

INLINE real narrow_doubles(vec_f64 low, vec_f64 high) {
    return (real)join_cells(
        (__m128i[]){(__m128i)simde_mm256_cvtpd_ps(low), (__m128i)simde_mm256_cvtpd_ps(high)});
}
#endif

#define real_round(x, mode) ISA(VEC_JOIN(round_, REAL_SUFFIX))(x, (mode) | SIMDE_MM_FROUND_NO_EXC)
