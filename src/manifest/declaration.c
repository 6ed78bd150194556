#include "manifest/declaration.h"

#include <ctype.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"

enum { MOST_TYPE_WORDS = 6, LONGEST_NAME = 32, LARGEST_CONSTANT = 1 << 24 };

/* A type and a name, as words. */
struct phrase {
    struct excerpt words[MOST_TYPE_WORDS + 1];
    int count;
    bool is_const, is_in_out;
    const char *star; /* the first, or NULL */
    int stars;
};

static bool makes_no_difference(struct excerpt word) {
    static const char *const words[] = {"restrict", "__restrict", "__restrict__", "volatile",
                                        "extern",   "static",     "inline",       "register"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (excerpt_is(word, words[i]))
            return true;
    return false;
}

static bool add_word(struct scanner *scanner, struct phrase *phrase, struct excerpt word) {
    if (excerpt_is(word, "const"))
        phrase->is_const |= !phrase->star;
    else if (excerpt_is(word, "inout") && phrase->count == 0)
        phrase->is_in_out = true;
    else if (phrase->count > MOST_TYPE_WORDS)
        return REFUSE_AT(scanner->source, word.at, "too many words; is a comma missing?");
    else if (!makes_no_difference(word))
        phrase->words[phrase->count++] = word;
    return true;
}

static bool parse_phrase(struct scanner *scanner, struct phrase *phrase) {
    *phrase = (struct phrase){0};
    for (;;) {
        struct excerpt word = scan_word(scanner, "");
        if (!word.length && !scan_sign(scanner, '*'))
            return phrase->count || scan_unexpected(scanner, "a type");
        if (word.length && !add_word(scanner, phrase, word))
            return false;
        if (!word.length && !phrase->stars++)
            phrase->star = word.at;
    }
}

static bool parse_constant(struct scanner *scanner, struct excerpt word, int64_t *product) {
    AUTO_FREE char *text = excerpt_text(word);
    int64_t factor = 0;
    if (!parse_integer_in(text, 1, LARGEST_CONSTANT / *product, &factor))
        return REFUSE_AT(scanner->source, word.at,
                         "the numbers of an extent multiply to between 1 and %d", LARGEST_CONSTANT);
    *product *= factor;
    return true;
}

static bool add_dimension(struct scanner *scanner, struct c_parameter *parameter) {
    if (parameter->rank == MAX_DIMENSIONS)
        return REFUSE_AT(scanner->source, scan_next(scanner),
                         "more than the limit of %d dimensions", MAX_DIMENSIONS);
    parameter->shape[parameter->rank++] = (struct written_dimension){.times = 1, .over = 1};
    return true;
}

/* A product of two sizes lies in memory as two dimensions do. */
static bool parse_factor(struct scanner *scanner, struct c_parameter *parameter) {
    struct excerpt word;
    do
        word = scan_word(scanner, "");
    while (makes_no_difference(word) || excerpt_is(word, "const"));
    if (!word.length)
        return scan_unexpected(scanner, "an extent, such as n, 4, 3*n or n/32");
    if (isdigit((unsigned char)*word.at))
        return parse_constant(scanner, word, &parameter->shape[parameter->rank - 1].times);
    if (parameter->shape[parameter->rank - 1].size.length && !add_dimension(scanner, parameter))
        return false;
    parameter->shape[parameter->rank - 1].size = word;
    return true;
}

static bool parse_divisor(struct scanner *scanner, struct written_dimension *dimension) {
    if (!dimension->size.length || !isdigit((unsigned char)*scan_next(scanner)))
        return REFUSE_AT(scanner->source, scan_next(scanner),
                         "an extent divides a size by a number, as in n/32");
    return parse_constant(scanner, scan_word(scanner, ""), &dimension->over);
}

/* A number or another size, after a plus or minus sign. */
static bool parse_term(struct scanner *scanner, struct written_dimension *dimension, int sign) {
    struct excerpt word = scan_word(scanner, "");
    int64_t number = 1;
    if (!word.length)
        return scan_unexpected(scanner, "a number or a size");
    if (isdigit((unsigned char)*word.at)) {
        if (!parse_constant(scanner, word, &number))
            return false;
        dimension->plus += sign * number * dimension->over;
        return labs(dimension->plus) <= LARGEST_CONSTANT ||
               REFUSE_AT(scanner->source, word.at, "an extent adds at most %d", LARGEST_CONSTANT);
    }
    if (dimension->other.length)
        return REFUSE_AT(scanner->source, word.at, "an extent adds at most two sizes");
    dimension->other = word;
    dimension->other_times = sign * dimension->over;
    return true;
}

static bool parse_sum(struct scanner *scanner, struct c_parameter *parameter) {
    int rank = parameter->rank;
    if (!parse_factor(scanner, parameter))
        return false;
    for (bool times; (times = scan_sign(scanner, '*')) || scan_sign(scanner, '/');)
        if (!(times ? parse_factor(scanner, parameter)
                    : parse_divisor(scanner, &parameter->shape[parameter->rank - 1])))
            return false;
    for (bool plus; (plus = scan_sign(scanner, '+')) || scan_sign(scanner, '-');) {
        if (parameter->rank > rank || !parameter->shape[rank - 1].size.length)
            return REFUSE_AT(scanner->source, scanner->at - 1,
                             "a sum starts with one size, as in n+1 or 2*n+taps-1");
        if (!parse_term(scanner, &parameter->shape[rank - 1], plus ? 1 : -1))
            return false;
    }
    return true;
}

static bool parse_extent(struct scanner *scanner, struct c_parameter *parameter) {
    bool grouped = scan_sign(scanner, '(');
    if (!add_dimension(scanner, parameter) || !parse_sum(scanner, parameter))
        return false;
    if (grouped && !scan_sign(scanner, ')'))
        return scan_unexpected(scanner, "')'");
    if (grouped && scan_sign(scanner, '/') &&
        !parse_divisor(scanner, &parameter->shape[parameter->rank - 1]))
        return false;
    if (scan_sign(scanner, ':') && !(parameter->step = scan_word(scanner, "")).length)
        return scan_unexpected(scanner, "the parameter that holds the step");
    return scan_sign(scanner, ']') ||
           scan_unexpected(scanner,
                           "']' after an extent such as n, 4, 3*n, n/32, (n+7)/8 or n:step");
}

static bool refuse_pointer(const struct document *source, const struct phrase *phrase,
                           const struct c_parameter *parameter) {
    const struct excerpt *first = phrase->words, *last = first + phrase->count - 1;
    AUTO_FREE char *name = parameter->name.length ? excerpt_text(parameter->name) : NULL;
    if (phrase->stars > 1)
        return REFUSE_AT(source, phrase->star, "a pointer to pointers can only be fixed, with = 0");
    if (parameter->rank)
        return REFUSE_AT(source, phrase->star,
                         "the extent takes the place of the *; no array of pointers can be judged");
    return REFUSE_AT(source, phrase->star,
                     "a pointer needs its extent: write %s%.*s %s[n], where n is the parameter "
                     "that holds its length",
                     phrase->is_const    ? "const "
                     : phrase->is_in_out ? "inout "
                                         : "",
                     (int)(last->at - first->at) + last->length, first->at, name ?: "x");
}

static bool find_role(const struct document *source, const struct phrase *phrase,
                      struct c_parameter *parameter) {
    if (phrase->is_in_out && (phrase->is_const || !parameter->rank))
        return REFUSE_AT(source, parameter->at, "inout is for an array that is not const");
    if (parameter->rank && (parameter->value.length || parameter->type.lanes > 1))
        return REFUSE_AT(source, parameter->at,
                         parameter->value.length ? "an array cannot be fixed; prepare can fill it"
                                                 : "an array holds numbers, not vectors");
    if (!parameter->type.dtype && !parameter->rank)
        return REFUSE_AT(source, parameter->at, "a parameter cannot be void");
    parameter->type.dtype = parameter->type.dtype ?: DTYPE(u8);
    parameter->role = !parameter->rank    ? ROLE_SCALAR
                      : phrase->is_const  ? ROLE_INPUT
                      : phrase->is_in_out ? ROLE_IN_OUT
                                          : ROLE_OUTPUT;
    return true;
}

static bool parse_parameter(struct scanner *scanner, struct c_parameter *parameter) {
    const struct document *source = scanner->source;
    struct phrase phrase;
    parameter->at = scan_next(scanner);
    if (!parse_phrase(scanner, &phrase))
        return false;
    if (phrase.count > 1 && !is_type_keyword(phrase.words[phrase.count - 1]))
        parameter->name = phrase.words[--phrase.count];
    if (parameter->name.length > LONGEST_NAME)
        return REFUSE_AT(source, parameter->name.at, "a name has at most %d characters",
                         LONGEST_NAME);
    while (scan_sign(scanner, '['))
        if (!parse_extent(scanner, parameter))
            return false;
    if (scan_sign(scanner, '=') && !(parameter->value = scan_until(scanner, ",)")).length)
        return scan_unexpected(scanner, "a value");
    if (phrase.star && (!parameter->value.length || parameter->rank))
        return refuse_pointer(source, &phrase, parameter);
    if (phrase.star && !excerpt_is(parameter->value, "0") && !excerpt_is(parameter->value, "NULL"))
        return REFUSE_AT(source, parameter->value.at, "a pointer can only be fixed at 0");
    parameter->type = (struct c_type){DTYPE(u64), 1};
    return (phrase.star || c_type_find(source, phrase.words, phrase.count, &parameter->type)) &&
           find_role(source, &phrase, parameter);
}

/* A list in braces may have commas and spaces. */
static struct excerpt scan_symbol(struct scanner *scanner) {
    struct excerpt symbol = scan_word(scanner, "*?$.");
    while (*scanner->at == '{') {
        scanner->at++;
        scan_word(scanner, "*?$., ");
        if (*scanner->at != '}')
            break;
        scanner->at++;
        if (*scanner->at != ' ')
            scan_word(scanner, "*?$.");
        symbol.length = (int)(scanner->at - symbol.at);
    }
    scanner->at = symbol.at + symbol.length;
    return symbol;
}

static bool parse_head(struct scanner *scanner, struct declaration *declaration) {
    const struct document *source = scanner->source;
    struct phrase phrase = {0};
    for (;;) {
        if (after_prefix(scan_next(scanner), "\"C\""))
            scanner->at += strlen("\"C\"");
        if (phrase.count && is_type_name(phrase.words[phrase.count - 1]))
            scan_sign(scanner, '\n'); /* as after a return type on a line of its own */
        struct excerpt word = declaration->symbol = scan_symbol(scanner);
        if (*scan_next(scanner) == '{')
            return REFUSE_AT(source, scanner->at, "expected a list such as {sse,avx}");
        if (!word.length)
            return scan_unexpected(scanner, phrase.count ? "a function's name and '('" : "a type");
        bool is_name = scan_sign(scanner, '(');
        if (is_name
                ? word.at[0] == '*' && isalpha((unsigned char)word.at[1])
                : memchr(word.at, '*', (size_t)word.length) && *scanner->at && *scanner->at != '\n')
            return REFUSE_AT(source, word.at,
                             "a pointer cannot be judged, so declare the function as void");
        if (is_name)
            break;
        if (!add_word(scanner, &phrase, word))
            return false;
    }
    if (!phrase.count)
        return REFUSE_AT(source, declaration->symbol.at,
                         "expected a return type, such as void; leave out attributes and macros");
    return c_type_find(source, phrase.words, phrase.count, &declaration->returns);
}

static bool has_no_parameters(struct scanner *scanner) {
    struct scanner ahead = *scanner;
    struct excerpt word = scan_word(&ahead, "");
    if ((word.length && !excerpt_is(word, "void")) || *scan_next(&ahead) != ')')
        return false;
    *scanner = ahead;
    return true;
}

bool declaration_parse(struct scanner *scanner, struct declaration *declaration) {
    *declaration = (struct declaration){0};
    if (!parse_head(scanner, declaration))
        return false;
    scanner->in_parentheses = true;
    for (bool more = !has_no_parameters(scanner); more; more = scan_sign(scanner, ',')) {
        if (declaration->count == MAX_ARGUMENTS)
            return REFUSE_AT(scanner->source, scan_next(scanner),
                             "more than the limit of %d parameters", MAX_ARGUMENTS);
        if (!parse_parameter(scanner, &declaration->parameters[declaration->count++]))
            return false;
    }
    if (!scan_sign(scanner, ')'))
        return scan_unexpected(scanner, "',' or ')'");
    scanner->in_parentheses = false;
    scan_sign(scanner, ';');
    return true;
}
