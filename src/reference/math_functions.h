/* The math functions that kbench judges, and has no kernel for. */
#pragma once

#include <stdbool.h>

#include <mpfr.h>

enum { MOST_MATH_INPUTS = 2 };

/* A function of one input ignores its second argument. */
struct math_function {
    const char *name;
    const char *aliases; /* other spellings, separated by spaces */
    int inputs;
    const char *input_names[MOST_MATH_INPUTS];

    /* Where its results are finite even in f16, and tell one input from another. */
    struct {
        double low, high;
    } usual[MOST_MATH_INPUTS];

    bool is_periodic; /* any other of one input is monotonic on each side of zero */
    bool has_steps;   /* no standard defines it, and its usual formula overflows on the way */

    /* Estimates, from the C library. */
    double (*in_double)(double, double);
    long double (*in_long_double)(long double, long double);

    /* The definition. It rounds towards zero, and gives whether that changed the value. */
    bool (*in_mpfr)(mpfr_ptr result, mpfr_srcptr, mpfr_srcptr);
};

/* Ends with a NULL name. */
extern const struct math_function math_functions[];
