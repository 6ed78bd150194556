/* The AVX2 back end. vec/vec.h says what each primitive means. */
#pragma once

#include <simde/x86/avx2.h>
#include <simde/x86/fma.h>

#include "kernels/vec/types.h"

#define ISA(name) VEC_JOIN(simde_mm256_, name)
#define WINDOW_BYTES 16
typedef simde__m256i isa_int;

INLINE vec_u8 load_windows(const char *p, ptrdiff_t gap) {
    isa_int low = simde_mm256_castsi128_si256(UNALIGNED(simde__m128i, p));
    return (vec_u8)simde_mm256_inserti128_si256(low, UNALIGNED(simde__m128i, p + gap), 1);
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

#if LANE_IS_HALF
/* Native: SIMDe 0.7 converts lane by lane. */
INLINE real widen_low(vec v) {
    return _mm256_cvtph_ps((__m128i){((isa_int)v)[0], ((isa_int)v)[1]});
}

INLINE real widen_high(vec v) {
    return _mm256_cvtph_ps((__m128i){((isa_int)v)[2], ((isa_int)v)[3]});
}

INLINE vec narrow(real low, real high) {
    return (vec)_mm256_set_m128i(_mm256_cvtps_ph(high, 0), _mm256_cvtps_ph(low, 0));
}
#endif

#define real_round(x, mode) ISA(VEC_JOIN(round_, REAL_SUFFIX))(x, (mode) | SIMDE_MM_FROUND_NO_EXC)
