/* Ops that kbench has never heard of. Each has a reference, a right kernel and a faulty one, and
 * kernels.kbench declares them. The faults of the first five are from public bug reports. */
#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Defines NAME_right and NAME_faulty from a function whose first parameter says which it is. */
#define BOTH(type, name, parameters, ...)                                                          \
    type name##_right parameters {                                                                 \
        return name(false, __VA_ARGS__);                                                           \
    }                                                                                              \
    type name##_faulty parameters {                                                                \
        return name(true, __VA_ARGS__);                                                            \
    }

enum { LANES = 8, BLOCK = 32 };

static float with_sign_of_divisor(float rest, float b) {
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

void remainder_c(const float *a, const float *b, float *out, size_t n) {
    for (size_t i = 0; i < n; i++)
        out[i] = with_sign_of_divisor(fmodf(a[i], b[i]), b[i]);
}

/* pytorch#198057: whole vectors take a shortcut, so 5.5 % inf is a NaN and 1e20 % 3 is 0. */
static void remainders(bool faulty, const float *a, const float *b, float *out, size_t n) {
    remainder_c(a, b, out, n);
    for (size_t i = 0; faulty && i < n / LANES * LANES; i++)
        if (!(fabsf(a[i] / b[i]) < 0x1p23F) || isinf(b[i]))
            out[i] = a[i] - b[i] * floorf(a[i] / b[i]);
}
BOTH(void, remainders, (const float *a, const float *b, float *out, size_t n), a, b, out, n)

bool any_c(const bool *x, size_t n) {
    bool found = false;
    for (size_t i = 0; i < n; i++)
        found |= x[i];
    return found;
}

/* numpy#26197: a mask of 64 bits is compared in 32, so 64 times false gives true. */
static bool any(bool faulty, const bool *x, size_t n) {
    size_t i = 0;
    for (; i + 64 <= n; i += 64) {
        uint64_t zeros = 0;
        for (size_t lane = 0; lane < 64; lane++)
            zeros |= (uint64_t)!x[i + lane] << lane;
        if (zeros != (faulty ? UINT32_MAX : UINT64_MAX))
            return true;
    }
    return any_c(x + i, n - i);
}
BOTH(bool, any, (const bool *x, size_t n), x, n)

void saturate_c(const int16_t *x, uint8_t *out, int n) {
    for (int i = 0; i < n; i++)
        out[i] = (uint8_t)(x[i] < 0 ? 0 : x[i] > 255 ? 255 : x[i]);
}

/* opencv#10137: whole vectors wrap. */
static void saturate(bool faulty, const int16_t *x, uint8_t *out, int n) {
    saturate_c(x, out, n);
    for (int i = 0; faulty && i < n / 16 * 16; i++)
        out[i] = (uint8_t)x[i];
}
BOTH(void, saturate, (const int16_t *x, uint8_t *out, int n), x, out, n)

static float from_bf16(uint16_t bits) {
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits << 16}, sizeof value);
    return value;
}

static float total_of(const float *sums) {
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
           ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

/* NumKong#301: the tail's mask counts pairs, and drops the rest. */
static float distance(bool faulty, const uint16_t *a, const uint16_t *b, size_t n) {
    float sums[LANES] = {0};
    for (size_t i = 0; i < (faulty ? n - n % LANES / 2 : n); i++) {
        float difference = from_bf16(a[i]) - from_bf16(b[i]);
        sums[i % LANES] = fmaf(difference, difference, sums[i % LANES]);
    }
    return total_of(sums);
}
BOTH(float, distance, (const uint16_t *a, const uint16_t *b, size_t n), a, b, n)

/* oneDNN#468: the mask for the last channels is wrong for some numbers of them. */
static void pool(bool faulty, const int8_t *x, int8_t *out, size_t rows, size_t channels) {
    size_t rest = channels % 16, loaded = channels - (faulty && rest > 8 && rest % 4 == 2);
    memset(out, INT8_MIN, channels);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < loaded; i++)
            out[i] = (int8_t)(x[row * channels + i] > out[i] ? x[row * channels + i] : out[i]);
}
BOTH(void, pool, (const int8_t *x, int8_t *out, size_t rows, size_t channels), x, out, rows,
     channels)

void pool_c(const int8_t *x, int8_t *out, size_t rows, size_t channels) {
    for (size_t i = 0; i < channels; i++) {
        out[i] = INT8_MIN;
        for (size_t row = 0; row < rows; row++)
            if (x[row * channels + i] > out[i])
                out[i] = x[row * channels + i];
    }
}

uint32_t argmax_c(const float *x, uint32_t n) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < n; i++)
        best = x[i] > x[best] ? i : best;
    return best;
}

/* The fault: of equal lanes it takes the first lane, which need not hold the first index. */
static uint32_t argmax(bool faulty, const float *x, uint32_t n) {
    uint32_t best = 0;
    for (uint32_t lane = 0; lane < LANES && lane < n; lane++) {
        uint32_t own = lane;
        for (size_t i = lane; i < n; i += LANES)
            own = x[i] > x[own] ? (uint32_t)i : own;
        if (x[own] > x[best] || (!faulty && x[own] == x[best] && own < best))
            best = own;
    }
    return best;
}
BOTH(uint32_t, argmax, (const float *x, uint32_t n), x, n)

void softmax_c(const float *x, float *y, size_t n) {
    float greatest = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        greatest = x[i] > greatest ? x[i] : greatest;
    for (size_t i = 0; i < n; i++)
        sum += y[i] = expf(x[i] - greatest);
    for (size_t i = 0; i < n; i++)
        y[i] = (float)(y[i] / sum);
}

/* The fault: the greatest starts from 0, so very negative inputs all underflow. */
static void softmax(bool faulty, const float *x, float *y, size_t n) {
    float greatest = faulty ? 0 : -INFINITY;
    double sum = 0;
    for (size_t i = n; i-- > 0;)
        greatest = x[i] > greatest ? x[i] : greatest;
    for (size_t i = n; i-- > 0;)
        sum += y[i] = expf(x[i] - greatest);
    for (size_t i = 0; i < n; i++)
        y[i] *= (float)(1 / sum);
}
BOTH(void, softmax, (const float *x, float *y, size_t n), x, y, n)

float complex cdot_c(const float complex *a, const float complex *b, unsigned n) {
    float complex sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The fault: an odd last element is conjugated. */
static float complex cdot(bool faulty, const float *a, const float *b, unsigned n) {
    float real[LANES] = {0}, imaginary[LANES] = {0};
    for (size_t i = 0; i < n; i++) {
        float b_imaginary =
            faulty && n % 2 && i + 1 == n && n > LANES ? -b[2 * i + 1] : b[2 * i + 1];
        real[i % LANES] += fmaf(a[2 * i], b[2 * i], -a[2 * i + 1] * b_imaginary);
        imaginary[i % LANES] += fmaf(a[2 * i], b_imaginary, a[2 * i + 1] * b[2 * i]);
    }
    return total_of(real) + total_of(imaginary) * I;
}
BOTH(float complex, cdot, (const float *a, const float *b, unsigned n), a, b, n)

/* The fault: a block of zeros divides by its scale all the same. */
static void quantise(bool faulty, const float *x, int8_t *q, float *scales, int64_t n) {
    for (int64_t block = 0; block < n / BLOCK; block++, x += BLOCK, q += BLOCK) {
        float largest = 0;
        for (int i = 0; i < BLOCK; i++)
            largest = fabsf(x[i]) > largest ? fabsf(x[i]) : largest;
        scales[block] = largest / 127;
        for (int i = 0; i < BLOCK; i++)
            q[i] = (int8_t)(largest > 0 ? lrintf(x[i] / largest * 127) : faulty ? INT8_MIN : 0);
    }
}
BOTH(void, quantise, (const float *x, int8_t *q, float *scales, int64_t n), x, q, scales, n)

void quantise_c(const float *x, int8_t *q, float *scales, int64_t n) {
    quantise(false, x, q, scales, n);
}

void gather_c(const float *table, size_t m, const int32_t *indices, float *out, size_t n) {
    (void)m;
    for (size_t i = 0; i < n; i++)
        out[i] = table[indices[i]];
}

void gather_prepare(const float *table, size_t m, int32_t *indices, const float *out, size_t n) {
    (void)table, (void)out;
    for (size_t i = 0; i < n; i++)
        indices[i] = (int32_t)((uint32_t)indices[i] % m);
}

/* The fault: it keeps 16 bits of an index. */
static void gather(bool faulty, const float *table, size_t m, const int32_t *indices, float *out,
                   size_t n) {
    (void)m;
    for (size_t i = n; i-- > 0;)
        out[i] = table[faulty ? (uint16_t)indices[i] : indices[i]];
}
BOTH(void, gather, (const float *table, size_t m, const int32_t *indices, float *out, size_t n),
     table, m, indices, out, n)

/* The fault: its path for unit steps looks at only one of them. */
static void axpy(bool faulty, int n, float a, const float *x, int incx, float *y, int incy) {
    if (faulty && incx == 1 && n >= BLOCK)
        incy = 1;
    for (int i = 0; i < n; i++)
        y[(ptrdiff_t)i * incy] = fmaf(a, x[(ptrdiff_t)i * incx], y[(ptrdiff_t)i * incy]);
}
BOTH(void, axpy, (int n, float a, const float *x, int incx, float *y, int incy), n, a, x, incx, y,
     incy)

void scan_c(const float *x, float *y, size_t n) {
    for (size_t i = 0; i < n; i++)
        y[i] = i ? y[i - 1] + x[i] : x[i];
}

/* The fault: the carry into a new block lacks one element, which no bound on rounding shows. */
static void scan(bool faulty, const float *x, float *y, size_t n) {
    double sum = 0;
    for (size_t i = 0; i < n; i++) {
        sum -= faulty && i && i % 16384 == 0 ? x[i - 1] : 0;
        y[i] = (float)(sum += x[i]);
    }
}
BOTH(void, scan, (const float *x, float *y, size_t n), x, y, n)

static void normalise_by(size_t lanes, float epsilon, const float *x, float *y, size_t n) {
    float sums[LANES] = {0}, squares[LANES] = {0};
    for (size_t i = 0; i < n; i++)
        sums[i & (lanes - 1)] += x[i];
    float mean = total_of(sums) / (float)n;
    for (size_t i = 0; i < n; i++)
        squares[i & (lanes - 1)] += (x[i] - mean) * (x[i] - mean);
    float spread = sqrtf(total_of(squares) / (float)n + epsilon);
    for (size_t i = 0; i < n; i++)
        y[i] = (x[i] - mean) / spread;
}

void normalise_c(const float *x, float *y, size_t n) {
    normalise_by(1, 1e-5F, x, y, n);
}

/* On equal values, a mean that is one ulp off rightly changes every result. The fault: epsilon. */
static void normalise(bool faulty, const float *x, float *y, size_t n) {
    normalise_by(LANES, faulty ? 1e-6F : 1e-5F, x, y, n);
}
BOTH(void, normalise, (const float *x, float *y, size_t n), x, y, n)

/* The fault: the ninth tap is lost. */
static void fir(bool faulty, const int8_t *x, const int8_t *h, int taps, int32_t *y, int n) {
    for (int i = 0; i < n; i++) {
        uint32_t sum = 0;
        for (int k = 0; k < taps; k++)
            sum += faulty && k == LANES ? 0 : (uint32_t)(x[(size_t)i + (size_t)k] * h[k]);
        y[i] = (int32_t)sum;
    }
}
BOTH(void, fir, (const int8_t *x, const int8_t *h, int taps, int32_t *y, int n), x, h, taps, y, n)

void fir_c(const int8_t *x, const int8_t *h, int taps, int32_t *y, int n) {
    fir(false, x, h, taps, y, n);
}

/* The fault: a last byte that is not full is left alone. */
static void signs(bool faulty, const int32_t *x, uint8_t *mask, size_t n) {
    for (size_t i = 0; i < (faulty ? n / 8 * 8 : n); i++)
        mask[i / 8] = (uint8_t)((i % 8 ? mask[i / 8] : 0) | (x[i] < 0) << i % 8);
}
BOTH(void, signs, (const int32_t *x, uint8_t *mask, size_t n), x, mask, n)

void signs_c(const int32_t *x, uint8_t *mask, size_t n) {
    signs(false, x, mask, n);
}

/* From here on are right kernels that need an honest contract. This one keeps 16 bits of n. */
static void negate(bool faulty, float *out, const float *x, unsigned n) {
    for (unsigned i = 0; i < (faulty ? (uint16_t)n : n); i++)
        out[i] = -x[i];
}
BOTH(void, negate, (float *out, const float *x, unsigned n), out, x, n)

/* The fault: the seventh element of a tail is the lesser. */
static void greater(bool faulty, size_t bytes, const float *a, const float *b, float *out) {
    size_t n = bytes / sizeof *a;
    for (size_t i = 0; i < n; i++)
        out[i] = (a[i] > b[i]) != (faulty && i == n / LANES * LANES + 6) ? a[i] : b[i];
}
BOTH(void, greater, (size_t bytes, const float *a, const float *b, float *out), bytes, a, b, out)

/* The fault: past 2^20 elements it loses one of its sums. */
static float dot(bool faulty, const float *x, const float *y, size_t n) {
    float sums[LANES] = {0};
    for (size_t i = 0; i < n; i++)
        sums[i % LANES] = fmaf(x[i], y[i], sums[i % LANES]);
    sums[3] = faulty && n > 1 << 20 ? 0 : sums[3];
    return total_of(sums);
}
BOTH(float, dot, (const float *x, const float *y, size_t n), x, y, n)

static float from_f16(uint16_t bits) {
    float size = from_bf16(0);
    memcpy(&size, &(uint32_t){(bits & 0x7fffU) << 13}, sizeof size);
    return (bits >> 15 ? -size : size) * 0x1p112F;
}

/* llama.cpp#16518: from 16 elements on, the arguments of the multiply-add are swapped. */
static float half_dot(bool faulty, int n, const uint16_t *x, const uint16_t *y) {
    float sums[LANES] = {0};
    for (int i = 0; i < n; i++) {
        float *sum = &sums[i % LANES];
        *sum = faulty && n >= 16 ? fmaf(*sum, from_f16(x[i]), from_f16(y[i]))
                                 : fmaf(from_f16(x[i]), from_f16(y[i]), *sum);
    }
    return total_of(sums);
}
BOTH(float, half_dot, (int n, const uint16_t *x, const uint16_t *y), n, x, y)

/* The fault: a step of 3 is taken for 2. */
static void magnitude(bool faulty, const double *x, ptrdiff_t step, double *out, ptrdiff_t n) {
    for (ptrdiff_t i = 0; i < n; i++)
        out[i] = fabs(x[i * (faulty && step == 3 ? 2 : step)]);
}
BOTH(void, magnitude, (const double *x, ptrdiff_t step, double *out, ptrdiff_t n), x, step, out, n)
