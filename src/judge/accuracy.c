#include "judge/accuracy.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

_Static_assert(WORD_REL == WORD_ULP << MEASURE_REL && WORD_ABS == WORD_ULP << MEASURE_ABS,
               "the tolerances' words are in the order of their measures");

void worst_error_add(struct worst_error *worst, const struct worst_error *more) {
    for (int measure = 0; measure < MEASURES; measure++) {
        if (more->in[measure].error > worst->in[measure].error)
            worst->in[measure] = more->in[measure];
        worst->failing[measure] = MAX(worst->failing[measure], more->failing[measure]);
    }
}

/* Counts quarters of a doubling from 1, by the exponent and two bits of the fraction. */
static int quarters(double size) {
    return (int)(load_bits(&size, 8) >> 50) - 4 * 1023;
}

/* From 2^-8 to 2^8 a range is a quarter of a binade. Further out the exponent itself is cut so. */
int profile_range(double input) {
    enum { EVEN = 32, HALF = PROFILE_RANGES / 2 };
    int place = quarters(fabs(input)), distance = place < 0 ? -1 - place : place;
    if (distance >= EVEN)
        distance = EVEN + quarters((double)distance / EVEN);
    place = HALF / 2 + (place < 0 ? -1 - distance : distance);
    return signbit(input) ? HALF - 1 - place : HALF + place;
}

/* Gives how far each error may be off, as a share of itself. */
static double errors_from(const struct dtype *format, struct exact_value value, uint64_t result,
                          double *errors) {
    double doubt, ulps = exact_distance(format, value, result, &doubt);
    errors[MEASURE_ULP] = ulps;
    errors[MEASURE_REL] = ulps == 0 ? 0 : ulps / fabs(value.whole + value.fraction);
    errors[MEASURE_ABS] = times_power_of_two(ulps, value.exponent);
    return isfinite(ulps) && doubt > 0 && ulps > 0 ? doubt / ulps : 0;
}

void measure_from_exact_value(const struct math_op *op, const uint64_t *inputs, uint64_t result,
                              const struct contract *contract, const double *records,
                              double errors[MEASURES]) {
    const double too_rough = 1e-5; /* in ulps, for a report */
    double share = errors_from(op->format, exact_estimate(op, inputs), result, errors);
    bool in_doubt = false, rough = share * errors[MEASURE_ULP] > too_rough;
    for (int measure = 0; measure < MEASURES && share > 0; measure++) {
        double error = errors[measure], doubt = share * error;
        bool given = contract->words & measure_word(measure);
        in_doubt |= given && fabs(error - contract_tolerance(contract, measure)) <= doubt;
        in_doubt |= records && rough && (given || measure == MEASURE_ULP) &&
                    error + doubt > records[measure];
    }
    if (in_doubt)
        errors_from(op->format, exact_settle(op, inputs), result, errors);
}

struct label error_label(double error) {
    struct label label = {"infinite"};
    char digits[32], round[32];
    if (!isfinite(error))
        return label;
    snprintf(digits, sizeof digits, error >= 0.1 && error < 1 ? "%.4g" : "%.5g", error);
    snprintf(round, sizeof round, "%.2g", error);
    bool hides = strtod(digits, NULL) == strtod(round, NULL) && error > strtod(round, NULL);
    snprintf(label.text, sizeof label.text, "%s%s", hides ? "just over " : "", digits);
    return label;
}

double tolerance_for(double error) {
    if (!isfinite(error) || error <= 0)
        return error;
    char digits[32];
    snprintf(digits, sizeof digits, "%.2e", error);
    double unit = pow(10, strtod(strchr(digits, 'e') + 1, NULL) - 2);
    if (strtod(digits, NULL) < error)
        snprintf(digits, sizeof digits, "%.2e", strtod(digits, NULL) + unit);
    return strtod(digits, NULL);
}
