#include "reference/math_functions.h"

#include <math.h>

/* Name, other spellings, and the usual range of x. The C library and MPFR have the same names. */
/* clang-format off */
#define OF_ONE_INPUT(X)                                                                            \
    X(exp, "", -10, 10)              X(exp2, "", -10, 10)          X(exp10, "", -4, 4)             \
    X(expm1, "", -4, 4)              X(log, "", 0.01, 100)         X(log2, "", 0.01, 100)          \
    X(log10, "", 0.01, 100)          X(log1p, "", -0.9, 10)        X(asin, "arcsin", -0.99, 0.99)  \
    X(acos, "arccos", -0.99, 0.99)   X(atan, "arctan", -10, 10)    X(sinh, "", -10, 10)            \
    X(cosh, "", -10, 10)             X(tanh, "", -3, 3)            X(asinh, "arcsinh", -100, 100)  \
    X(acosh, "arccosh", 1, 100)      X(atanh, "arctanh", -0.99, 0.99)                              \
    X(erf, "", -2, 2)                X(erfc, "", -2, 2)            X(cbrt, "", -100, 100)
#define PERIODIC(X) X(sin, "", -10, 10) X(cos, "", -10, 10) X(tan, "", -10, 10)
/* clang-format on */

/* Takes three expressions in `a` and `b`, of which the last sets `result`. */
#define DEFINE(name, narrow, wide, exact)                                                          \
    static double name##_in_double(double a, double b __attribute__((unused))) {                   \
        return narrow;                                                                             \
    }                                                                                              \
    static long double name##_in_long_double(long double a,                                        \
                                             long double b __attribute__((unused))) {              \
        return wide;                                                                               \
    }                                                                                              \
    static bool name##_in_mpfr(mpfr_ptr result, mpfr_srcptr a,                                     \
                               mpfr_srcptr b __attribute__((unused))) {                            \
        return (exact) != 0;                                                                       \
    }
#define DEFINE_OF_ONE(name, ...)                                                                   \
    DEFINE(name, name(a), name##l(a), mpfr_##name(result, a, MPFR_RNDZ))
#define DEFINE_OF_TWO(name)                                                                        \
    DEFINE(name, name(a, b), name##l(a, b), mpfr_##name(result, a, b, MPFR_RNDZ))

/* IEEE 754 gives -inf at -0, as 1 / sqrt(x) does. MPFR alone gives +inf. */
static int exact_rsqrt(mpfr_ptr result, mpfr_srcptr x) {
    int inexact = mpfr_rec_sqrt(result, x, MPFR_RNDZ);
    if (mpfr_zero_p(x))
        mpfr_copysign(result, result, x, MPFR_RNDZ);
    return inexact;
}

/* Each step rounds so that the result errs towards zero. Near x = 0 the series' third term decides
 * the rounding, so the steps have three times the result's precision. */
static int exact_sigmoid(mpfr_ptr result, mpfr_srcptr x) {
    MPFR_DECL_INIT(sum, 384);
    mpfr_neg(sum, x, MPFR_RNDU);
    mpfr_exp(sum, sum, MPFR_RNDU);
    mpfr_add_ui(sum, sum, 1, MPFR_RNDU);
    mpfr_ui_div(result, 1, sum, MPFR_RNDZ);
    return mpfr_regular_p(x);
}

OF_ONE_INPUT(DEFINE_OF_ONE)
PERIODIC(DEFINE_OF_ONE)
DEFINE(rsqrt, 1 / sqrt(a), 1 / sqrtl(a), exact_rsqrt(result, a))
DEFINE(sigmoid, 1 / (1 + exp(-a)), 1 / (1 + expl(-a)), exact_sigmoid(result, a))
DEFINE_OF_TWO(atan2)
DEFINE_OF_TWO(hypot)
DEFINE_OF_TWO(pow)

#define WAYS(name) .in_double = name##_in_double, name##_in_long_double, name##_in_mpfr
#define ROW(name, aliases, low, high) {#name, aliases, 1, {"x"}, {{low, high}}, WAYS(name)},
#define PERIODIC_ROW(name, aliases, low, high)                                                     \
    {#name, aliases, 1, {"x"}, {{low, high}}, .is_periodic = true, WAYS(name)},

const struct math_function math_functions[] = {
    PERIODIC(PERIODIC_ROW) OF_ONE_INPUT(ROW)
        ROW(rsqrt, "", 0.01, 100) /* and those that need more than a range: */
    {"sigmoid", "expit", 1, {"x"}, {{-6, 6}}, .has_steps = true, WAYS(sigmoid)},
    {"atan2", "arctan2", 2, {"y", "x"}, {{-100, 100}, {-100, 100}}, WAYS(atan2)},
    {"hypot", "", 2, {"x", "y"}, {{-100, 100}, {-100, 100}}, WAYS(hypot)},
    {"pow", "power", 2, {"x", "y"}, {{0.1, 10}, {-4, 4}}, WAYS(pow)},
    {0}};
