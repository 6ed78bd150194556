#include "call/confinement.h"

#include <math.h>
#include <sys/param.h>

#include "core/number.h"
#include "core/random.h"

/* Elements in rising order, as whole numbers: -0 comes just before +0. */
static __int128 rank_of(const struct dtype *part, uint64_t bits) {
    if (is_float(part))
        return bits & sign_bit(part) ? -1 - (__int128)(bits ^ sign_bit(part)) : bits;
    return part->kind == 'i' ? (__int128)bits_to_signed(part, bits) : (__int128)bits;
}

static uint64_t bits_of_rank(const struct dtype *part, __int128 rank) {
    return is_float(part) && rank < 0 ? (uint64_t)(-1 - rank) | sign_bit(part) : (uint64_t)rank;
}

/* The rank of the element nearest to `value`, on the side that `inward` (1 or -1) points to. */
static __int128 rank_inside(const struct dtype *part, double value, int inward) {
    uint64_t bits = 0;
    if (!is_float(part)) {
        __int128 least = part->kind == 'i' ? -(__int128)sign_bit(part) : 0;
        __int128 rank =
            (__int128)fmin(fmax(inward > 0 ? ceil(value) : floor(value), -0x1p64), 0x1p64);
        return MIN(MAX(rank, least), least + (part->kind == 'b' ? 1 : all_bits(part)));
    }
    element_from_double(value, part, &bits);
    return rank_of(part, bits) +
           ((element_to_double(part, bits) - value) * inward < 0 ? inward : 0);
}

struct ranks {
    __int128 low, high;
};

/* False where the contract takes every value of the operand. */
static bool allowed_ranks(const struct contract *contract, const struct operand *operand,
                          struct ranks *ranks) {
    const struct dtype *part = operand->dtype->part;
    struct range range = {-INFINITY, INFINITY};
    bool narrowed = is_float(part) && contract->words & (WORDS_ON_INPUTS & ~WORD_RANGES);
    if (is_float(part) && contract->words & WORD_DOMAIN)
        range = contract->domain;
    const struct range *own = contract_range_of(contract, operand->name);
    if (own) { /* which stands in place of the domain */
        range = *own;
        narrowed = true;
    }
    *ranks = (struct ranks){rank_inside(part, range.low, 1), rank_inside(part, range.high, -1)};
    if (is_float(part) && contract->words & WORD_FINITE) {
        ranks->low = MAX(ranks->low, -(__int128)infinity_bits(part));
        ranks->high = MIN(ranks->high, infinity_bits(part) - 1);
    }
    ranks->high = MAX(ranks->high, ranks->low);
    return narrowed && operand->meaning != MEANS_COUNTS;
}

/* An end of the range, a value spread evenly over it, or any of its bit patterns. */
static uint64_t replacement(const struct dtype *part, struct ranks ranks, uint64_t bits) {
    uint64_t choice = random_below(&bits, 16);
    double low = element_to_double(part, bits_of_rank(part, ranks.low) & all_bits(part));
    double high = element_to_double(part, bits_of_rank(part, ranks.high) & all_bits(part));
    __int128 rank = ranks.low + (__int128)(random_next(&bits) % (ranks.high - ranks.low + 1));
    if (choice < 2)
        rank = choice ? ranks.high : ranks.low;
    else if (choice < 12 && is_float(part) && isfinite(high - low))
        rank = rank_inside(part, low + (high - low) * 0x1p-64 * (double)random_next(&bits), 1);
    return bits_of_rank(part, MIN(MAX(rank, ranks.low), ranks.high));
}

/* Every input of every call passes through here, so `size` is a constant, and ranks are shifted to
 * the top of 64 bits, where one subtraction tests both ends of the range. */
__attribute__((always_inline)) static inline bool scan(struct view values, int size,
                                                       struct ranks ranks, bool replace) {
    const struct dtype *part = values.dtype->part;
    int shift = 64 - 8 * size;
    uint64_t magnitude = is_float(part) ? (uint64_t)INT64_MAX >> shift << shift : 0;
    uint64_t low = (uint64_t)ranks.low << shift, span = (uint64_t)(ranks.high - ranks.low) << shift;
    bool found = false;
    for (int offset = 0; offset < values.dtype->size; offset += size)
        for (int64_t i = 0; i < values.length; i++) {
            char *at = values.at + i * values.step + offset;
            uint64_t bits = load_bits(at, size), top = bits << shift;
            if ((top ^ (magnitude & -(top >> 63))) - low <= span)
                continue;
            if (!replace)
                return true;
            found = true;
            store_bits(at, size, replacement(part, ranks, bits));
        }
    return found;
}

static bool find_outsiders(const struct contract *contract, const struct operand *operand,
                           struct view values, bool replace) {
    struct ranks ranks;
    int size = values.dtype->part->size;
    if (!(contract->words & WORDS_ON_INPUTS) || !allowed_ranks(contract, operand, &ranks))
        return false;
    return size == 2   ? scan(values, 2, ranks, replace)
           : size == 4 ? scan(values, 4, ranks, replace)
                       : scan(values, size, ranks, replace);
}

bool contract_confine(const struct contract *contract, const struct operand *operand,
                      struct view values) {
    return find_outsiders(contract, operand, values, true);
}

bool contract_rules_out_values(const struct contract *contract, const struct operand *operand,
                               struct view values) {
    return find_outsiders(contract, operand, values, false);
}
