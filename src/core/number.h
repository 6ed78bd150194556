/* Numbers as users type and read them. `dtype` is never complex: pass its part. */
#pragma once

#include "core/half.h"

/* A decimal integer with an optional sign. */
bool parse_integer(const char *text, int64_t *value);

/* The same, and it must lie from `low` to `high`. */
bool parse_integer_in(const char *text, int64_t low, int64_t high, int64_t *value);

/* A count such as 100000, 100_000, 100k, 1e5, 1.5M or 16Mi. */
bool parse_size(const char *text, int64_t *size);

/* A real number, nan or inf. */
bool parse_real(const char *text, double *value);

/* Floats round once from double, and overflow to infinity. An integer dtype must hold the number
 * exactly. */
bool parse_element(const char *text, const struct dtype *dtype, uint64_t *bits);
bool element_from_double(double value, const struct dtype *dtype, uint64_t *bits);

/* Exact for floats, apart from a NaN's payload. */
static inline double element_to_double(const struct dtype *dtype, uint64_t bits) {
    if (!is_float(dtype))
        return dtype->kind == 'i' ? (double)bits_to_signed(dtype, bits) : (double)bits;
    float single;
    double value;
    memcpy(&single, &bits, sizeof single);
    memcpy(&value, &bits, sizeof value);
    return is_half(dtype) ? half_to_float(dtype, bits) : dtype->id == DTYPE_f32 ? single : value;
}

/* 0 stands for none. */
int64_t least_common_multiple(int64_t a, int64_t b);

/* Short text, returned by value so that it can be an argument of printf: `f(x).text`. */
struct label {
    char text[64];
};

/* In decimal, with enough digits to tell it from its neighbours. */
struct label element_label(const struct dtype *dtype, uint64_t bits);

/* With commas: "1,048,576". */
struct label count_label(int64_t count);

/* Three significant digits and a unit: "8.21 us", "1.50 GB". */
struct label duration_label(double ns);
struct label bytes_label(double bytes);
