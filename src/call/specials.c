#include "call/specials.h"

#include "core/memory.h"
#include "core/random.h"

typedef unsigned __int128 wide;

static void list_floats(const struct dtype *part, struct specials *specials) {
    uint64_t infinity = infinity_bits(part), quiet = quiet_bit(part), ones = fraction_mask(part);
    uint64_t one = power_of_two_bits(part, 0), half = power_of_two_bits(part, -1);
    uint64_t two = power_of_two_bits(part, 1), whole = power_of_two_bits(part, part->fraction_bits);
    /* clang-format off */
    const uint64_t magnitudes[] = {
        0, infinity | quiet, infinity | 1, infinity, 1, infinity - 1, one, half,
        power_of_two_bits(part, 63),
        /* other NaNs */
        infinity | ones, infinity | quiet | 0x35, infinity | quiet >> 1, infinity | (quiet - 1),
        /* where subnormals end, and where squares overflow and vanish */
        ones, ones + 1, power_of_two_bits(part, (exponent_bias(part) + 1) / 2),
        power_of_two_bits(part, -(exponent_bias(part) + part->fraction_bits) / 2),
        /* ties, and where fractions and integer conversions end */
        half - 1, one - 1, one + 1, one | quiet, two, two | quiet >> 1, whole - 1, whole, whole + 1,
        power_of_two_bits(part, 31), power_of_two_bits(part, 32)};
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(magnitudes); i++) {
        specials->values[specials->count++] = magnitudes[i];
        specials->values[specials->count++] = magnitudes[i] | sign_bit(part);
    }
    specials->most_telling = 18;
}

static void list_integers(const struct dtype *part, struct specials *specials) {
    uint64_t top = sign_bit(part), middle = (uint64_t)1 << 4 * part->size;
    /* clang-format off */
    const uint64_t values[] = {
        0, top, 1, top + 1, 2, middle, middle + 1, middle / 2, middle / 2 + 1, top + middle / 2,
        top / 2, top / 2 + 1, 0x5555555555555555, 0x8080808080808080, 0x20000001000101};
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        specials->values[specials->count++] = values[i] & all_bits(part);
        specials->values[specials->count++] = ~values[i] & all_bits(part);
    }
    for (int i = 0; i < specials->count && part->kind == 'b'; i++)
        specials->values[i] &= 1;
    specials->most_telling = 5;
}

const struct specials *specials_of(const struct dtype *part) {
    static struct specials lists[DTYPE_COUNT];
    struct specials *specials = &lists[part->id];
    if (!specials->count)
        (is_float(part) ? list_floats : list_integers)(part, specials);
    return specials;
}

/* Modulo 2^64. Each of Newton's steps doubles the bits that are right. */
static uint64_t inverse_of_odd(uint64_t odd) {
    uint64_t inverse = odd;
    for (int i = 0; i < 5; i++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

/* A root modulo 2^bits of a number that is 1 modulo 8, lifted one bit at a time. */
static uint64_t modular_root(uint64_t square, int bits) {
    uint64_t root = 1;
    for (int bit = 3; bit < bits; bit++)
        if ((root * root - square) >> bit & 1)
            root += (uint64_t)1 << (bit - 1);
    return root;
}

/* The fraction of the float nearest to a number that is not zero. */
static uint64_t nearest_fraction(const struct dtype *part, wide number) {
    while (!(number >> 126))
        number <<= 1;
    int dropped = 126 - part->fraction_bits;
    return (uint64_t)((number + ((wide)1 << (dropped - 1))) >> dropped) & fraction_mask(part);
}

static wide dividend_near_tie(uint64_t lead, uint64_t b, uint64_t remainder) {
    return (wide)(((remainder * inverse_of_odd(b)) & (lead - 1)) | lead) * b;
}

uint64_t hard_divisor(const struct dtype *part, uint64_t random) {
    return ((random >> 63 ? ~(random >> 32 & 63) : random) | 1) & fraction_mask(part);
}

uint64_t hard_dividend(const struct dtype *part, uint64_t divisor, uint64_t random) {
    uint64_t lead = (uint64_t)2 << part->fraction_bits, remainder = random % 32 * 2 - 31;
    return nearest_fraction(part, dividend_near_tie(lead, divisor | lead >> 1, remainder));
}

/* A tie is an odd number with one bit more than a float holds. Each branch solves for a tie whose
 * square, or product with b, is a float but for a small remainder. */
void hard_fractions(const struct dtype *part, uint64_t random, uint64_t fractions[2]) {
    int precision = part->fraction_bits + 1;
    uint64_t lead = (uint64_t)1 << precision, below = lead - 1;
    uint64_t b = (random_next(&random) & below) | lead >> 1 | 1;
    uint64_t small = random_below(&random, 8) * 2 - 7;
    wide a;
    switch (random_below(&random, 3)) {
    case 0: {
        uint64_t root = modular_root(8 * random_below(&random, 4096) - 16383, precision + 2);
        uint64_t tie = ((small & 2 ? root : -root) & below) | lead;
        a = (wide)tie * tie;
        break;
    }
    case 1:
        a = dividend_near_tie(lead, b, small);
        break;
    default:
        a = ((((lead >> (b & 2 ? 1 : 2)) + small) * inverse_of_odd(b)) & below) | lead >> 1;
    }
    fractions[0] = nearest_fraction(part, a);
    fractions[1] = b & fraction_mask(part);
}

const char telling_bytes[] = "\"\\\n\0 ,\xc3\xa9"
                             "\r\t'=+-.%&<"
                             "/09:@AZ[`az{"
                             "\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xff";
