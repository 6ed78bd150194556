/* Right kernels in many styles, some under a narrow contract. None may fail. */
#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>

#include "kit.h"

typedef float floats __attribute__((vector_size(16)));

const char kbench_contract[] = "\xef\xbb\xbf# As an editor might save it\r\n"
                               "Square/Float32: contiguous, aligned=16 not-in-place\r\n"
                               "\r\n"
                               "reciprocal/f32: ulp=2; sum: order\n"
                               "sum/f64: nan-bits zero-sign\n"
                               "fmax/f64: nan-bits zero-sign signalling-nans\n"
                               "divide/f32: flags nan-bits item-aligned\n"
                               "clip/i16: contiguous scalar-bounds\n"
                               "clip/u16: contiguous array-bounds\n";

/* Advances its args. */
UNARY(sqrt, f32) {
    for (ptrdiff_t i = 0; i < c.n; i++, c.args[0] += c.steps[0], c.args[1] += c.steps[1])
        right(c, 0, 1);
}

UNARY(sqrt, f64) {
    for (ptrdiff_t i = c.n; i-- > 0;)
        right(c, i, i + 1);
}

/* The last vector overlaps the one before, unless that would be wrong. */
UNARY(negative, i32) {
    bool overlaps = c.n >= 8 && c.args[0] != c.args[1];
    right(c, 0, overlaps ? c.n / 8 * 8 : c.n);
    if (overlaps)
        right(c, c.n - 8, c.n);
}

/* Two passes over the output. */
UNARY(abs, i64) {
    for (ptrdiff_t i = 0; i < c.n; i++)
        put(c, i, get(c, 0, i));
    for (ptrdiff_t i = 0; i < c.n; i++)
        put(c, i, c.one(c.t, get(c, 1, i)));
}

/* Reads between its elements, though not past the last. */
UNARY(negative, u8) {
    for (ptrdiff_t i = 0; i < c.n; i++) {
        if (c.steps[0] >= 4 && i + 1 < c.n)
            touch(at(c, 0, i) + 3);
        right(c, i, i + 1);
    }
}

static void through(bits *scratch, struct call c) {
    for (ptrdiff_t from = 0; from < c.n; from += 64) {
        for (ptrdiff_t i = from; i < c.n && i < from + 64; i++)
            scratch[i - from] = answer(c, i);
        for (ptrdiff_t i = from; i < c.n && i < from + 64; i++)
            put(c, i, scratch[i - from]);
    }
}

BINARY(add, f32) {
    bits scratch[64];
    through(scratch, c);
}

BINARY(add, i64) {
    static _Thread_local bits scratch[64];
    through(scratch, c);
}

BINARY(subtract, i64) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bits scratch[64];
    pthread_mutex_lock(&lock);
    through(scratch, c);
    pthread_mutex_unlock(&lock);
}

static uint16_t floors[1 << 16];

static void fill_floors(void) {
    for (bits x = 0; x < 1 << 16; x++)
        floors[x] = (uint16_t)rule_floor(&types[DTYPE_f16], x);
}

/* A table made on first use, and a count of its calls. */
UNARY(floor, f16) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_long calls;
    calls++;
    pthread_once(&once, fill_floors);
    RIGHT_EXCEPT(true, floors[get(c, 0, i)]);
}

/* Changes the rounding mode, and puts it back. */
UNARY(ceil, f64) {
    int mode = fegetround();
    fesetround(FE_UPWARD);
    right(c, 0, c.n);
    fesetround(mode);
}

/* Stops at the first NaN. */
REDUCTION(max, f32) {
    rule_max(c.t, whole(c), c.args[1]);
}

/* Stops at zero. */
REDUCTION(min, u8) {
    bits least = 255;
    for (ptrdiff_t i = 0; i < c.n && least; i++)
        least = rule_minimum(c.t, least, get(c, 0, i));
    put(c, 0, least);
}

/* Stops at the greatest value. */
REDUCTION(max, u8) {
    bits most = 0;
    for (ptrdiff_t i = 0; i < c.n && most < 255; i++)
        most = rule_maximum(c.t, most, get(c, 0, i));
    put(c, 0, most);
}

UNARY(square, f32) {
    ptrdiff_t body = c.n / 4;
    for (ptrdiff_t i = 0; i < body; i++)
        ((floats *)c.args[1])[i] = ((floats *)c.args[0])[i] * ((floats *)c.args[0])[i];
    right(c, c.n < 4 ? 0 : c.n - 4, c.n);
}

UNARY(reciprocal, f32) {
    RIGHT_EXCEPT((answer(c, i) & 0x7fffffff) - 0x100 < 0x7f000000, answer(c, i) + (bits)i % 5 - 2);
}

/* Sixteen running sums. */
REDUCTION(sum, f32) {
    float lanes[16] = {0}, sum = 0;
    for (ptrdiff_t i = 0; i < c.n; i++)
        lanes[i % 16] += f32_at(at(c, 0, i));
    for (int lane = 0; lane < 16; lane++)
        sum += lanes[lane];
    put(c, 0,
        isnan(sum) && bits_are_nan(c.t, float_sum(c.t, 0, whole(c))) ? float_sum(c.t, 0, whole(c))
                                                                     : from_float(c.t, sum));
}

/* Backwards, and in more precision. */
REDUCTION(sum, f64) {
    long double wide = -0.0L;
    for (ptrdiff_t i = c.n; i-- > 0;)
        wide += f64_at(at(c, 0, i));
    double sum = (double)wide;
    put(c, 0, load_bits(&sum, 8));
}

REDUCTION(sum, f16) {
    float sum = 0;
    for (ptrdiff_t i = 0; i < c.n; i++)
        sum += f16_at(at(c, 0, i));
    put(c, 0, isnan(sum) ? float_sum(c.t, 0, whole(c)) : half_from_double(c.t, sum));
}

BINARY(fmax, f64) {
    for (ptrdiff_t i = 0; i < c.n; i++) {
        double larger_one = fmax(as_double(get(c, 0, i)), as_double(get(c, 1, i)));
        put(c, i, load_bits(&larger_one, 8));
    }
}

/* Its spare lanes divide zero by zero. */
BINARY(divide, f32) {
    for (ptrdiff_t from = 0; from < c.n; from += 4) {
        volatile floats a = {0}, b = {0};
        for (ptrdiff_t i = from; i < c.n && i < from + 4; i++) {
            a[i - from] = *(float *)at(c, 0, i);
            b[i - from] = *(float *)at(c, 1, i);
        }
        volatile floats quotient = a / b;
        for (ptrdiff_t i = from; i < c.n && i < from + 4; i++)
            *(float *)at(c, 2, i) = quotient[i - from];
    }
}

CLIP(i16) {
    c.steps = (const ptrdiff_t[]){2, 0, 0, 2};
    right(c, 0, c.n);
}

CLIP(u16) {
    c.steps = (const ptrdiff_t[]){2, 2, 2, 2};
    right(c, 0, c.n);
}
