/* The AVX-512 back end (F, BW, DQ, VL, VBMI, VBMI2). vec/vec.h says what each primitive means.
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

/* Byte k is byte indices[k] of low and high, side by side. */
INLINE vec_u8 shuffle_two_windows(vec_u8 low, vec_u8 high, vec_u8 indices) {
    return (vec_u8)_mm512_permutex2var_epi8((isa_int)low, (isa_int)indices, (isa_int)high);
}

INLINE vec_u8 merge_windows(vec_u8 others, vec_u8 windows, vec_u8 indices) {
    /* Not the sign of ~indices: GCC computes that into a register that holds the last result, and
     * each pass of a loop then waits for the one before. */
    __mmask64 wanted = _mm512_cmplt_epu8_mask((isa_int)indices, _mm512_set1_epi8(WINDOW_BYTES));
    return (vec_u8)_mm512_mask_permutexvar_epi8((isa_int)others, wanted, (isa_int)indices,
                                                (isa_int)windows);
}

/* shuffle_two_windows in the bytes whose bit is set. The others keep their indices. */
INLINE vec_u8 replace_indices(vec_u8 indices, uint64_t bits, vec_u8 low, vec_u8 high) {
    return (vec_u8)_mm512_mask2_permutex2var_epi8((isa_int)low, (isa_int)indices, bits,
                                                  (isa_int)high);
}

INLINE uint64_t bytes_equal_to(vec_u8 v, uint8_t value) {
    return _mm512_cmpeq_epi8_mask((isa_int)v, _mm512_set1_epi8((char)value));
}

/* Stores the bytes of v whose bit is set. */
INLINE void store_chosen(char *p, uint64_t bits, vec_u8 v) {
    _mm512_mask_storeu_epi8(p, bits, (isa_int)v);
}

INLINE __mmask64 first_bytes(ptrdiff_t size) {
#ifdef __BMI2__
    return _bzhi_u64(UINT64_MAX, (unsigned)size);
#else
    return ((uint64_t)1 << size) - 1;
#endif
}

INLINE vec load_masked(const char *p, ptrdiff_t size, vec others) {
    return (vec)_mm512_mask_loadu_epi8((isa_int)others, first_bytes(size), p);
}

INLINE void store_masked(char *p, ptrdiff_t size, vec v) {
    _mm512_mask_storeu_epi8(p, first_bytes(size), (isa_int)v);
}

#ifdef __AVX512VBMI2__
/* For 0 <= size <= VEC_BYTES. The other bytes are zero. */
INLINE vec_u8 load_first_bytes(const char *p, ptrdiff_t size) {
    return (vec_u8)_mm512_maskz_loadu_epi8(first_bytes(size), p);
}

/* As much of a vector at p as lies before `end`. */
INLINE vec_u8 load_before(const char *end, const char *p) {
    return load_first_bytes(p, end <= p ? 0 : end - p < VEC_BYTES ? end - p : VEC_BYTES);
}

INLINE void store_before(const char *end, char *p, vec_u8 v) {
    store_masked(p, end - p < VEC_BYTES ? end - p : VEC_BYTES, (vec)v);
}

/* Stores a vector that starts with the bytes of v for which `ranks` is under `limits`, and returns
 * how many those are. */
INLINE ptrdiff_t store_ranked(char *p, vec_u8 v, vec_u8 ranks, vec_u8 limits) {
    __mmask64 kept = _mm512_cmplt_epu8_mask((isa_int)ranks, (isa_int)limits);
    /* Merging, since on AMD the zeroing form waits for its destination's last value. */
    UNALIGNED(isa_int, p) = _mm512_mask_compress_epi8((isa_int)v, kept, (isa_int)v);
    return __builtin_popcountll(kept);
}

/* A bit for each of 0 < n <= 64 words that is not zero. */
INLINE uint64_t nonzero_words(const char *words, ptrdiff_t n) {
    uint64_t bits = 0, wanted = first_bytes(n);
    ROLLED
    for (ptrdiff_t i = 0; i < n; i += 8) {
        isa_int v = _mm512_maskz_loadu_epi64((__mmask8)(wanted >> i), words + 8 * i);
        bits |= (uint64_t)_mm512_test_epi64_mask(v, v) << i;
    }
    return bits;
}

/* Stores a vector that starts with the `labels` of those among 32 words at `words` that are not
 * zero and have their bit in `wanted`, and returns how many those are. */
INLINE ptrdiff_t store_nonzero_labels(uint16_t *p, const char *words, vec_u16 labels,
                                      uint32_t wanted) {
    __mmask16 eights[4];
    UNROLLED
    for (ptrdiff_t k = 0; k < 4; k++) {
        isa_int v = UNALIGNED(isa_int, words + k * VEC_BYTES);
        __asm__("" : "+v"(v)); /* or GCC loads it twice */
        eights[k] = _mm512_test_epi64_mask(v, v);
    }
    __mmask32 kept = wanted & _mm512_kunpackw(_mm512_kunpackb(eights[3], eights[2]),
                                              _mm512_kunpackb(eights[1], eights[0]));
    UNALIGNED(isa_int, p) = _mm512_mask_compress_epi16((isa_int)labels, kept, (isa_int)labels);
    return __builtin_popcount(kept);
}
#endif

INLINE void store_low_half(char *p, vec_u8 v) {
    UNALIGNED(__m256i, p) = _mm512_castsi512_si256((isa_int)v);
}

INLINE void store_streaming(char *p, vec v) {
    _mm512_stream_si512((void *)p, (isa_int)v);
}

INLINE bool any(mask m) {
    return _mm512_test_epi32_mask((isa_int)m, (isa_int)m) != 0;
}

INLINE bool any_above(vec_u64 a, vec_u64 b) {
    return _mm512_cmpgt_epu64_mask((isa_int)a, (isa_int)b) != 0;
}

/* v, plus 1 in the lanes where x > limit. */
INLINE vec_u16 increment_where_above(vec_u16 v, vec_u16 x, uint16_t limit) {
    __mmask32 where = _mm512_cmpgt_epu16_mask((isa_int)x, (isa_int)((vec_u16){0} + limit));
    return (vec_u16)_mm512_mask_add_epi16((isa_int)v, where, (isa_int)v, _mm512_set1_epi16(1));
}

INLINE vec_u16 choose_where_above(vec_u16 x, uint16_t limit, vec_u16 yes, vec_u16 no) {
    __mmask32 where = _mm512_cmpgt_epu16_mask((isa_int)x, (isa_int)((vec_u16){0} + limit));
    return (vec_u16)_mm512_mask_blend_epi16(where, (isa_int)no, (isa_int)yes);
}

INLINE bool all(mask m) {
    return !any(~m);
}

INLINE real estimate_inverse_sqrt(real x) {
    return ISA(VEC_JOIN(rsqrt14_, REAL_SUFFIX))(x);
}

INLINE __m256 half_of_reals(real x, ptrdiff_t which) {
    return which ? _mm512_extractf32x8_ps((__m512)x, 1) : _mm512_castps512_ps256((__m512)x);
}

#if REAL_BITS == 32
/* In this form GCC sees through join_halves. A memcpy would send v by way of the stack. */
INLINE __m256i half_of(vec v, ptrdiff_t which) {
    vec_u64 x =
        which ? SHUFFLE(vec_u64, (vec_u64)v, (vec_u64)v, 4, 5, 6, 7, 4, 5, 6, 7) : (vec_u64)v;
    return (__m256i)(__v4du){x[0], x[1], x[2], x[3]};
}

INLINE vec join_halves(__v4du a, __v4du b) {
    __asm__("" : "+v"(a), "+v"(b)); /* converting straight to memory runs at half the rate on AMD */
    return (vec)(vec_u64){a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]};
}

INLINE real widen_sixteen(__m256i halves, int format) {
    return format == FORMAT_f16 ? (real)_mm512_cvtph_ps(halves)
                                : (real)((vec_u32)_mm512_cvtepu16_epi32(halves) << 16);
}

INLINE real widen_halves(vec v, int which, int format) {
    return widen_sixteen(half_of(v, which), format);
}

INLINE __m256 widen_eight(const char *p) {
    __m128i halves = UNALIGNED(__m128i, p);
    return LANE_IS_F16 ? _mm256_cvtph_ps(halves)
                       : (__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(halves), 16);
}

/* Eight halves or f32 from each place, as floats. */
INLINE real load_two_groups(const char *low, const char *high) {
    if (LANE_IS_HALF)
        return widen_sixteen(_mm256_set_m128i(UNALIGNED(__m128i, high), UNALIGNED(__m128i, low)),
                             FRACTION_BITS);
    return _mm512_insertf32x8(_mm512_castps256_ps512(UNALIGNED(__m256, low)),
                              UNALIGNED(__m256, high), 1);
}

/* One of a's groups of eight bf16 or f32, and then the same one of b's, as floats. */
INLINE real pair_groups(vec a, vec b, int group) {
#define FROM_BOTH(i) ((i) / 16 * 32 + (i) / 2 % 8)
    const __mmask32 upper_halves = 0xaaaaaaaa;
    vec_u16 indices = (vec_u16){EACH_16(FROM_BOTH)} + (uint16_t)(8 * group);
    if (LANE_IS_BF16)
        return (real)_mm512_maskz_permutex2var_epi16(upper_halves, (isa_int)a, (isa_int)indices,
                                                     (isa_int)b);
    return group ? _mm512_shuffle_f32x4((real)a, (real)b, 0xee)
                 : _mm512_shuffle_f32x4((real)a, (real)b, 0x44);
}

INLINE vec narrow_to_f16(real low, real high) {
    return join_halves((__v4du)_mm512_cvtps_ph(low, 0), (__v4du)_mm512_cvtps_ph(high, 0));
}

INLINE vec_f64 widen_floats(real x, int which) {
    return _mm512_cvtps_pd((__m256)half_of((vec)x, which));
}

INLINE real narrow_doubles(vec_f64 low, vec_f64 high) {
    return (real)join_halves((__v4du)_mm512_cvtpd_ps(low), (__v4du)_mm512_cvtpd_ps(high));
}
#endif

#if LANE_IS_HALF
/* v, negated in the lanes where x <= limit. */
INLINE ivec negate_where_at_most(ivec v, ivec x, ivec limit) {
    __mmask32 where = _mm512_cmple_epi16_mask((isa_int)x, (isa_int)limit);
    return (ivec)_mm512_mask_sub_epi16((isa_int)v, where, (isa_int){0}, (isa_int)v);
}

INLINE ivec negate_where_at_most_unsigned(ivec v, uvec x, uvec limit) {
    __mmask32 where = _mm512_cmple_epu16_mask((isa_int)x, (isa_int)limit);
    return (ivec)_mm512_mask_sub_epi16((isa_int)v, where, (isa_int){0}, (isa_int)v);
}
#endif

#if LANE_IS_F16
INLINE real estimate_inverse(real x) {
    return _mm512_rcp14_ps(x);
}

/* Each lane gets the entry of a table for its f16 exponent. */
INLINE isa_int look_up(uvec table, vec x) {
    return _mm512_permutexvar_epi16((isa_int)((uvec)x >> FRACTION_BITS), (isa_int)table);
}

/* The same by a byte shuffle, which Intel does at twice the rate. Its indices cost one step more.
 */
INLINE isa_int look_up_bytes(uvec table, vec x) {
#define FROM_BIT_9(i) ((i) / 2 % 4 * 16 + 9)
    isa_int doubled =
        _mm512_multishift_epi64_epi8((isa_int)(vec_u8){EACH_8(FROM_BIT_9)}, (isa_int)x);
    return (isa_int)shuffle_windows((vec_u8)table, (vec_u8)(((vec_u16)doubled & 0x3e3e) | 0x0100));
}

/* As look_up, with a table for each sign. */
INLINE isa_int look_up_signed(uvec positive, uvec negative, vec x) {
    return _mm512_permutex2var_epi16((isa_int)positive, (isa_int)((uvec)x >> FRACTION_BITS),
                                     (isa_int)negative);
}

/* One Newton step from the estimate, as refine_sqrt in ops/sqrt.h, but with no clamps: zeros and
 * +inf make NaNs, which raise no flag and are then replaced. */
INLINE real sqrt_for_half(real x) {
    enum { QUIETLY = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC, KEEP_ZERO_AND_INF = 0x100100 };
    real estimate = _mm512_rsqrt14_ps(x), root = _mm512_mul_round_ps(x, estimate, QUIETLY);
    real residual = _mm512_fnmadd_round_ps(root, root, x, QUIETLY);
    root = _mm512_fmadd_round_ps(residual, estimate * 0.5F, root, QUIETLY);
    return _mm512_fixupimm_ps(root, x, _mm512_set1_epi32(KEEP_ZERO_AND_INF), 0);
}
#endif

#define real_round(x, mode) ISA(VEC_JOIN(roundscale_, REAL_SUFFIX))(x, (mode) | _MM_FROUND_NO_EXC)

/* A nibble for each class of input, from the lowest: quiet and signalling NaN become +0 (8);
 * zero and one stay (0); -inf and +inf become the finite extremes (F, E); the rest stay. */
INLINE real real_make_finite(real x) {
    return ISA(VEC_JOIN(fixupimm_, REAL_SUFFIX))(x, x, _mm512_set1_epi32(0x00ef0088), 0);
}
