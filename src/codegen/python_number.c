#include "codegen/python_number.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "core/error.h"
#include "core/memory.h"
#include "reference/reference.h"

static double to_double(struct number number) {
    return number.kind == NUMBER_INTEGER ? (double)number.integer : number.real;
}

static bool has_room(double integer) {
    return fabs(integer) <= 0x1p100 || FAIL("an integer may not pass 2**100; write it as a float");
}

static bool scan_integer(const char *digits, int base, struct number *number) {
    *number = (struct number){.kind = NUMBER_INTEGER};
    for (; *digits && has_room(to_double(*number)); digits++)
        number->integer = number->integer * base + strtol((char[]){*digits, 0}, NULL, base);
    return has_room(to_double(*number));
}

static bool is_made_of(const char *text, const char *letters) {
    return *text && !text[strspn(text, letters)];
}

bool number_scan(const char **text, struct number *number) {
    AUTO_FREE char *word = allocate(strlen(*text) + 1, 1);
    const char *at = *text;
    bool hex = at[0] == '0' && tolower((unsigned char)at[1]) == 'x';
    for (char *end = word;; at++) {
        bool exponent_sign = !hex && (*at == '+' || *at == '-') && end[-1] == 'e';
        if (isalnum((unsigned char)*at) || *at == '.' || exponent_sign)
            *end++ = (char)tolower((unsigned char)*at);
        else if (*at != '_')
            break;
    }
    *text = at;
    if (hex && is_made_of(word + 2, "0123456789abcdef"))
        return scan_integer(word + 2, 16, number);
    if (is_made_of(word, "0123456789"))
        return *word != '0' || is_made_of(word, "0") ? scan_integer(word, 10, number)
                                                     : FAIL("an integer may not start with 0");
    *number = (struct number){.kind = NUMBER_REAL};
    return hex ? FAIL("'%.200s' is not a number", word) : parse_real(word, &number->real);
}

/* Rounded once, which dividing two rounded doubles would not be. */
static double exact_quotient(__int128 a, __int128 b) {
    __int128 divisor = b < 0 ? -b : b, dividend = a < 0 ? -a : a;
    __int128 quotient = dividend / divisor, rest = dividend % divisor;
    int exponent = 0;
    for (; rest && quotient >> 60 == 0; exponent--) {
        quotient = 2 * quotient + 2 * rest / divisor;
        rest = 2 * rest % divisor;
    }
    double magnitude = ldexp((double)(quotient | (rest != 0)), exponent);
    return (a < 0) != (b < 0) ? -magnitude : magnitude;
}

static bool apply_reference(const struct formula *op, const struct dtype *dtype,
                            const struct number *operands, struct number *result) {
    uint64_t bits[MAX_OPERANDS] = {0};
    char *args[MAX_OPERANDS];
    for (int k = 0; k <= op->inputs; k++) {
        args[k] = (char *)&bits[k];
        if (k < op->inputs && !number_bits(operands[k], dtype, &bits[k]))
            return false;
    }
    reference_kernel(op, dtype)(args, &(ptrdiff_t){1}, (ptrdiff_t[MAX_OPERANDS]){0}, NULL);
    *result =
        (struct number){is_float(dtype) ? NUMBER_REAL : NUMBER_INTEGER, (int64_t)bits[op->inputs],
                        element_to_double(dtype, bits[op->inputs])};
    return true;
}

bool number_apply(const struct formula *op, const struct number *operands, struct number *result) {
    bool integers = true;
    for (int k = 0; k < op->inputs; k++)
        integers &= operands[k].kind == NUMBER_INTEGER;
    if (op == FORMULA(divide) && to_double(operands[1]) == 0)
        return FAIL("division by zero");
    if (!integers)
        return apply_reference(op, DTYPE(f64), operands, result);
    __int128 a = operands[0].integer, b = operands[op->inputs - 1].integer;
    *result = (struct number){.kind = NUMBER_INTEGER};
    if (op == FORMULA(negative))
        result->integer = -a;
    else if (op == FORMULA(add) || op == FORMULA(subtract))
        result->integer = op == FORMULA(add) ? a + b : a - b;
    else if (op == FORMULA(multiply) && !has_room((double)a * (double)b))
        return false;
    else if (op == FORMULA(multiply))
        result->integer = a * b;
    else if (op == FORMULA(divide))
        *result = (struct number){.kind = NUMBER_REAL, .real = exact_quotient(a, b)};
    else
        return apply_reference(op, formula_has_dtype(op, DTYPE(i64)) ? DTYPE(i64) : DTYPE(f64),
                               operands, result);
    return has_room((double)result->integer);
}

bool number_power(struct number base, struct number exponent, struct number *result) {
    double x = to_double(base), y = to_double(exponent), power = pow(x, y);
    if (base.kind != NUMBER_INTEGER || exponent.kind != NUMBER_INTEGER || y < 0) {
        *result = (struct number){.kind = NUMBER_REAL, .real = power};
        return isfinite(power) || !isfinite(x) || !isfinite(y) ||
               FAIL("this power is not a finite real number");
    }
    if (!has_room(power))
        return false;
    *result = (struct number){.kind = NUMBER_INTEGER, .integer = 1};
    /* Only 0, 1 and -1 get here with a large exponent, and then only its parity counts. */
    for (int left = y > 128 ? 128 + (int)(exponent.integer & 1) : (int)y; left > 0; left--)
        result->integer *= base.integer;
    return true;
}

bool number_bits(struct number number, const struct dtype *dtype, uint64_t *bits) {
    if (!is_float(dtype))
        return number.kind == NUMBER_INTEGER
                   ? parse_element(number_label(number).text, dtype, bits)
                   : FAIL("%s is a float, so NumPy would turn %s into float64",
                          number_label(number).text, dtype->name);
    element_from_double(to_double(number), dtype, bits);
    if (number.kind == NUMBER_LARGEST && !bits_are_finite(dtype, *bits))
        --*bits;
    return true;
}

static struct label real_label(double real) {
    struct label label;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(label.text, sizeof label.text, "%.*g", digits, real);
        if (strtod(label.text, NULL) == real)
            break;
    }
    if (is_made_of(label.text, "-0123456789"))
        snprintf(label.text, sizeof label.text, "%.1f", real);
    return label;
}

struct label number_label(struct number number) {
    if (number.kind != NUMBER_INTEGER)
        return number.kind == NUMBER_REAL ? real_label(number.real) : (struct label){"None"};
    const int64_t split = 1000000000000000000; /* printf has no 128-bit integers */
    long long high = (long long)(number.integer / split), low = (long long)(number.integer % split);
    struct label label;
    if (high)
        snprintf(label.text, sizeof label.text, "%lld%018lld", high, llabs(low));
    else
        snprintf(label.text, sizeof label.text, "%lld", low);
    return label;
}
