/* The 128-bit back ends: sse4, neon and portable, which are SIMDe's SSE4 under different flags.
 * vec/vec.h says what each primitive means. */
#pragma once

#include <simde/x86/sse4.1.h>

#include "kernels/vec/software.h"
#include "kernels/vec/types.h"

#define ISA(name) VEC_JOIN(simde_mm_, name)
#define WINDOW_BYTES 16
typedef simde__m128i isa_int;

INLINE vec_u8 load_repeated(const char *p, int bytes) {
    (void)bytes;
    return UNALIGNED(vec_u8, p);
}

INLINE vec_u8 load_windows(const char *p, ptrdiff_t gap) {
    (void)gap;
    return UNALIGNED(vec_u8, p);
}

INLINE vec join_cells(const isa_int *cells) {
    return (vec)cells[0];
}

INLINE vec_u8 shuffle_windows(vec_u8 windows, vec_u8 indices) {
#if ISA_IS(neon)
    return (vec_u8)vqtbl1q_u8((uint8x16_t)windows, (uint8x16_t)indices); /* SIMDe adds a mask */
#else
    return (vec_u8)simde_mm_shuffle_epi8((isa_int)windows, (isa_int)indices);
#endif
}

INLINE vec_u8 merge_windows(vec_u8 others, vec_u8 windows, vec_u8 indices) {
    return others | shuffle_windows(windows, indices);
}

INLINE void store_streaming(char *p, vec v) {
    simde_mm_stream_si128((isa_int *)p, (isa_int)v);
}

INLINE bool any(mask m) {
#if ISA_IS(neon)
    return vmaxvq_u32((uint32x4_t)m) != 0; /* SIMDe's movemask takes seven instructions */
#else
    return simde_mm_movemask_epi8((isa_int)m) != 0;
#endif
}

#if REAL_BITS == 32
/* On neon, f16 is native: SIMDe converts lane by lane and mishandles NaNs. */
INLINE real widen_halves(vec v, int which, int format) {
#if ISA_IS(neon)
    if (format == FORMAT_f16)
        return (real)(which ? vcvt_high_f32_f16((float16x8_t)v)
                            : vcvt_f32_f16(vget_low_f16((float16x8_t)v)));
#endif
    isa_int upper = which ? simde_mm_unpackhi_epi16((isa_int){0}, (isa_int)v)
                          : simde_mm_unpacklo_epi16((isa_int){0}, (isa_int)v);
    return format == FORMAT_f16 ? software_widen((vec_i32)upper) : (real)upper;
}

INLINE vec narrow_to_f16(real low, real high) {
#if ISA_IS(neon)
    return (vec)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)low), (float32x4_t)high);
#else
    return (vec)simde_mm_packs_epi32((isa_int)software_narrow(low), (isa_int)software_narrow(high));
#endif
}

INLINE vec_f64 widen_floats(real x, int which) {
#if ISA_IS(neon)
    return which ? vcvt_high_f64_f32(x) : vcvt_f64_f32(vget_low_f32(x));
#else
    return simde_mm_cvtps_pd(which ? (real)simde_mm_movehl_ps(x, x) : x);
#endif
}

INLINE real narrow_doubles(vec_f64 low, vec_f64 high) {
#if ISA_IS(neon)
    return vcvt_high_f32_f64(vcvt_f32_f64(low), high);
#else
    return simde_mm_movelh_ps(simde_mm_cvtpd_ps(low), simde_mm_cvtpd_ps(high));
#endif
}
#endif

#if ISA_IS(sse4)
#define real_round(x, mode) ISA(VEC_JOIN(round_, REAL_SUFFIX))(x, (mode) | SIMDE_MM_FROUND_NO_EXC)
#elif ISA_IS(neon)
/* Native: SIMDe rounds f64 ties away from zero. */
INLINE real real_round(real x, enum rounding mode) {
    return mode == ROUND_NEAREST ? VEC_JOIN(vrndnq_f, REAL_BITS)(x)
           : mode == ROUND_DOWN ? VEC_JOIN(vrndmq_f, REAL_BITS)(x)
           : mode == ROUND_UP ? VEC_JOIN(vrndpq_f, REAL_BITS)(x)
                              : VEC_JOIN(vrndq_f, REAL_BITS)(x);
}
#else
/* SIMDe's fallbacks call libm and leave a signalling NaN unquieted. */
#define real_round software_round
#endif
