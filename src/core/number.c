#include "core/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "core/error.h"
#include "core/half.h"
#include "core/memory.h"

static bool is_decimal_integer(const char *text) {
    text += *text == '-' || *text == '+';
    return *text && !text[strspn(text, "0123456789")];
}

bool parse_integer(const char *text, int64_t *value) {
    if (!is_decimal_integer(text))
        return FAIL("'%.200s' is not a whole number", text);
    errno = 0;
    *value = strtoll(text, NULL, 10);
    return errno == 0 || FAIL("%.200s overflows 64 bits", text);
}

bool parse_integer_in(const char *text, int64_t low, int64_t high, int64_t *value) {
    return parse_integer(text, value) &&
           ((*value >= low && *value <= high) ||
            FAIL("%.200s is not from %" PRId64 " to %" PRId64, text, low, high));
}

static double unit_scale(const char *unit) {
    static const struct {
        const char *name;
        double scale;
    } units[] = {{"", 1},        {"k", 1e3},     {"M", 1e6},     {"G", 1e9},    {"T", 1e12},
                 {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(unit, units[i].name) == 0)
            return units[i].scale;
    return 0;
}

bool parse_size(const char *text, int64_t *size) {
    AUTO_FREE char *digits = allocate(strlen(text) + 1, 1);
    char *end = digits;
    for (const char *at = text; *at; at++)
        if (*at != '_')
            *end++ = *at;
    if (*digits == '-')
        return FAIL("%.200s is negative", text);
    if (is_decimal_integer(digits))
        return parse_integer(digits, size);
    double value = strtod(digits, &end);
    double scale = unit_scale(end);
    if (!isdigit((unsigned char)*digits) || strpbrk(digits, "xX") || scale == 0)
        return FAIL("'%.200s' is not a size such as 100000, 100k, 1e5 or 16Mi", text);
    value *= scale;
    if (value >= 0x1p63)
        return FAIL("%.200s overflows 64 bits", text);
    *size = llround(value);
    return fabs(value - (double)*size) <= value * 0x1p-50 ||
           FAIL("%.200s is not a whole number", text);
}

bool parse_real(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return (end != text && !*end) || FAIL("'%.200s' is not a number", text);
}

static bool integer_bits(long double number, const struct dtype *dtype, uint64_t *bits) {
    if (!(fabsl(number) <= 0x1p64 && number == truncl(number)))
        return false;
    __int128 value = (__int128)number;
    __int128 low = dtype->kind == 'i' ? -(__int128)sign_bit(dtype) : 0;
    __int128 high = dtype->kind == 'b' ? 1 : low + all_bits(dtype);
    *bits = (uint64_t)value & all_bits(dtype);
    return value >= low && value <= high;
}

bool element_from_double(double value, const struct dtype *dtype, uint64_t *bits) {
    if (!is_float(dtype))
        return integer_bits(value, dtype, bits) || FAIL("%s cannot hold %g", dtype->name, value);
    float single = (float)value;
    *bits = is_half(dtype)           ? half_from_double(dtype, value)
            : dtype->id == DTYPE_f32 ? load_bits(&single, 4)
                                     : load_bits(&value, 8);
    return true;
}

bool parse_element(const char *text, const struct dtype *dtype, uint64_t *bits) {
    double value;
    if (!parse_real(text, &value))
        return false;
    if (is_float(dtype))
        return element_from_double(value, dtype, bits);
    /* A double would round a 64-bit integer. */
    return integer_bits(strtold(text, NULL), dtype, bits) ||
           FAIL("%s cannot hold %.200s", dtype->name, text);
}

int64_t least_common_multiple(int64_t a, int64_t b) {
    int64_t divisor = a;
    for (int64_t rest = b; rest;) {
        int64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return a && b ? a / divisor * b : a + b;
}

struct label element_label(const struct dtype *dtype, uint64_t bits) {
    struct label label;
    if (is_float(dtype))
        snprintf(label.text, sizeof label.text, "%.*g", 2 * dtype->size + 1,
                 element_to_double(dtype, bits));
    else if (dtype->kind == 'i')
        snprintf(label.text, sizeof label.text, "%" PRId64, bits_to_signed(dtype, bits));
    else
        snprintf(label.text, sizeof label.text, "%" PRIu64, bits);
    return label;
}

struct label count_label(int64_t count) {
    char digits[24];
    struct label label = {""};
    char *end = label.text;
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return label;
}

static struct label scaled_label(double value, const char *const *units) {
    for (; value >= 999.5 && units[1]; units++)
        value /= 1000;
    struct label label;
    int decimals = value < 9.995 ? 2 : value < 99.95;
    snprintf(label.text, sizeof label.text, "%.*f %s", decimals, value, *units);
    return label;
}

struct label duration_label(double ns) {
    return scaled_label(ns, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct label bytes_label(double bytes) {
    return scaled_label(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", "PB", NULL});
}
