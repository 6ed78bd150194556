/* How far off a kernel's results are, in each measure that a tolerance may have. */
#pragma once

#include "call/contract.h"
#include "core/number.h"

/* In the order of their words. */
enum measure { MEASURE_ULP, MEASURE_REL, MEASURE_ABS, MEASURES };

static const char *const measure_names[MEASURES] = {"ulp", "rel", "abs"};

static inline unsigned measure_word(int measure) {
    return (unsigned)WORD_ULP << measure;
}

/* 0 where the contract gives none. */
static inline double contract_tolerance(const struct contract *contract, int measure) {
    return measure == MEASURE_ULP   ? contract->ulps
           : measure == MEASURE_REL ? contract->rel
                                    : contract->abs;
}

/* The first that the contract has, or else ulps. */
static inline enum measure main_measure(const struct contract *contract) {
    unsigned given = contract->words & TOLERANCES;
    return given ? __builtin_ctz(given) - WORD_INDEX_ULP : MEASURE_ULP;
}

static inline bool contract_measures(const struct contract *contract, int measure) {
    return contract->words & measure_word(measure) || measure == (int)main_measure(contract);
}

/* Whether results are given an error, beside their verdict. */
static inline bool is_measured(const struct op *op, const struct contract *contract) {
    return op->math || (contract->words & TOLERANCES && op->judge != JUDGE_BYTES);
}

struct largest_error {
    double error;
    uint64_t inputs[MAX_OPERANDS]; /* of that element, for an elementwise op */
};

struct worst_error {
    struct largest_error in[MEASURES];
    double failing[MEASURES]; /* the largest among the values that failed */
};

void worst_error_add(struct worst_error *worst, const struct worst_error *more);

/* The largest error, in the contract's main measure, in each range of the first input. The ranges
 * rise from the most negative, and are narrowest where the input's size is near 1. */
enum { PROFILE_RANGES = 256 };
struct error_profile {
    struct largest_error ranges[PROFILE_RANGES];
};

int profile_range(double input);

/* The errors of one result. MPFR is asked where an estimate would not tell whether one is within
 * its tolerance, or would be too rough for one that may beat its record. `records` may be NULL. */
void measure_from_exact_value(const struct math_op *op, const uint64_t *inputs, uint64_t result,
                              const struct contract *contract, const double *records,
                              double errors[MEASURES]);

/* "0.5016", "3", "1.2e-07" or "infinite". Where its digits would hide that the error is beyond a
 * round tolerance, "just over 1". */
struct label error_label(double error);

/* The least tolerance of three digits that admits this error. */
double tolerance_for(double error);
