#include "manifest/c_type.h"

#include <ctype.h>
#include <limits.h>

#include "arch/value_loop.h"
#include "core/memory.h"
#include "core/text.h"

enum keyword { UNSIGNED, SIGNED, LONG, SHORT, CHAR, INT, FLOAT, DOUBLE, COMPLEX, KEYWORDS };

/* Beside kbench's own names, and those of the form int32_t. */
static const struct {
    const char *name, *dtype;
    int lanes;
} named_types[] = {{"size_t", "u64", 1},    {"ssize_t", "i64", 1},   {"ptrdiff_t", "i64", 1},
                   {"intptr_t", "i64", 1},  {"uintptr_t", "u64", 1}, {"intmax_t", "i64", 1},
                   {"uintmax_t", "u64", 1}, {"_Bool", "bool", 1},    {"_Float16", "f16", 1},
                   {"__fp16", "f16", 1},    {"__bf16", "bf16", 1},   {"_Float32", "f32", 1},
                   {"_Float64", "f64", 1},  {"__m128", "f32", 4},    {"__m256", "f32", 8},
                   {"__m512", "f32", 16},   {"__m128d", "f64", 2},   {"__m256d", "f64", 4},
                   {"__m512d", "f64", 8},   {"__m128h", "f16", 8},   {"__m256h", "f16", 16},
                   {"__m512h", "f16", 32}};

static const char *const keywords[KEYWORDS] = {"unsigned", "signed", "long",   "short",  "char",
                                               "int",      "float",  "double", "complex"};

static enum keyword keyword_of(struct excerpt word) {
    enum keyword keyword = 0;
    while (keyword < KEYWORDS && !excerpt_is(word, keywords[keyword]))
        keyword++;
    return excerpt_is(word, "_Complex") ? COMPLEX : keyword;
}

bool is_type_keyword(struct excerpt word) {
    return keyword_of(word) < KEYWORDS;
}

/* NULL for words that C does not combine, and for long double. */
static const struct dtype *of_keywords(const int *seen, int count) {
    if (seen[FLOAT] + seen[DOUBLE] == 1 && seen[COMPLEX] == count - 1 && count <= 2)
        return seen[FLOAT]     ? seen[COMPLEX] ? DTYPE(c64) : DTYPE(f32)
                   : seen[COMPLEX] ? DTYPE(c128)
                               : DTYPE(f64);
    if (seen[FLOAT] || seen[DOUBLE] || seen[COMPLEX] || seen[KEYWORDS] || seen[LONG] > 2 ||
        seen[SIGNED] + seen[UNSIGNED] > 1 || seen[CHAR] + seen[INT] > 1 ||
        seen[CHAR] + seen[SHORT] + (seen[LONG] > 0) > 1)
        return NULL;
    bool is_unsigned = seen[UNSIGNED] || (seen[CHAR] && !seen[SIGNED] && CHAR_MIN == 0);
    AUTO_FREE char *name = format_text("%c%d", is_unsigned ? 'u' : 'i',
                                       seen[CHAR]    ? 8
                                       : seen[SHORT] ? 16
                                       : seen[LONG]  ? 64
                                                     : 32);
    return dtype_find(name);
}

/* <stdint.h> and ARM spell types as NumPy does, with an ending: uint8_t, float32x4_t. The fast
 * integers of more than a byte are as wide as a register. */
static bool of_pattern(char *name, struct c_type *type) {
    size_t length = strlen(name);
    if (length < 3 || strcmp(name + length - 2, "_t") != 0)
        return false;
    name[length - 2] = '\0';
    char *times = strrchr(name, 'x'), *end = NULL;
    if (times && times > name && isdigit((unsigned char)times[-1])) {
        long lanes = strtol(times + 1, &end, 10);
        if (*end || lanes < 1 || lanes > WIDEST_VECTOR_BYTES || lanes & (lanes - 1))
            return false;
        type->lanes = (int)lanes;
        *times = '\0';
    }
    const char *sign = *name == 'u' ? "u" : "", *least = after_prefix(name + !!*sign, "int_least"),
               *fast = after_prefix(name + !!*sign, "int_fast");
    AUTO_FREE char *plain = least || fast ? format_text("%sint%s", sign,
                                                        least
                                                            ?: *fast == '8' ? fast
                                                                            : "64")
                                          : copy_text(name);
    type->dtype = dtype_find(plain);
    return type->dtype && type->lanes * type->dtype->size <= WIDEST_VECTOR_BYTES;
}

static bool refuse_type(const struct document *source, struct excerpt word) {
    AUTO_FREE char *name = excerpt_text(word);
    if (after_prefix(name, "__m") && name[word.length - 1] == 'i')
        return REFUSE_AT(source, word.at,
                         "%.40s does not say what its lanes hold; write a type such as int32x8_t",
                         name);
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(named_types); i++)
        nearest_offer(&nearest, named_types[i].name);
    for (size_t i = 0; i < KEYWORDS; i++)
        nearest_offer(&nearest, keywords[i]);
    for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++) {
        AUTO_FREE char *standard = format_text("%s_t", dtype->numpy_name);
        nearest_offer(&nearest, is_integer(dtype) && word.length > 4 ? standard : dtype->name);
    }
    set_unknown_failure(&nearest, "type");
    /* A capital marks a library's own name, and the nearest to uLong has the wrong sign. */
    if (!nearest_is_close(&nearest) || strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        set_failure(
            "unknown type '%.40s'; write what it stands for, such as float, int32_t, f16 or "
            "c64, and leave out any macro for exporting",
            name);
    return source_blame(source, word.at);
}

static bool of_name(struct excerpt word, struct c_type *type) {
    AUTO_FREE char *name = excerpt_text(word);
    for (size_t i = 0; i < COUNT_OF(named_types); i++)
        if (excerpt_is(word, named_types[i].name)) {
            *type = (struct c_type){dtype_find(named_types[i].dtype), named_types[i].lanes};
            return type->dtype;
        }
    return excerpt_is(word, "void") || (type->dtype = dtype_find(name)) || of_pattern(name, type);
}

bool is_type_name(struct excerpt word) {
    return is_type_keyword(word) || of_name(word, &(struct c_type){NULL, 1});
}

bool c_type_find(const struct document *source, const struct excerpt *words, int count,
                 struct c_type *type) {
    int seen[KEYWORDS + 1] = {0};
    for (int i = 0; i < count; i++)
        seen[keyword_of(words[i])]++;
    *type =
        (struct c_type){excerpt_is(words[0], "enum") ? DTYPE(i32) : of_keywords(seen, count), 1};
    if (type->dtype || (count == 1 && of_name(words[0], type)))
        return true;
    if (excerpt_is(words[0], "struct"))
        return REFUSE_AT(source, words[0].at,
                         "a struct is taken as an array of its items, such as const uint8_t p[16]");
    for (int i = 0; i < count; i++)
        if (!is_type_name(words[i]))
            return refuse_type(source, words[i]);
    return REFUSE_AT(source, words[0].at, "unknown type '%.*s'",
                     (int)(words[count - 1].at - words[0].at) + words[count - 1].length,
                     words[0].at);
}
