#include "reference/exact.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "core/number.h"
#include "core/random.h"
#include "reference/math_functions.h"

enum { MPFR_BITS = 120, FRACTION_BITS = 40, REMEMBERED = 1 << 15, PLATEAU = 512 };

/* The relative errors allowed to the C library: at least 64 ulps in double and 16 in long double.
 * The largest that glibc lists for these functions is 5. */
static const double double_error = 64 * DBL_EPSILON, long_double_error = 16 * LDBL_EPSILON;

/* In last places. It covers an estimate that underflowed, and the rounding of a fraction. */
static const double least_doubt = 0x1p-45;

static int least_exponent(const struct dtype *format) {
    return 1 - exponent_bias(format) - format->fraction_bits;
}

/* Of a number from 2^binade to 2^(binade + 1). Past the largest float, it stays that float's. */
static int last_place(const struct dtype *format, long binade) {
    int bias = exponent_bias(format);
    return (int)MAX(MIN(binade, bias), 1 - bias) - format->fraction_bits;
}

static double input_number(const struct math_op *op, const uint64_t *inputs, int index) {
    if (index >= op->function->inputs)
        return 0;
    double value = element_to_double(op->format, inputs[index]);
    return isnan(value) ? NAN : value; /* glibc's pow() and hypot() mind a signalling one */
}

static struct exact_value estimate_in_double(const struct math_op *op, const uint64_t *inputs) {
    double value =
        op->function->in_double(input_number(op, inputs, 0), input_number(op, inputs, 1));
    int exponent = last_place(op->format, (long)(load_bits(&value, 8) >> 52 & 0x7ff) - 1023);
    double places = times_power_of_two(value, -exponent);
    if (!(fabs(places) < 0x1p62))
        return (struct exact_value){places, 0, exponent, least_doubt};
    double whole = copysign((double)(int64_t)places, places);
    return (struct exact_value){whole, places - whole, exponent,
                                fabs(places) * double_error + least_doubt};
}

static struct exact_value ask_mpfr(const struct math_op *op, const uint64_t *inputs) {
    MPFR_DECL_INIT(a, DBL_MANT_DIG);
    MPFR_DECL_INIT(b, DBL_MANT_DIG);
    MPFR_DECL_INIT(value, MPFR_BITS);
    mpfr_set_d(a, input_number(op, inputs, 0), MPFR_RNDN);
    mpfr_set_d(b, input_number(op, inputs, 1), MPFR_RNDN);
    bool inexact = op->function->in_mpfr(value, a, b);
    int exponent =
        last_place(op->format, mpfr_regular_p(value) ? mpfr_get_exp(value) - 1 : INT_MIN);
    mpfr_mul_2si(value, value, -exponent, MPFR_RNDN);
    double whole = trunc(mpfr_get_d(value, MPFR_RNDZ));
    if (!(fabs(whole) < 0x1p53))
        return (struct exact_value){mpfr_get_d(value, MPFR_RNDN), 0, exponent, 0};
    mpfr_frac(value, value, MPFR_RNDN);
    mpfr_mul_2si(value, value, FRACTION_BITS, MPFR_RNDN);
    inexact |= !mpfr_integer_p(value);
    double fraction = trunc(mpfr_get_d(value, MPFR_RNDZ)) + copysign(inexact ? 0.5 : 0, whole);
    return (struct exact_value){whole, ldexp(fraction, -FRACTION_BITS), exponent, 0};
}

/* MPFR is quick at special values, and glibc's powl(-inf, -0x1p63) is wrong on x86. */
static struct exact_value estimate_in_long_double(const struct math_op *op,
                                                  const uint64_t *inputs) {
    long double value =
        op->function->in_long_double(input_number(op, inputs, 0), input_number(op, inputs, 1));
    if (!isfinite(value) || value == 0)
        return ask_mpfr(op, inputs);
    int exponent = last_place(op->format, ilogbl(value));
    long double places = ldexpl(value, -exponent);
    double whole = (double)truncl(places);
    return (struct exact_value){whole, isfinite(whole) ? (double)(places - whole) : 0, exponent,
                                fabs(whole) * long_double_error + least_doubt};
}

/* Checks of layouts use the same few thousand inputs again and again, so the slow answers are kept.
 * A thread that finds another at the table does without it. */
static struct exact_value remembered(const struct math_op *op, const uint64_t *inputs,
                                     bool settled) {
    static struct memory {
        struct math_op op;
        uint64_t inputs[MOST_MATH_INPUTS];
        struct exact_value value;
    } memories[REMEMBERED];
    static atomic_flag in_use = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set_explicit(&in_use, memory_order_acquire))
        return settled ? ask_mpfr(op, inputs) : estimate_in_long_double(op, inputs);
    uint64_t second = op->function->inputs > 1 ? inputs[1] : 0, key = inputs[0] + 3 * second;
    struct memory *it = &memories[random_below(&key, REMEMBERED)];
    if (it->op.function != op->function || it->op.format != op->format ||
        it->inputs[0] != inputs[0] || it->inputs[1] != second || (settled && it->value.doubt > 0))
        *it = (struct memory){*op,
                              {inputs[0], second},
                              settled ? ask_mpfr(op, inputs) : estimate_in_long_double(op, inputs)};
    struct exact_value value = it->value;
    atomic_flag_clear_explicit(&in_use, memory_order_release);
    return value;
}

struct exact_value exact_estimate(const struct math_op *op, const uint64_t *inputs) {
    return op->format == DTYPE(f64) ? remembered(op, inputs, false)
                                    : estimate_in_double(op, inputs);
}

struct exact_value exact_settle(const struct math_op *op, const uint64_t *inputs) {
    return remembered(op, inputs, true);
}

static bool overflows(const struct dtype *format, struct exact_value value) {
    return !(fabs(value.whole) < (double)(2 * (fraction_mask(format) + 1)));
}

/* A carry out of the fraction lands in the exponent, and from the largest float gives infinity. */
uint64_t exact_round(const struct dtype *format, struct exact_value value) {
    uint64_t sign = signbit(value.whole) ? sign_bit(format) : 0;
    if (isnan(value.whole))
        return sign_bit(format) | infinity_bits(format) | quiet_bit(format);
    if (overflows(format, value))
        return sign | infinity_bits(format);
    uint64_t size = ((uint64_t)(value.exponent - least_exponent(format)) << format->fraction_bits) +
                    (uint64_t)(int64_t)fabs(value.whole);
    double fraction = fabs(value.fraction);
    return sign | (size + ((fraction > 0.5) | ((fraction == 0.5) & size)));
}

/* At a power of two the last place doubles, so there an estimate leaves even the unit in doubt. */
double exact_distance(const struct dtype *format, struct exact_value value, uint64_t bits,
                      double *doubt) {
    double number = element_to_double(format, bits);
    double places = isinf(number)
                        ? times_power_of_two(copysign(2, number),
                                             MIN(exponent_bias(format) - value.exponent, 2044))
                        : times_power_of_two(number, -value.exponent);
    double distance = fabs(places - value.whole - value.fraction);
    double least = (double)(fraction_mask(format) + 1), fraction = fabs(value.fraction);
    bool at_power =
        fabs(value.whole) - least + fraction < value.doubt
            ? fabs(value.whole) == least && value.doubt > 0
            : 2 * least - fabs(value.whole) - fraction < value.doubt && !overflows(format, value);
    *doubt = value.doubt + (at_power ? distance : 0);
    return isnan(distance) ? INFINITY : distance;
}

uint64_t math_result(const struct math_op *op, const uint64_t *inputs) {
    struct exact_value value = exact_estimate(op, inputs);
    for (int i = 0; isnan(value.whole) && i < MIN(op->function->inputs, MOST_MATH_INPUTS); i++)
        if (bits_are_nan(op->format, inputs[i]))
            return inputs[i] | quiet_bit(op->format);
    if (fabs(fabs(value.fraction) - 0.5) < value.doubt && !overflows(op->format, value))
        value = exact_settle(op, inputs);
    return exact_round(op->format, value);
}

static void load_inputs(const struct math_op *op, char **args, const ptrdiff_t *steps, ptrdiff_t i,
                        uint64_t *inputs) {
    for (int k = 0; k < op->function->inputs; k++)
        inputs[k] = load_bits(args[k] + i * steps[k], op->format->size);
}

/* It may be given all 2^32 inputs, so the CPU does the rounding: of both ends of the estimate's
 * range, which nearly always agree. */
static void f32_reference(const struct math_op *op, char *const *args, ptrdiff_t n,
                          const ptrdiff_t *steps) {
    int out = op->function->inputs;
    double (*function)(double, double) = op->function->in_double;
    const char *first = args[0], *second = args[out - 1];
    for (ptrdiff_t i = 0; i < n; i++, first += steps[0], second += steps[out - 1]) {
        float a, b;
        memcpy(&a, first, sizeof a);
        memcpy(&b, second, sizeof b);
        double value = function(a, b);
        float low = (float)(value * (1 - double_error)), high = (float)(value * (1 + double_error));
        uint64_t bits = load_bits(&low, 4);
        if (low != high)
            bits = isnan(value) && !isunordered(a, b)
                       ? exact_round(op->format, (struct exact_value){.whole = NAN})
                       : math_result(op, (uint64_t[]){load_bits(first, 4), load_bits(second, 4)});
        store_bits(args[out] + i * steps[out], 4, bits);
    }
}

/* Most floats are so small or so large that thousands in a row have one result. If the inputs
 * count upwards, and a function that never turns has one result at both ends, it has that between.
 */
static bool fill_plateau(const struct math_op *op, char *const *args, ptrdiff_t n,
                         const ptrdiff_t *steps) {
    uint32_t first = (uint32_t)load_bits(args[0], 4), last = first + (uint32_t)n - 1, strays = 0;
    if (steps[0] != 4 || steps[1] != 4 || load_bits(args[0] + 4 * (n - 1), 4) != last ||
        (first ^ last) >> 31)
        return false;
    uint64_t result = math_result(op, (uint64_t[MOST_MATH_INPUTS]){first});
    if (bits_are_nan(op->format, result) ||
        math_result(op, (uint64_t[MOST_MATH_INPUTS]){last}) != result)
        return false;
    for (ptrdiff_t i = 0; i < n; i++)
        strays |= (uint32_t)load_bits(args[0] + 4 * i, 4) ^ (first + (uint32_t)i);
    for (ptrdiff_t i = 0; i < n && !strays; i++)
        store_bits(args[1] + 4 * i, 4, result);
    return !strays;
}

void math_reference(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {
    const struct math_op *op = data;
    int out = op->function->inputs;
    if (op->format == DTYPE(f32) && out == 1 && !op->function->is_periodic) {
        for (ptrdiff_t from = 0; from < dims[0]; from += PLATEAU) {
            char *piece[] = {args[0] + from * steps[0], args[1] + from * steps[1]};
            if (dims[0] - from < PLATEAU || !fill_plateau(op, piece, PLATEAU, steps))
                f32_reference(op, piece, MIN(PLATEAU, dims[0] - from), steps);
        }
        return;
    }
    if (op->format == DTYPE(f32)) {
        f32_reference(op, args, dims[0], steps);
        return;
    }
    for (ptrdiff_t i = 0; i < dims[0]; i++) {
        uint64_t inputs[MOST_MATH_INPUTS] = {0};
        load_inputs(op, args, steps, i, inputs);
        store_bits(args[out] + i * steps[out], op->format->size, math_result(op, inputs));
    }
}
