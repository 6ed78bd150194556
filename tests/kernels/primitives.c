/* Each primitive of the vector layer, against its meaning in scalar C. */
#include "primitives.h"

#include <math.h>
#include <string.h>

#include "core/half.h"
#include "core/random.h"
#include "kernels/simd.h"

#define QUOTE(text) #text
#define NAME_OF(macro) QUOTE(macro)

#define FORMAT (&dtypes[VEC_JOIN(DTYPE_, VEC_DTYPE)])

static const char *failure;
static uint64_t seed = 1;

static void expect(bool holds, const char *condition) {
    if (!holds && !failure)
        failure = condition;
}
#define EXPECT(condition) expect(condition, #condition)
#define EXPECT_EACH(count, condition)                                                              \
    for (ptrdiff_t i = 0; i < (count); i++)                                                        \
    expect(condition, #condition)

static vec random_vec(void) {
    vec_u64 words = {0};
    for (int i = 0; i < VEC_BYTES / 8; i++)
        words[i] = random_next(&seed);
    return (vec)words;
}

static bool same(vec a, vec b) {
    const void *one = &a, *other = &b;
    return memcmp(one, other, VEC_BYTES) == 0;
}

enum { MEMORY = 2048, MIDDLE = MEMORY / 2 + 1 };
static char memory[MEMORY], before[MEMORY];

static void scramble_memory(void) {
    for (int at = 0; at < MEMORY; at += VEC_BYTES)
        store(memory + at, random_vec());
    memcpy(before, memory, MEMORY);
}

static ulane lane_at(const char *p) {
    return UNALIGNED(ulane, p);
}

static void check_integers(uvec a, uvec b) {
    ivec x = (ivec)a, y = (ivec)b;
    mask where = (mask)(x > y);
    EXPECT_EACH(LANES, signed_max(x, y)[i] == (x[i] > y[i] ? x[i] : y[i]));
    EXPECT_EACH(LANES, signed_min(x, y)[i] == (x[i] < y[i] ? x[i] : y[i]));
    EXPECT_EACH(LANES, unsigned_max(a, b)[i] == (a[i] > b[i] ? a[i] : b[i]));
    EXPECT_EACH(LANES, unsigned_min(a, b)[i] == (a[i] < b[i] ? a[i] : b[i]));
    EXPECT(same(blend(where, (vec)x, (vec)y), (vec)signed_max(x, y)));
    EXPECT_EACH(LANES, clear(x, where)[i] == (where[i] ? 0 : x[i]));
    EXPECT_EACH(LANES, ((uvec)splat(a[0]))[i] == a[0] && ((uvec)constant(a[0]))[i] == a[0]);
    vec_u16 u = (vec_u16)a, v = (vec_u16)b;
    EXPECT_EACH(VEC_BYTES / 2, multiply_high(u, v)[i] == (uint32_t)u[i] * v[i] >> 16);
    for (int distance = 1; distance < VEC_BYTES; distance *= 2)
        EXPECT_EACH(VEC_BYTES,
                    ((vec_u8)swap_neighbours((vec)a, distance))[i] == ((vec_u8)a)[i ^ distance]);
}

static void check_masks(void) {
    EXPECT(!any((mask){0}));
    for (int k = 0; k < LANES; k++) {
        mask one = {0};
        one[k] = -1;
        EXPECT(any(one));
#if VEC_ESTIMATES
        EXPECT(!all(~one) && all(one | ~one));
#endif
    }
}

static void check_windows(void) {
    const char *p = memory + MIDDLE;
    vec_u8 indices = (vec_u8)random_vec() % WINDOW_BYTES, windows = load_windows(p, -37);
    EXPECT_EACH(VEC_BYTES, windows[i] == (uint8_t)p[i % WINDOW_BYTES - i / WINDOW_BYTES * 37]);
    EXPECT_EACH(VEC_BYTES, load_repeated(p, 16)[i] == (uint8_t)p[i % 16]);
    EXPECT_EACH(VEC_BYTES, load_repeated(p, VEC_BYTES > 16 ? 32 : 16)[i] == (uint8_t)p[i % 32]);
    vec_u8 shuffled = shuffle_windows(windows, indices);
    EXPECT_EACH(VEC_BYTES, shuffled[i] == windows[i / WINDOW_BYTES * WINDOW_BYTES + indices[i]]);
    vec_u8 kept = (vec_u8)((vec_i8)random_vec() < 0), others = (vec_u8)random_vec() & kept;
    EXPECT(same((vec)merge_windows(others, windows, indices | kept),
                (vec)(others | (shuffled & ~kept))));
}

static void check_whole_stores(vec v) {
    _Alignas(64) char aligned[VEC_BYTES];
    store_streaming(aligned, v);
    finish_streaming();
    EXPECT(same(load(aligned), v));
    store_narrowed(memory + MIDDLE, v);
    EXPECT(same(load_once(memory + MIDDLE), v));
}

static void check_short(ptrdiff_t size) {
    scramble_memory();
    vec v = load_short(before + 3, size);
    EXPECT_EACH(LANES, memmem(before + 3, (size_t)size, (char *)&v + i * LANE_BYTES, LANE_BYTES));
    store_short(memory + MIDDLE, size, v);
    memcpy(before + MIDDLE, before + 3, (size_t)size);
    EXPECT(memcmp(memory, before, MEMORY) == 0);
}

static void check_step(ptrdiff_t step) {
    char *p = memory + MIDDLE;
    struct picker picker;
    prepare_picker(&picker, step, PTRDIFF_MAX);
    uvec gathered = (uvec)gather(p, step);
    EXPECT_EACH(LANES, gathered[i] == lane_at(p + i * step));
    EXPECT(same(load_strided(&picker, p, step), (vec)gathered));
    if (step > -LANE_BYTES && step < LANE_BYTES)
        return;
    uvec v = (uvec)random_vec();
    scatter(p, step, (vec)v);
    for (ptrdiff_t i = 0; i < LANES; i++)
        UNALIGNED(ulane, before + MIDDLE + i * step) = v[i];
    EXPECT(memcmp(memory, before, MEMORY) == 0);
#if VEC_MASKS
    if (!suits_placer(step))
        return;
    struct placer placer;
    fill_placer(&placer, step);
    place(&placer, p, (vec)~v);
    scatter(before + MIDDLE, step, (vec)~v);
    EXPECT(memcmp(memory, before, MEMORY) == 0);
#endif
}

static void check_memory(void) {
    for (ptrdiff_t size = LANE_BYTES; size < VEC_BYTES; size += LANE_BYTES)
        check_short(size);
    for (ptrdiff_t step = -14 * LANE_BYTES; step <= 14 * LANE_BYTES; step++)
        check_step(step);
    const char *p = memory + MIDDLE;
    EXPECT(same(load_at_step(p, -LANE_BYTES), gather(p, -LANE_BYTES)));
    EXPECT(same(load_at_step(p, 2 * LANE_BYTES), gather(p, 2 * LANE_BYTES)));
    EXPECT(same(load_at_step(p, -3 * LANE_BYTES), gather(p, -3 * LANE_BYTES)));
}

#if LANE_IS_FLOAT
enum { REAL_LANES = sizeof(real) / sizeof(real_lane) };

static bool same_number(double a, double b) {
    return a == b && !signbit(a) == !signbit(b);
}

/* Quarters of either sign, so ties and zeros are common, or numbers around the last fraction. */
static real random_reals(void) {
    real x = {0};
    for (int i = 0; i < REAL_LANES; i++) {
        uint64_t bits = random_next(&seed);
        double base = bits & 2 ? 0 : REAL_BITS == 64 ? 0x1p52 - 2 : 0x1p23 - 2;
        x[i] = (real_lane)((base + (double)(bits >> 60) / 4) * (bits & 1 ? 1 : -1));
    }
    return x;
}

static void check_reals(real x) {
    EXPECT_EACH(REAL_LANES, same_number(real_round(x, ROUND_NEAREST)[i], rint(x[i])));
    EXPECT_EACH(REAL_LANES, same_number(real_round(x, ROUND_DOWN)[i], floor(x[i])));
    EXPECT_EACH(REAL_LANES, same_number(real_round(x, ROUND_UP)[i], ceil(x[i])));
    EXPECT_EACH(REAL_LANES, same_number(real_round(x, ROUND_TO_ZERO)[i], trunc(x[i])));
    real positive = x * x + 1;
    EXPECT_EACH(REAL_LANES, real_sqrt(positive)[i] == (real_lane)sqrt(positive[i]));
#if VEC_ESTIMATES
    EXPECT_EACH(REAL_LANES,
                fabs(estimate_inverse_sqrt(positive)[i] * sqrt(positive[i]) - 1) <= 0x1.801p-12);
    real product = x * positive, error = subtract_product(product, x, positive);
    EXPECT_EACH(REAL_LANES, error[i] == (real_lane)fma(-x[i], positive[i], product[i]));
    EXPECT_EACH(REAL_LANES, multiply_add(x, positive, -product)[i] == -error[i]);
#endif
}
#endif

#if LANE_IS_HALF
static void check_halves(uvec bits) {
    vec x = (vec)bits, other = random_vec();
    real low = widen_low(x), high = widen_high(x);
    uvec back = (uvec)narrow_to_f16(low, high);
    for (int i = 0; i < LANES; i++) {
        double value = half_to_float(FORMAT, bits[i]),
               rival = half_to_float(FORMAT, ((uvec)other)[i]);
        float wide = i < REAL_LANES ? low[i] : high[i - REAL_LANES];
        EXPECT(isnan(value) ? isnan(wide) : same_number(wide, value));
        EXPECT(back[i] == (isnan(value) ? bits[i] | QUIET_BIT : bits[i]));
        EXPECT(!is_nan(x)[i] == !isnan(value));
        EXPECT(isnan(value) || isnan(rival) ||
               (order_key(x)[i] > order_key(other)[i]) == (value > rival));
    }
    if (bits[0] >= INFINITY_BITS - LANES)
        return;
    /* Halfway to the next f16, and one f32 to either side. */
    real tie_low = (low + widen_low(x + 1)) / 2, tie_high = (high + widen_high(x + 1)) / 2;
    EXPECT(same(narrow_to_f16(tie_low, tie_high), (x + 1) & ~1));
    EXPECT(same(narrow_to_f16((real)((vec_i32)tie_low - 1), (real)((vec_i32)tie_high - 1)), x));
    EXPECT(same(narrow_to_f16((real)((vec_i32)tie_low + 1), (real)((vec_i32)tie_high + 1)), x + 1));
}

#if VEC_ESTIMATES
/* Every estimate that a CPU may give for x, which is from 1 to 4, ends in the divider's f16. */
static void check_refinement(float value) {
    const real zero = {0}, x = zero + value;
    vec expected = narrow_to_f16(exact_sqrt(x), exact_reciprocal(x));
    real root = zero + (float)((1 - 0x1.8p-12) / sqrt(value)),
         inverse = zero + (float)((1 - 0x1.8p-12) / value);
    vec_i32 offsets = {EACH_32(LANE_INDEX)};
    for (; offsets[0] <= 3 << 12; offsets += REAL_LANES) {
        real one = (real)((vec_i32)root + offsets), other = (real)((vec_i32)inverse + offsets);
        one = ISA_REAL(min_)(one, zero + (float)((1 + 0x1.8p-12) / sqrt(value)));
        other = ISA_REAL(min_)(other, zero + (float)((1 + 0x1.8p-12) / value));
        EXPECT(!any(narrow_to_f16(refine_sqrt(x, one), refine_reciprocal(x, other)) != expected));
    }
    EXPECT(fabs(estimate_inverse(x)[0] * (double)value - 1) <= 0x1.8p-12);
}
#endif
#elif LANE_IS_FLOAT
static void check_order(vec a, vec b) {
    EXPECT_EACH(LANES, ((uvec)greater_of(a, b))[i] == ((uvec)(a[i] > b[i] ? a : b))[i]);
    EXPECT_EACH(LANES, ((uvec)lesser_of(a, b))[i] == ((uvec)(a[i] < b[i] ? a : b))[i]);
    EXPECT_EACH(LANES, !is_nan(a)[i] == !isnan(a[i]));
}
#endif

static const char *check_primitives(void) {
    check_masks();
    check_memory();
    for (int round = 0; round < 200; round++) {
        check_integers((uvec)random_vec(), (uvec)random_vec());
        check_windows();
        check_whole_stores(random_vec());
#if LANE_IS_FLOAT
        check_reals(random_reals());
#endif
#if LANE_IS_FLOAT && !LANE_IS_HALF
        check_order(random_reals() / random_reals(), random_reals() / random_reals());
#endif
    }
#if LANE_IS_HALF
    for (int first = 0; first < 1 << 16; first += LANES)
        check_halves((uvec){EACH_LANE(LANE_INDEX)} + (ulane)first);
#if VEC_ESTIMATES
    for (ulane bits = 0x3c00; bits < 0x4400; bits++)
        check_refinement(half_to_float(FORMAT, bits));
#endif
#endif
    return failure;
}

PRIMITIVE_CHECK static const struct primitive_check row = {NAME_OF(VEC_ISA), NAME_OF(VEC_DTYPE),
                                                           check_primitives};
