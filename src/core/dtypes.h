/* The dtype table, and elements as bit patterns. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Name, NumPy's name, NumPy's kind letter, bytes, fraction bits, the dtype of one part. */
/* clang-format off */
#define DTYPES(X)                            \
    X(f16,  "float16",    'f',  2, 10, f16)  \
    X(bf16, "bfloat16",   'f',  2,  7, bf16) \
    X(f32,  "float32",    'f',  4, 23, f32)  \
    X(f64,  "float64",    'f',  8, 52, f64)  \
    X(i8,   "int8",       'i',  1,  0, i8)   \
    X(i16,  "int16",      'i',  2,  0, i16)  \
    X(i32,  "int32",      'i',  4,  0, i32)  \
    X(i64,  "int64",      'i',  8,  0, i64)  \
    X(u8,   "uint8",      'u',  1,  0, u8)   \
    X(u16,  "uint16",     'u',  2,  0, u16)  \
    X(u32,  "uint32",     'u',  4,  0, u32)  \
    X(u64,  "uint64",     'u',  8,  0, u64)  \
    X(c64,  "complex64",  'c',  8, 23, f32)  \
    X(c128, "complex128", 'c', 16, 52, f64)  \
    X(bool, "bool_",      'b',  1,  0, bool)
/* clang-format on */

#define DTYPE_ID(name, ...) DTYPE_##name,
enum dtype_id { DTYPES(DTYPE_ID) DTYPE_COUNT };
#undef DTYPE_ID

struct dtype {
    enum dtype_id id;
    const char *name;
    const char *numpy_name;
    char kind; /* 'f', 'i', 'u', 'c' or 'b' */
    int size;
    int fraction_bits;
    const struct dtype *part; /* a complex dtype's real type; any other dtype itself */
};

extern const struct dtype dtypes[DTYPE_COUNT];

#define DTYPE(name) (&dtypes[DTYPE_##name])

/* By either name, in any letter case. Fails with the nearest name. */
const struct dtype *dtype_find(const char *name);

static inline bool is_float(const struct dtype *dtype) {
    return dtype->kind == 'f';
}

static inline bool is_integer(const struct dtype *dtype) {
    return dtype->kind == 'i' || dtype->kind == 'u';
}

/* What follows takes a dtype of at most 8 bytes: for a complex one, pass its part. */

static inline uint64_t sign_bit(const struct dtype *dtype) {
    return (uint64_t)1 << (8 * dtype->size - 1);
}

/* The sign bit, or 0, as the top bit of a random word says. */
static inline uint64_t sign_from(const struct dtype *dtype, uint64_t random) {
    return random >> 63 ? sign_bit(dtype) : 0;
}

static inline uint64_t all_bits(const struct dtype *dtype) {
    return sign_bit(dtype) | (sign_bit(dtype) - 1);
}

static inline uint64_t quiet_bit(const struct dtype *dtype) {
    return (uint64_t)1 << dtype->fraction_bits >> 1;
}

static inline uint64_t infinity_bits(const struct dtype *dtype) {
    return sign_bit(dtype) - ((uint64_t)1 << dtype->fraction_bits);
}

static inline int exponent_bias(const struct dtype *part) {
    return (int)(infinity_bits(part) >> part->fraction_bits) / 2;
}

static inline uint64_t fraction_mask(const struct dtype *part) {
    return ((uint64_t)1 << part->fraction_bits) - 1;
}

/* 2^exponent, or the largest power of two that the dtype has. */
static inline uint64_t power_of_two_bits(const struct dtype *part, int exponent) {
    int bias = exponent_bias(part);
    return (uint64_t)(bias + (exponent < bias ? exponent : bias)) << part->fraction_bits;
}

static inline bool bits_are_nan(const struct dtype *dtype, uint64_t bits) {
    return is_float(dtype) && (bits & ~sign_bit(dtype)) > infinity_bits(dtype);
}

static inline bool bits_are_finite(const struct dtype *dtype, uint64_t bits) {
    return !is_float(dtype) || (bits & ~sign_bit(dtype)) < infinity_bits(dtype);
}

static inline bool bits_are_subnormal(const struct dtype *dtype, uint64_t bits) {
    return is_float(dtype) && (bits & ~sign_bit(dtype)) - 1 < fraction_mask(dtype);
}

/* f16 or bf16. They follow the same rules, and differ in where the exponent ends. */
static inline bool is_half(const struct dtype *dtype) {
    return is_float(dtype) && dtype->size == 2;
}

/* The format in which a float's arithmetic is done: one narrower than f32 is only for storage. */
static inline const struct dtype *arithmetic_dtype(const struct dtype *dtype) {
    return dtype->fraction_bits < DTYPE(f32)->fraction_bits ? DTYPE(f32) : dtype;
}

static inline int64_t bits_to_signed(const struct dtype *dtype, uint64_t bits) {
    return (int64_t)((bits ^ sign_bit(dtype)) - sign_bit(dtype));
}

/* The constant sizes let each copy compile to one move. */
static inline void copy_item(void *to, const void *from, int size) {
    switch (size) {
    case 1:
        memcpy(to, from, 1);
        break;
    case 2:
        memcpy(to, from, 2);
        break;
    case 4:
        memcpy(to, from, 4);
        break;
    default:
        memcpy(to, from, 8);
    }
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "kbench needs a little-endian CPU");

static inline uint64_t load_bits(const void *at, int size) {
    uint64_t bits = 0;
    copy_item(&bits, at, size);
    return bits;
}

static inline void store_bits(void *at, int size, uint64_t bits) {
    copy_item(at, &bits, size);
}
