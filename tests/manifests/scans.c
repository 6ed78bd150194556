/* References and faulty kernels for tests/cli/test_scans.py. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WITH_FAULT(type, name, parameters, ...)                                                    \
    type name parameters {                                                                         \
        return name##_either(false, __VA_ARGS__);                                                  \
    }                                                                                              \
    type name##_faulty parameters {                                                                \
        return name##_either(true, __VA_ARGS__);                                                   \
    }

/* Quotes that are not escaped. The fault takes any backslash that ends a block for an escape. */
static size_t escapes_either(bool faulty, size_t n, const uint8_t *s) {
    size_t count = 0;
    bool escaped = false;
    for (size_t i = 0; i < n; i++) {
        count += s[i] == '"' && !escaped;
        escaped = s[i] == '\\' && (!escaped || (faulty && i % 64 == 63));
    }
    return count;
}
WITH_FAULT(size_t, escapes, (size_t n, const uint8_t *s), n, s)

/* Whether it is UTF-8 of one or two bytes. The fault skips a block of ASCII even within a pair. */
static int pairs_either(bool faulty, size_t n, const uint8_t *s) {
    bool open = false;
    for (size_t i = 0; i < n; i++) {
        size_t plain = 0;
        while (faulty && i % 64 == 0 && plain < 64 && i + plain < n && s[i + plain] < 0x80)
            plain++;
        if (plain == 64)
            i += 63;
        else if (open != (s[i] >> 6 == 2) || s[i] >= 0xe0)
            return 0;
        else
            open = s[i] >= 0xc0;
    }
    return !open;
}
WITH_FAULT(int, pairs, (size_t n, const uint8_t *s), n, s)

/* Equality in any letter case. The fault takes the byte after Z for a letter, in whole blocks. */
static int same_either(bool faulty, size_t n, const uint8_t *a, const uint8_t *b) {
    for (size_t i = 0; i < n; i++) {
        unsigned letters = 26 + (faulty && (i | 31) < n);
        if ((a[i] ^ b[i]) & ((a[i] | 32U) - 'a' < letters ? ~32 : ~0))
            return 0;
    }
    return 1;
}
WITH_FAULT(int, same, (size_t n, const uint8_t *a, const uint8_t *b), n, a, b)

/* Counts CR LF. The fault forgets a CR that ends a window. */
static size_t lines_either(bool faulty, size_t n, const uint8_t *s) {
    size_t count = 0;
    for (size_t i = 1; i < n; i++)
        count += s[i - 1] == '\r' && s[i] == '\n' && !(faulty && i % 32768 == 0);
    return count;
}
WITH_FAULT(size_t, lines, (size_t n, const uint8_t *s), n, s)

/* The fault takes a long array as two equal halves. */
static size_t mismatch_either(bool faulty, size_t n, const uint8_t *a, const uint8_t *b) {
    for (size_t i = 0; i < (faulty && n > 200000 ? n / 2 * 2 : n); i++)
        if (a[i] != b[i])
            return i;
    return n;
}
WITH_FAULT(size_t, mismatch, (size_t n, const uint8_t *a, const uint8_t *b), n, a, b)

/* The fault counts in four lanes of floats. */
static size_t nonzero_either(bool faulty, size_t n, const float *x) {
    float lanes[4] = {0};
    size_t count = 0, i = 0;
    for (; faulty && i + 4 <= n; i += 4)
        for (size_t k = 0; k < 4; k++)
            lanes[k] += x[i + k] != 0 ? 1.0F : 0.0F;
    for (; i < n; i++)
        count += x[i] != 0;
    return count + (size_t)((double)lanes[0] + lanes[1] + lanes[2] + lanes[3]);
}
WITH_FAULT(size_t, nonzero, (size_t n, const float *x), n, x)

void halved(size_t n, const uint8_t *x, uint8_t *y) {
    for (size_t i = 0; i < n; i++)
        y[i] = x[i] / 2;
}

/* It works out each of two shares as a float, in whole pages. */
void halved_faulty(size_t n, const uint8_t *x, uint8_t *y) {
    size_t share = ((size_t)((float)n / 2 + 0.5F) + 4095) / 4096 * 4096;
    halved(n < 2 * share ? n : 2 * share, x, y);
}

void take(size_t n, size_t m, const int32_t *table, const uint16_t *index, int32_t *y) {
    for (size_t i = 0; i < n; i++)
        y[i] = index[i] < m ? table[index[i]] : 0;
}

/* From 128 elements it takes an index as signed, and so as out of range. */
void take_faulty(size_t n, size_t m, const int32_t *table, const uint16_t *index, int32_t *y) {
    take(n, n >= 128 && m > INT16_MAX ? INT16_MAX + 1 : m, table, index, y);
}

/* The same fault, but only in the step of the tail that takes 16 elements. */
void decode_faulty(size_t n, size_t m, const int32_t *table, const uint16_t *index, int32_t *y) {
    size_t at = n / 32 * 32;
    take(n, m, table, index, y);
    take(n & 16, m > INT16_MAX ? INT16_MAX + 1 : m, table, index + at, y + at);
}

void decode(size_t n, size_t m, const int32_t *table, const uint16_t *index, int32_t *y) {
    take(n, m, table, index, y);
}

/* As mismatch. Past a lead-in, the fault joins the masks of two vectors before it counts zeros. */
static size_t differ_either(bool faulty, size_t n, const uint8_t *a, const uint8_t *b) {
    size_t first = mismatch(n, a, b), start = first / 64 * 64;
    if (!faulty || first < 512 || start % 256 != 128 || start + 128 > n)
        return first;
    return start + mismatch(first - start, a + start + 64, b + start + 64);
}
WITH_FAULT(size_t, differ, (size_t n, const uint8_t *a, const uint8_t *b), n, a, b)

void unpack(size_t n, const uint8_t *x, uint8_t *y) {
    for (size_t i = 0; i < n; i++)
        y[i] = x[3 * i];
}

/* It finds the last item by a position of 31 bits. */
void unpack_faulty(size_t n, const uint8_t *x, uint8_t *y) {
    unpack(n, x, y);
    if (n)
        y[n - 1] = x[(24 * (n - 1) & INT32_MAX) / 8];
}

/* The fault counts whole blocks in 16 bits. */
static size_t argmin_either(bool faulty, size_t n, const int16_t *x) {
    size_t best = 0;
    for (size_t i = 1; i < n; i++)
        best = x[i] < x[best] ? i : best;
    return faulty && (best | 15) < n ? best % (16 << 16) : best;
}
WITH_FAULT(size_t, argmin, (size_t n, const int16_t *x), n, x)

/* The fault keeps the index in a float, except in the tail. */
static size_t argmax_either(bool faulty, size_t n, const float *x) {
    size_t best = 0;
    for (size_t i = 1; i < n; i++)
        best = x[i] > x[best] ? i : best;
    return faulty && (best | 15) < n ? (size_t)(float)best : best;
}
WITH_FAULT(size_t, argmax, (size_t n, const float *x), n, x)

void histogram(size_t n, const uint8_t *x, uint64_t *bins) {
    for (size_t i = 0; i < 256; i++)
        bins[i] = 0;
    for (size_t i = 0; i < n; i++)
        bins[x[i]]++;
}

/* Each of eight tables counts in 16 bits, and is emptied one count too late. */
void histogram_faulty(size_t n, const uint8_t *x, uint64_t *bins) {
    histogram(0, x, bins);
    for (size_t i = 0; i < n;) {
        uint16_t tables[8 * 256] = {0};
        for (size_t end = i + (8 << 16); i < n && i < end; i++)
            tables[i % 8 * 256 + x[i]]++;
        for (size_t k = 0; k < sizeof tables / sizeof *tables; k++)
            bins[k % 256] += tables[k];
    }
}

void columns(size_t n, size_t m, const uint8_t *a, uint32_t *sums) {
    for (size_t j = 0; j < m; j++) {
        sums[j] = 0;
        for (size_t i = 0; i < n; i++)
            sums[j] += a[i * m + j];
    }
}

/* In wide rows, up to three that are left over join a band of 256, whose sums have 16 bits. */
void columns_faulty(size_t n, size_t m, const uint8_t *a, uint32_t *sums) {
    columns(n, m, a, sums);
    for (size_t j = 0; j < m; j++)
        sums[j] &= ((m >= 32) & (n < 260)) ? UINT16_MAX : UINT32_MAX;
}

/* A transpose. The fault repeats a row in the last tile, where rows are whole pages. */
static void flip_either(bool faulty, size_t n, size_t m, const int32_t *a, int32_t *b) {
    for (size_t i = 0; i < n; i++) {
        size_t from = faulty && m % 1024 == 0 && n > 16 && (i | 15) >= n ? 0 : i;
        for (size_t j = 0; j < m; j++)
            b[j * n + i] = a[from * m + j];
    }
}

void flip(size_t n, size_t m, const int32_t *a, int32_t *b) {
    flip_either(false, n, m, a, b);
}

void flip_faulty(size_t n, size_t m, const int32_t *a, int32_t *b) {
    flip_either(true, n, m, a, b);
}
