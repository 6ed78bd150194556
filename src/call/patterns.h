/* The values that probes hold. Each is a pure function of its index, so any stretch can be made
 * alone, and a probe's name fixes its inputs. Add patterns; never change one. */
#pragma once

#include "ops/op.h"

/* Those before "bits" repeat after PATTERN_PERIOD elements, so one run of the reference serves any
 * length. The period is a prime, and longer than two unrolled blocks of bytes. */
/* clang-format off */
#define PATTERNS(X)                                                                                \
    X(ORDINARY, "ordinary")     /* modest, of both signs, with every fraction bit in use */        \
    X(POSITIVE, "positive")                                                                        \
    X(MIXED, "mixed")           /* positive, with a special value here and there */                \
    X(SIMPLE, "simple")         /* whole numbers and halves, whose sum is exact in any order */    \
    X(CANCELLING, "cancelling") /* large pairs that cancel, so a sum is all rounding error */      \
    X(NEGATIVE, "negative")                                                                        \
    X(SPECIAL, "special")       /* special values at random */                                     \
    X(ZEROS, "zeros")                                                                              \
    X(NANS, "nans")                                                                                \
    X(TIES, "ties")             /* whole numbers from -2 to 2, so that many are equal */           \
    X(WHOLE, "whole")           /* 0 to 3, with enough zeros that any length sums exactly */       \
    X(MEDLEY, "medley")         /* runs from the patterns below, others for each seed */           \
    X(TEXT, "text")             /* every pair of 31 telling characters, alike in each input */     \
    X(BITS, "bits")                                                                                \
    X(CROSS, "cross")           /* every combination of special values in turn */                  \
    X(EDGES, "edges")           /* every exponent, with ties and their neighbours */               \
    X(HARD, "hard")             /* roots, quotients and products a hair from a tie */              \
    X(DIVISORS, "divisors")     /* quotients a hair from a tie, with one divisor for each 64 */    \
    X(CLOSE, "close")           /* values that differ in the last bits, or in one half */          \
    X(TINY, "tiny")             /* subnormals and the smallest normal numbers */                   \
    X(SHUFFLED, "shuffled")     /* every 16-bit value in each input, paired anew each round */     \
    X(COUNTING, "counting")     /* the index itself, its bits shared out among the inputs */ \
    X(ROUNDING, "rounding")     /* one bit away from a tie, or from needing no rounding */         \
    X(ARGUMENTS, "arguments")   /* runs of close values, where math functions go wrong */          \
    X(NEIGHBOURS, "neighbours") /* the same, with extreme values in some lanes */                  \
    X(NEAR, "near")             /* values around one point: see call_look_near() */
/* clang-format on */

#define PATTERN_ID(id, name) PATTERN_##id,
enum pattern { PATTERNS(PATTERN_ID) PATTERN_COUNT };
#undef PATTERN_ID

enum { PERIODIC_PATTERNS = PATTERN_BITS, PATTERN_PERIOD = 1031 };

/* One input's values. A complex input is a run of parts. */
struct series {
    const struct op *op;
    const struct dtype *part;
    enum pattern pattern;
    uint64_t seed;
    int operand;
    int nonzeros; /* in a period of PATTERN_WHOLE */
};

/* Writes `count` packed values, starting with number `first`. */
void pattern_fill(const struct series *series, uint64_t first, int64_t count, char *to);

/* As many as leave the sum of `elements` such values, or of their products, exact in any order. */
int whole_nonzeros(const struct dtype *part, double elements);

/* How many values PATTERN_EDGES takes to visit every edge once. */
int64_t edge_count(const struct dtype *part);
