#include "call/patterns.h"

#include <math.h>
#include <sys/param.h>

#include "call/math_inputs.h"
#include "call/specials.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/random.h"

enum { EDGE_FORMS = 20, CLOSE_RUN = 4096, DIVISOR_RUN = 64, MEDLEY_RUN = 16 };

/* Stands for an operand's number in draws that all inputs share. Probes' values depend on it. */
enum { EVERY_INPUT = 8 };

/* Random bits for one input, or the same for all with EVERY_INPUT. */
static uint64_t draw(const struct series *series, int operand, uint64_t index) {
    uint64_t state = series->seed * 0xd1342543de82ef95 + (uint64_t)operand * 0x632be59bd9b4e019 +
                     index * 0x9e3779b97f4a7c15;
    return random_next(&state);
}

/* From 1 to 128, so that even f16 squares are finite and floors differ. */
static uint64_t modest_float(const struct dtype *part, uint64_t random) {
    return power_of_two_bits(part, (int)((random >> 52 & 0xff) % 7)) |
           (random & fraction_mask(part));
}

/* The integer `rank` places above the dtype's least. */
static uint64_t ranked(const struct dtype *part, uint64_t rank) {
    return part->kind == 'i' ? rank ^ sign_bit(part) : rank;
}

/* Bounds are in order and let most values through, so that the output depends on x. A
 * reduction's integers leave room for an element that decides it. */
static uint64_t ordinary(const struct series *series, uint64_t random, bool positive) {
    const struct dtype *part = series->part;
    const struct operand *operand = &series->op->operands[series->operand];
    bool bound = is_bound(operand), low = operand->meaning == MEANS_LOWER_BOUND;
    if (series->op->math)
        return quick_argument(series->op, series->operand, random) &
               ~(positive ? sign_bit(part) : 0);
    if (is_float(part) && bound) {
        return power_of_two_bits(part, low && positive ? 0 : 6) | (random & fraction_mask(part)) |
               (low && !positive ? sign_bit(part) : 0);
    }
    if (is_float(part))
        return modest_float(part, random) | (positive ? 0 : sign_from(part, random));
    random &= all_bits(part);
    if (bound)
        return ranked(part, low ? random / 4 : all_bits(part) - random / 4);
    if (op_reduces(series->op))
        return ranked(part, sign_bit(part) / 2 + random / 2);
    return random;
}

static uint64_t special(const struct dtype *part, uint64_t random) {
    const struct specials *specials = specials_of(part);
    int among = random >> 63 ? specials->most_telling : specials->count;
    return specials->values[(uint32_t)random % (unsigned)among];
}

static uint64_t mixed(const struct series *series, uint64_t index, uint64_t random) {
    uint64_t shared = draw(series, EVERY_INPUT, index) % 48;
    if (shared == 0 || shared % 12 == (uint64_t)series->operand + 1)
        return special(series->part, random);
    return ordinary(series, random, true);
}

/* Neighbours have opposite signs and the same size but for the last half, so totals stay small. */
static uint64_t simple(const struct series *series, uint64_t index, uint64_t random) {
    uint64_t size = 1 + draw(series, series->operand, index / 2 + PATTERN_PERIOD) % 12, bits = 0;
    if (!is_float(series->part))
        return index % 2 ? -size : size + random % 2;
    double value = (double)size + 0.5 * (double)(random % 2);
    element_from_double(index % 2 ? -value : value, series->part, &bits);
    return bits;
}

/* Element i cancels element i ^ 11 or so: near, but in another of the eight running sums. */
static uint64_t cancelling(const struct series *series, uint64_t index, uint64_t random) {
    const struct dtype *part = series->part;
    uint64_t partner = index ^ (1 + draw(series, EVERY_INPUT, index / 16) % 15);
    uint64_t pair = draw(series, series->operand, index < partner ? index : partner);
    if (!is_float(part))
        return index < partner ? pair : -pair;
    if (pair >> 62 && (index | 15) < PATTERN_PERIOD)
        return (modest_float(part, pair) + ((uint64_t)8 << part->fraction_bits)) |
               (index < partner ? sign_bit(part) : 0);
    return (modest_float(part, random) - ((uint64_t)13 << part->fraction_bits)) |
           sign_from(part, random);
}

static uint64_t cross(const struct series *series, uint64_t index) {
    const struct specials *specials = specials_of(series->part);
    uint64_t count = (uint64_t)specials->count, digits = index;
    for (int i = 0; i < series->operand; i++)
        digits /= count;
    /* Adding the index makes every input change from one element to the next. */
    return specials->values[(digits + (series->operand ? index : 0)) % count];
}

int64_t edge_count(const struct dtype *part) {
    return 2 * EDGE_FORMS * (is_float(part) ? 2 * (exponent_bias(part) + 1) : 8 * part->size);
}

static uint64_t edge(const struct dtype *part, uint64_t index, uint64_t random) {
    uint64_t form = index % EDGE_FORMS, levels = (uint64_t)edge_count(part) / (2 * EDGE_FORMS);
    uint64_t level = index / EDGE_FORMS % levels;
    bool negative = index / EDGE_FORMS / levels % 2;
    if (!is_float(part)) {
        uint64_t value = (form < 10 ? 1 : random | 1) << level;
        return (negative ? -value : value) + form % 5 - 2;
    }
    int point = part->fraction_bits + exponent_bias(part) - (int)level;
    if (point < 1 || point > part->fraction_bits) /* no binary point here: any place will do */
        point = 1 + (int)((random >> 56) % (unsigned)part->fraction_bits);
    uint64_t unit = (uint64_t)1 << point, even = random & -(2 * unit);
    const uint64_t centres[] = {
        0, quiet_bit(part), even + unit / 2, even + unit + unit / 2, even, -(unit / 2), 3};
    uint64_t fraction = centres[form / 3] + form % 3 - 1;
    return (negative ? sign_bit(part) : 0) | level << part->fraction_bits |
           (fraction & fraction_mask(part));
}

/* A second operand that makes something happen: a tie, a carry, a cancellation, an underflow. */
static uint64_t related(const struct dtype *part, uint64_t value, uint64_t random) {
    uint64_t nudge = (random >> 8) % 3 - 1, low_half = all_bits(part) >> 4 * part->size;
    uint64_t sign = sign_from(part, random), bits = random >> 12 | random << 52;
    int shift = part->fraction_bits;
    switch (random % (is_float(part) ? 9 : 6)) {
    case 0:
        return (value + nudge) ^ sign;
    case 1:
        return value ^ (uint64_t)1 << bits % (8 * (unsigned)part->size);
    case 2:
        return value ^ (bits & low_half);
    case 3:
        return value ^ (bits << 4 * part->size & (is_float(part) ? ~infinity_bits(part) : ~0ULL));
    case 4:
        return is_float(part) ? modest_float(part, bits) | sign : nudge - value;
    case 5:
        return edge(part, bits, random);
    case 6: /* half a unit in the last place */
        return ((value & infinity_bits(part)) - ((uint64_t)(shift + 1) << shift) + nudge) ^ sign;
    case 7: /* a product near the least normal number */
        return power_of_two_bits(part, 1 - (int)(bits % 12)) - (value & infinity_bits(part)) +
               (bits & fraction_mask(part));
    default:
        return power_of_two_bits(part, (int)(bits % 5) - 2) | (bits & quiet_bit(part)) | sign;
    }
}

static uint64_t edges(const struct series *series, uint64_t index, uint64_t random) {
    uint64_t value = edge(series->part, index, draw(series, EVERY_INPUT, index));
    uint64_t round = index / (uint64_t)edge_count(series->part);
    int arrays = 0;
    EACH_INPUT (i, series->op)
        arrays = series->op->operands[i].meaning == MEANS_FILL ? arrays : i + 1;
    bool leads = (int)(round % (unsigned)MAX(arrays, 1)) == series->operand;
    return leads ? value : related(series->part, value, random);
}

static uint64_t hard(const struct series *series, uint64_t index, uint64_t random) {
    uint64_t fractions[2];
    hard_fractions(series->part, draw(series, EVERY_INPUT, index), fractions);
    return power_of_two_bits(series->part, (int)(random % 12) - 6) | fractions[series->operand % 2];
}

static uint64_t divisors(const struct series *series, uint64_t index, uint64_t random) {
    const struct dtype *part = series->part;
    uint64_t divisor = hard_divisor(part, draw(series, EVERY_INPUT, index / DIVISOR_RUN));
    return power_of_two_bits(part, 0) |
           (series->operand % 2 ? divisor : hard_dividend(part, divisor, random));
}

static uint64_t whole_number(const struct dtype *part, int value) {
    uint64_t bits = (uint64_t)(int64_t)value;
    if (is_float(part))
        element_from_double(value, part, &bits);
    return bits;
}

/* A term is at most 27, as a product of three values, and a sum must stay below 2^precision. */
int whole_nonzeros(const struct dtype *part, double elements) {
    if (!is_float(part))
        return PATTERN_PERIOD;
    double affordable = ldexp(PATTERN_PERIOD, arithmetic_dtype(part)->fraction_bits - 4) / elements;
    return affordable >= PATTERN_PERIOD ? PATTERN_PERIOD : MAX(1 << ilogb(fmax(affordable, 2)), 2);
}

/* All inputs have their zeros in the same places. A format that is narrower than its sums would
 * round a large total and hide a missing element, so there each period cancels: its second half
 * mirrors its first, with the first input's sign changed. */
static uint64_t whole(const struct series *series, uint64_t index) {
    bool mirrored = is_float(series->part) && arithmetic_dtype(series->part) != series->part;
    uint64_t place = mirrored ? MIN(index, PATTERN_PERIOD - 1 - index) : index;
    uint64_t spacing = PATTERN_PERIOD / (unsigned)series->nonzeros;
    if (place % spacing || (mirrored && place == PATTERN_PERIOD / 2))
        return 0;
    int value = 1 + (series->nonzeros > 8 ? (int)(draw(series, series->operand, place) % 3) : 0);
    return whole_number(series->part, place != index && series->operand == 0 ? -value : value);
}

static uint64_t close_value(const struct series *series, uint64_t index, uint64_t random) {
    uint64_t run = index / CLOSE_RUN, centre = draw(series, EVERY_INPUT, run);
    uint64_t low_half = all_bits(series->part) >> 4 * series->part->size;
    if (is_float(series->part))
        centre = modest_float(series->part, centre) | sign_from(series->part, centre);
    const uint64_t varying[] = {7, low_half, ~low_half & ~(sign_bit(series->part) >> 1),
                                sign_bit(series->part) | 1};
    return centre ^ (random & varying[run % COUNT_OF(varying)]);
}

static uint64_t shuffled(const struct series *series, uint64_t index) {
    uint64_t order = draw(series, series->operand, index >> 16);
    return series->operand ? index * (order | 1) + (order >> 32) : index;
}

/* The last place that is kept is the output format's, the binary point, or any. Below it lies a tie
 * or nothing, give or take one bit: a sticky bit that overlooks any place shows. */
static uint64_t rounding(const struct series *series, uint64_t random) {
    const struct dtype *part = series->part,
                       *to = series->op->operands[series->op->output].dtype->part;
    int bits = is_float(part) ? part->fraction_bits : 8 * part->size;
    int point = 1 + (int)random_below(&random, (uint64_t)bits - 1);
    uint64_t top = 0;
    if (is_float(part)) {
        bool narrows = is_float(to) && to->fraction_bits < bits;
        int most = MIN(exponent_bias(narrows ? to : part) + 1, exponent_bias(part));
        int least = MAX(-most - (narrows ? to : part)->fraction_bits, -exponent_bias(part));
        int exponent = least + (int)random_below(&random, (unsigned)(most - least) + 1);
        if (narrows && random_below(&random, 4))
            point = MIN(bits, bits - to->fraction_bits + MAX(1 - exponent_bias(to) - exponent, 0));
        else if (random_below(&random, 2))
            exponent = bits - point;
        top = (uint64_t)(exponent + exponent_bias(part)) << bits |
              sign_from(part, random_next(&random));
    }
    uint64_t form = random_next(&random), lone = (uint64_t)1 << (form >> 32) % (unsigned)point;
    uint64_t kept = (form & 8 ? random_next(&random) : -(form >> 4 & 1)) << point;
    uint64_t value = kept + (form & 3 ? (uint64_t)1 << (point - 1) : 0) + (form & 4 ? lone : -lone);
    return top | (is_float(part) ? value & fraction_mask(part) : value);
}

/* A walk round the alphabet at each step in turn, and then each character twice. */
static uint64_t character(uint64_t index) {
    enum { LETTERS = 31, WALKS = LETTERS * (LETTERS - 1) };
    uint64_t letter = index < WALKS ? (1 + index / LETTERS) * index : (index - WALKS) / 2;
    return (uint8_t)telling_bytes[letter % LETTERS];
}

static uint64_t float_only(const struct series *series, uint64_t index, uint64_t random) {
    const struct dtype *part = series->part;
    uint64_t sign = sign_from(part, random);
    uint64_t tiny = (random & (2 * fraction_mask(part) + 1)) >>
                    (random >> 62 & 1 ? (random >> 54) % (unsigned)part->fraction_bits : 0);
    switch (series->pattern) {
    case PATTERN_HARD:
        return hard(series, index, random);
    case PATTERN_DIVISORS:
        return divisors(series, index, random);
    case PATTERN_TINY:
        return sign | tiny;
    case PATTERN_NANS:
        return sign | infinity_bits(part) | tiny | !(tiny & fraction_mask(part));
    default:
        return sign;
    }
}

static uint64_t pattern_value(const struct series *series, uint64_t index) {
    const struct dtype *part = series->part;
    uint64_t random = draw(series, series->operand, index);
    switch (series->pattern) {
    case PATTERN_ORDINARY:
    case PATTERN_POSITIVE:
        return ordinary(series, random, series->pattern == PATTERN_POSITIVE);
    case PATTERN_NEGATIVE:
        return ordinary(series, random, true) | sign_bit(part);
    case PATTERN_MIXED:
        return mixed(series, index, random);
    case PATTERN_SIMPLE:
        return simple(series, index, random);
    case PATTERN_CANCELLING:
        return cancelling(series, index, random);
    case PATTERN_TIES:
        return whole_number(part, (int)(random % 5) - 2);
    case PATTERN_WHOLE:
        return whole(series, index);
    case PATTERN_TEXT:
        return is_float(part) ? ordinary(series, random, false) : character(index);
    case PATTERN_BITS:
        return random;
    case PATTERN_SPECIAL:
        return special(part, random);
    case PATTERN_CROSS:
        return cross(series, index);
    case PATTERN_EDGES:
        return edges(series, index, random);
    case PATTERN_CLOSE:
        return close_value(series, index, random);
    case PATTERN_ROUNDING:
        return rounding(series, random);
    case PATTERN_SHUFFLED:
        return shuffled(series, index);
    default:
        return is_float(part) ? float_only(series, index, random) : random % 4;
    }
}

/* With `restrict`, what follows from the dtype is worked out once, outside the loop. */
static void fill_with_values(struct series series, uint64_t first, int64_t count,
                             char *restrict to) {
    int size = series.part->size;
    for (int64_t i = 0; i < count; i++)
        store_bits(to + i * size, size, pattern_value(&series, first + (uint64_t)i));
}

/* So that a long call, which is cheap only if its values repeat, can have hard ones too. */
static void fill_with_medley(struct series series, uint64_t first, int64_t count, char *to) {
    static const enum pattern patterns[] = {PATTERN_BITS,  PATTERN_CROSS,   PATTERN_EDGES,
                                            PATTERN_EDGES, PATTERN_HARD,    PATTERN_TINY,
                                            PATTERN_CLOSE, PATTERN_ROUNDING};
    for (int64_t done = 0, length; done < count; done += length) {
        uint64_t index = first + (uint64_t)done,
                 run = draw(&series, EVERY_INPUT, index / MEDLEY_RUN);
        length = MIN(count - done, (int64_t)(MEDLEY_RUN - index % MEDLEY_RUN));
        series.pattern = patterns[run % COUNT_OF(patterns)];
        fill_with_values(series, (run >> 32) + index, length, to + done * series.part->size);
    }
}

/* Billions of these are made, in the two sizes that get loops that the compiler can vectorise. */
void pattern_fill(const struct series *series, uint64_t first, int64_t count, char *to) {
    int size = series->part->size, shift = 8 * size * series->operand % 32;
    uint32_t counter = (uint32_t)first;
    bool counting = series->pattern == PATTERN_COUNTING;
    if (is_about_arguments(series))
        arguments_fill(series, first, count, to);
    else if (series->pattern == PATTERN_MEDLEY)
        fill_with_medley(*series, first, count, to);
    else if (counting && size == 4)
        for (int64_t i = 0; i < count; i++)
            memcpy(to + 4 * i, &(uint32_t){counter++}, 4);
    else if (counting && size == 2)
        for (int64_t i = 0; i < count; i++)
            memcpy(to + 2 * i, &(uint16_t){(uint16_t)(counter++ >> shift)}, 2);
    else if (counting)
        for (int64_t i = 0; i < count; i++)
            store_bits(to + i * size, size, counter++ >> shift);
    else
        fill_with_values(*series, first, count, to);
    for (int64_t i = 0; i < count && series->part->kind == 'b'; i++)
        to[i] &= 1;
}
