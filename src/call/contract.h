/* What a kernel is excused from, and what more it promises. All zero asks for everything that its
 * signature implies, bit for bit. */
#pragma once

#include "arch/features.h"
#include "call/case.h"

/* The id, the word, and what is no longer checked. Within the layouts and within the results, the
 * smaller concession comes before the larger. */
/* clang-format off */
#define WORDS(X)                                                                                   \
    X(NOT_IN_PLACE, "not-in-place", "calls whose output is also an input")                         \
    X(SCALAR_BOUNDS, "scalar-bounds", "bounds that are arrays")                                    \
    X(ARRAY_BOUNDS, "array-bounds", "bounds that are scalars")                                     \
    X(ITEM_ALIGNED, "item-aligned", "pointers and steps that are not multiples of the item size")  \
    X(POSITIVE_STRIDES, "positive-strides", "negative and zero strides")                           \
    X(CONTIGUOUS_OUTPUT, "contiguous-output", "every stride of the output")                        \
    X(CONTIGUOUS, "contiguous", "every stride, and scalar operands")                               \
    X(ALIGNED, "aligned", "arrays that start anywhere else")                                       \
    X(MIN_N, "min-n", "shorter arrays")                                                            \
    X(MAX_N, "max-n", "longer arrays")                                                             \
    X(MULTIPLE_OF, "multiple-of", "all other lengths")                                             \
    X(OVER_READ, "over-read", "reads that far past an input's end")                                \
    X(SINGLE_THREAD, "single-thread", "two calls at once")                                         \
    X(CPU, "cpu", "the kernel on other CPUs")                                                      \
    X(NO_NANS, "no-nans", "every NaN input")                                                       \
    X(FINITE, "finite", "every NaN and infinite input")                                            \
    X(DOMAIN, "domain", "all other inputs")                                                        \
    X(FLAGS, "flags", "the invalid, divide and overflow flags")                                    \
    X(NAN_BITS, "nan-bits", "the sign, payload and quiet bit of every NaN result")                 \
    X(ZERO_SIGN, "zero-sign", "the sign of every zero result")                                     \
    X(SIGNALLING, "signalling-nans", "the result for every signalling NaN")                        \
    X(FLUSH, "flush-subnormals", "subnormal inputs and results")                                   \
    X(LANE_DEPENDENT, "lane-dependent", "that an input gives the same result in every place")       \
    X(ORDER, "order", "the order of operations, and so the last bits")                             \
    X(ULP, "ulp", "the last bits of every result")                                                 \
    X(REL, "rel", "errors that small")                                                             \
    X(ABS, "abs", "errors that small")                                                             \
    X(IN_PLACE, "in-place", "")                                                                    \
    X(UFUNC, "ufunc", "")
/* clang-format on */

#define WORD_INDEX(id, ...) WORD_INDEX_##id,
enum { WORDS(WORD_INDEX) WORD_COUNT };
#undef WORD_INDEX
_Static_assert(WORD_COUNT < 31, "each word, and one more, needs a bit of an int");

#define WORD_FLAG(id, ...) WORD_##id = 1 << WORD_INDEX_##id,
enum word {
    WORDS(WORD_FLAG) /* and one that no word spells: */
    WORD_RANGES = 1 << WORD_COUNT,
    PROMISES = WORD_IN_PLACE | WORD_UFUNC,
    TOLERANCES = WORD_ULP | WORD_REL | WORD_ABS,
    WORDS_ON_LAYOUTS = 2 * WORD_OVER_READ - 1,
    WORDS_ON_INPUTS = WORD_NO_NANS | WORD_FINITE | WORD_DOMAIN | WORD_RANGES
};
#undef WORD_FLAG

enum { MOST_RANGES = 8, LONGEST_OPERAND_NAME = 32 };

struct range {
    double low, high;
};

/* Each amount counts only with its word. */
struct contract {
    unsigned words;
    int64_t alignment, over_read; /* in bytes */
    int64_t min_n, max_n, multiple;
    double ulps, rel, abs;
    feature_set cpu; /* with all that the named features imply */
    struct range domain;
    struct named_range {
        char operand[LONGEST_OPERAND_NAME + 1]; /* empty after the last */
        struct range range;
    } ranges[MOST_RANGES];

    /* What a C prototype implies and no word says. */
    unsigned dense_operands, scalar_operands; /* a bit for each */
    bool no_overlap;
    int only_in_place;                   /* 1 + the input that must be the output; or 0 */
    uint8_t step_partners[MAX_OPERANDS]; /* 1 + the operand whose step in items it has; or 0 */
    int64_t longest_span;                /* in items, that the type of a step can count; or 0 */
    int64_t length_unit;   /* the words on sizes count so many for each of n; 0 means 1 */
    feature_set registers; /* that its vectors need */
};

/* Adds words such as "contiguous ulp=1", separated by spaces or commas. */
bool contract_parse(const char *words, struct contract *contract);

/* Those among `which`, in a fixed order and spelling. To be freed; NULL if there are none. */
char *contract_words(const struct contract *contract, unsigned which);

/* What those words leave unchecked, as a phrase. To be freed. */
char *words_stop_checking(unsigned which);

/* The features that it names and this CPU lacks. With any, the kernel is never called. */
feature_set contract_missing_features(const struct contract *contract);

/* NULL if it gives that operand no range of its own. */
const struct range *contract_range_of(const struct contract *contract, const char *operand);

/* Only the words that narrow the calls and their inputs. */
struct contract contract_on_calls(const struct contract *contract);

/* The calls that the op's reference takes. */
const struct contract *op_needs(const struct op *op);

/* Excuses whatever either does. */
struct contract contract_join(struct contract a, const struct contract *b);

/* Whether `contract` excuses something that `than` does not, or promises less. */
bool contract_is_looser(const struct contract *contract, const struct contract *than);
