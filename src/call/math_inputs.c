#include "call/math_inputs.h"

#include <math.h>
#include <sys/param.h>

#include "call/specials.h"
#include "core/number.h"
#include "core/random.h"
#include "reference/math_functions.h"

/* An index of PATTERN_NEAR holds, from the top: the leading bits of the second input's centre, the
 * radius, and a counter. The seed is the first input's centre. */
enum { CENTRE_BITS = 36, RADIUS_BITS = 6, COUNTER_BITS = 19 };

/* The values of one run: within 2^radius floats of a centre, for each of two inputs. */
struct cluster {
    uint64_t centre[2];
    int radius[2];
};

static int below(uint64_t *random, int bound) {
    return (int)random_below(random, (uint64_t)bound);
}

static uint64_t from_number(const struct dtype *part, double value) {
    uint64_t bits = 0;
    element_from_double(value, part, &bits);
    return bits;
}

static uint64_t any_sign(const struct dtype *part, uint64_t *random) {
    return below(random, 2) ? sign_bit(part) : 0;
}

static uint64_t with_exponent(const struct dtype *part, int exponent, uint64_t *random) {
    uint64_t fraction = random_next(random) & fraction_mask(part);
    return power_of_two_bits(part, MAX(exponent, -exponent_bias(part))) | fraction |
           any_sign(part, random);
}

static uint64_t modest(const struct dtype *part, uint64_t *random) {
    return with_exponent(part, below(random, 20) - 12, random);
}

/* Any finite float, where a subnormal one has any number of leading zeros. */
static uint64_t any_finite(const struct dtype *part, uint64_t *random) {
    int bias = exponent_bias(part);
    if (below(random, 16))
        return with_exponent(part, below(random, 2 * bias) - bias + 1, random);
    uint64_t fraction = random_next(random) & fraction_mask(part);
    fraction >>= below(random, part->fraction_bits);
    return fraction | any_sign(part, random);
}

/* The range shrinks towards zero, or towards its lower end if that is positive. */
static uint64_t in_usual_range(const struct op *op, int operand, double share, uint64_t random) {
    double low = op->math->function->usual[operand].low,
           high = op->math->function->usual[operand].high;
    double value = low + (high - low) * 0x1p-53 * (double)(random >> 11), fixed = MAX(low, 0);
    uint64_t bits = from_number(op->dtype, fixed + share * (value - fixed));
    return bits ^ (op->dtype == DTYPE(f64) ? random & 0xff : 0); /* the sums leave these zero */
}

uint64_t usual_argument(const struct op *op, int operand, uint64_t random) {
    return in_usual_range(op, operand, 1, random);
}

uint64_t quick_argument(const struct op *op, int operand, uint64_t random) {
    return in_usual_range(op, operand, random >> 6 & 31 ? 1.0 / 16 : 1, random);
}

/* Where polynomials and tables change over: few fraction bits, or those of sqrt(2), pi or ln(2). */
static uint64_t round_number(const struct dtype *part, uint64_t *random) {
    const double constants[] = {1, 1, M_SQRT2, M_PI, M_LN2};
    double multiple = 1 + below(random, 1 << below(random, 7));
    double value = constants[below(random, 5)] * multiple;
    uint64_t bits = from_number(part, ldexp(value, -below(random, 7)));
    return bits | any_sign(part, random);
}

/* The fraction of 2^exponent / (pi / 2), in units of 2^-128. */
static unsigned __int128 quarter_turns(int exponent) {
    MPFR_DECL_INIT(turns, 1200); /* a double's largest exponent, and 128 more */
    mpfr_const_pi(turns, MPFR_RNDN);
    mpfr_ui_div(turns, 2, turns, MPFR_RNDN);
    mpfr_mul_2si(turns, turns, exponent, MPFR_RNDN);
    unsigned __int128 fraction = 0;
    for (int half = 0; half < 2; half++) {
        mpfr_frac(turns, turns, MPFR_RNDN);
        mpfr_mul_2si(turns, turns, 64, MPFR_RNDN);
        fraction = fraction << 64 | mpfr_get_ui(turns, MPFR_RNDZ);
    }
    return fraction;
}

/* Of the floats with one last place, the nearest to a multiple of pi/2, or a small multiple of it.
 * Its significand is the denominator of a continued fraction's convergent. */
static uint64_t near_quarter_turn(const struct dtype *part, uint64_t *random) {
    int precision = part->fraction_bits + 1, binades = exponent_bias(part) + 1;
    int exponent = 1 - part->fraction_bits +
                   below(random, below(random, 2) ? binades - 1 : MIN(binades - 1, precision));
    uint64_t times = below(random, 2) ? 1 : 1 + (uint64_t)below(random, 16);
    unsigned __int128 larger = ~(unsigned __int128)0, smaller = quarter_turns(exponent);
    uint64_t before = 0, denominator = 1, most = (((uint64_t)1 << precision) - 1) / times;
    while (smaller && larger / smaller <= (most - before) / denominator) {
        uint64_t next = (uint64_t)(larger / smaller) * denominator + before;
        unsigned __int128 rest = larger % smaller;
        larger = smaller, smaller = rest;
        before = denominator, denominator = next;
    }
    return from_number(part, ldexp((double)(denominator * times), exponent)) |
           any_sign(part, random);
}

/* A result's sign, and whether it reaches `size`. A NaN is a class of its own. */
static int result_class(const struct math_op *math, const uint64_t *inputs, uint64_t size) {
    uint64_t result = math_result(math, inputs), sign = result & sign_bit(math->format);
    return bits_are_nan(math->format, result) ? 4 : (sign ? 2 : 0) + ((result ^ sign) >= size);
}

/* Moves one input, by bisection, to where the result overflows, becomes subnormal or zero, reaches
 * 1 or some other size, changes sign, or leaves the domain. */
static void move_to_edge(const struct math_op *math, uint64_t *inputs, int operand,
                         uint64_t *random) {
    const struct dtype *part = math->format;
    uint64_t any = any_finite(part, random) & ~sign_bit(part), one = power_of_two_bits(part, 0);
    const uint64_t sizes[] = {infinity_bits(part), fraction_mask(part) + 1, 1, one, any};
    uint64_t size = sizes[below(random, 5)], near = inputs[operand];
    uint64_t far = (near & sign_bit(part)) | (below(random, 3) ? infinity_bits(part) - 1 : 1);
    int own = result_class(math, inputs, size);
    inputs[operand] = far;
    if (result_class(math, inputs, size) == own)
        far = near;
    while (MAX(near, far) - MIN(near, far) > 1) {
        inputs[operand] = MIN(near, far) + (MAX(near, far) - MIN(near, far)) / 2;
        *(result_class(math, inputs, size) == own ? &near : &far) = inputs[operand];
    }
    inputs[operand] = near;
}

static uint64_t first_centre(const struct series *series, int operand, uint64_t *random) {
    const struct dtype *part = series->part;
    switch (below(random, 16)) {
    case 0 ... 3:
        return any_finite(part, random);
    case 4 ... 6:
        return round_number(part, random);
    case 7:
        return series->op->math ? near_quarter_turn(part, random) : modest(part, random);
    case 8 ... 10:
        if (series->op->math)
            return usual_argument(series->op, operand, random_next(random));
        return modest(part, random);
    case 11:
        return with_exponent(part, below(random, 2 * part->fraction_bits), random);
    default:
        return modest(part, random);
    }
}

/* A second input is as often tied to the first: of about its size, or a whole number or a half. */
static void relate_second(const struct dtype *part, struct cluster *it, uint64_t *random) {
    int exponent = (int)((it->centre[0] & ~sign_bit(part)) >> part->fraction_bits);
    int spread = below(random, 2) ? 2 : part->fraction_bits + 3, choice = below(random, 4);
    if (choice == 0) {
        exponent += below(random, 2 * spread + 1) - spread - exponent_bias(part);
        it->centre[1] = with_exponent(part, exponent, random);
    } else if (choice == 1) {
        double halves = below(random, 2 << below(random, 12));
        it->centre[1] = from_number(part, halves / (below(random, 4) ? 1 : 2));
        it->centre[1] |= any_sign(part, random);
        it->radius[1] = -1;
    }
}

static struct cluster draw_cluster(const struct series *series, uint64_t run) {
    const struct dtype *part = series->part;
    const struct math_op *math = series->op->math;
    uint64_t random = series->seed * 0xd1342543de82ef95 + run;
    int inputs = MIN(series->op->inputs, 2);
    struct cluster it = {0};
    random = random_next(&random);
    for (int i = 0; i < inputs; i++) {
        it.centre[i] = first_centre(series, i, &random);
        it.radius[i] = below(&random, 2) ? part->fraction_bits - 2
                                         : 5 + below(&random, part->fraction_bits - 5);
    }
    if (inputs == 2)
        relate_second(part, &it, &random);
    if (inputs == 2 && below(&random, 4) == 0) { /* as a base near 1, for a large exponent */
        uint64_t offset = random_next(&random) & fraction_mask(part);
        it.radius[0] = below(&random, part->fraction_bits);
        offset >>= part->fraction_bits - it.radius[0];
        it.centre[0] = power_of_two_bits(part, 0) + (below(&random, 2) ? 8 * offset : -8 * offset);
    }
    if (math && below(&random, inputs == 2 ? 4 : 16) == 0)
        move_to_edge(math, it.centre, inputs - 1, &random);
    return it;
}

/* The centre itself at index 0. Successive indices visit every float in the radius before any
 * comes again. Beyond zero or the largest float, they are mirrored. */
static uint64_t scattered(const struct dtype *part, uint64_t centre, int radius, uint64_t index) {
    if (radius < 0)
        return centre;
    int spare = 63 - MIN(radius, part->fraction_bits + 2);
    int64_t offset = (int64_t)(index * 0x9e3779b97f4a7c15 << spare) >> spare;
    uint64_t sign = centre & sign_bit(part), largest = infinity_bits(part) - 1;
    uint64_t from = MIN(centre ^ sign, largest), size = from + (uint64_t)offset;
    return sign | (size > largest ? from - (uint64_t)offset : size);
}

static struct cluster near_cluster(const struct series *series, uint64_t index) {
    const struct dtype *part = series->part;
    int radius = (int)(index >> COUNTER_BITS) & ((1 << RADIUS_BITS) - 1);
    int dropped = MAX(8 * part->size - CENTRE_BITS, 0);
    uint64_t second = index >> (COUNTER_BITS + RADIUS_BITS) << dropped;
    return (struct cluster){{series->seed & all_bits(part), second & all_bits(part)},
                            {radius, MAX(radius, dropped)}};
}

void call_look_near(struct call *call, const uint64_t centre[2], int radius, uint64_t start) {
    uint64_t second = centre[1] >> MAX(8 * call->op->dtype->size - CENTRE_BITS, 0);
    call->pattern = PATTERN_NEAR;
    call->seed = (int64_t)centre[0];
    call->first = (int64_t)((second << RADIUS_BITS | (uint64_t)radius) << COUNTER_BITS |
                            start % (1 << (COUNTER_BITS - 1)));
}

/* One lane in three gets a value that may send its whole vector down another path. */
static uint64_t disturbed(const struct series *series, uint64_t index, uint64_t value) {
    const struct specials *specials = specials_of(series->part);
    uint64_t lane = index * MAX_OPERANDS + (uint64_t)series->operand, run = index / ARGUMENT_RUN;
    if (below(&lane, 3 * series->op->inputs))
        return value;
    switch (below(&run, 4)) {
    case 0:
        return specials->values[below(&run, specials->most_telling)];
    case 1:
        return with_exponent(series->part, 4 + below(&run, exponent_bias(series->part)), &lane);
    case 2:
        return any_finite(series->part, &run);
    default:
        return modest(series->part, &lane);
    }
}

void arguments_fill(const struct series *series, uint64_t first, int64_t count, char *to) {
    const struct dtype *part = series->part;
    int operand = series->operand % 2;
    struct cluster it = {0};
    for (int64_t i = 0; i < count; i++) {
        uint64_t index = first + (uint64_t)i, place = index;
        if (series->pattern == PATTERN_NEAR) {
            it = near_cluster(series, index);
        } else {
            place = index % ARGUMENT_RUN;
            if (i == 0 || place == 0)
                it = draw_cluster(series, index / ARGUMENT_RUN);
        }
        uint64_t state = index + ((uint64_t)series->operand << 61);
        if (place && (series->operand || it.radius[0] > COUNTER_BITS)) /* none would come again */
            place = random_next(&state);
        uint64_t bits = scattered(part, it.centre[operand], it.radius[operand], place);
        store_bits(to + i * part->size, part->size,
                   series->pattern == PATTERN_NEIGHBOURS ? disturbed(series, index, bits) : bits);
    }
}
