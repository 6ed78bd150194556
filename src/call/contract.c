#include "call/contract.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>
#include <sys/param.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"

enum { MOST_ULPS = 1000000000, MOST_OVER_READ = 4096, LARGEST_MULTIPLE = 1 << 20 };

#define WORD_TEXT(id, word, unchecked) word,
static const char *const names[] = {WORDS(WORD_TEXT)};

static bool parse_count(const char *text, int64_t low, int64_t high, int64_t *count) {
    return text && parse_size(text, count) && *count >= low && *count <= high;
}

static bool parse_tolerance(const char *text, double most, double *amount) {
    return text && parse_real(text, amount) && *amount >= 0 && *amount <= most;
}

static bool parse_range(char *text, struct range *range) {
    char *dots = text ? strstr(text, "..") : NULL;
    if (!dots)
        return false;
    *dots = '\0';
    return parse_real(text, &range->low) && parse_real(dots + 2, &range->high) &&
           range->low <= range->high;
}

/* `text` follows the equals sign, or is NULL. */
static bool parse_amount(char *text, struct contract *word) {
    const char *name = names[__builtin_ctz(word->words)];
    switch (word->words) {
    case WORD_ALIGNED:
        word->alignment = BUFFER_ALIGNMENT;
        return !text ||
               (parse_count(text, 2, BUFFER_ALIGNMENT, &word->alignment) &&
                powerof2(word->alignment)) ||
               FAIL("aligned takes a power of two up to %d, as in aligned=32", BUFFER_ALIGNMENT);
    case WORD_MIN_N:
    case WORD_MULTIPLE_OF:
        return parse_count(text, 1, LARGEST_MULTIPLE,
                           word->words == WORD_MIN_N ? &word->min_n : &word->multiple) ||
               FAIL("%s takes a number from 1 to %d, as in %s=8", name, LARGEST_MULTIPLE, name);
    case WORD_MAX_N:
        return parse_count(text, 1, INT64_MAX, &word->max_n) ||
               FAIL("max-n takes a number from 1, as in max-n=65535");
    case WORD_OVER_READ:
        return parse_count(text, 1, MOST_OVER_READ, &word->over_read) ||
               FAIL("over-read takes from 1 to %d bytes, as in over-read=16", MOST_OVER_READ);
    case WORD_ULP:
        return parse_tolerance(text, MOST_ULPS, &word->ulps) ||
               FAIL("ulp takes a number from 0 to %d, as in ulp=1", MOST_ULPS);
    case WORD_REL:
    case WORD_ABS:
        return parse_tolerance(text, 0x1p1023, word->words == WORD_REL ? &word->rel : &word->abs) ||
               FAIL("%s takes a number from 0, as in %s=1e-6", name, name);
    case WORD_CPU:
        return features_parse(text, &word->cpu);
    case WORD_DOMAIN:
        return parse_range(text, &word->domain) ||
               FAIL("domain takes a rising range, as in domain=-1..1e6");
    default:
        return !text || FAIL("%s takes no value", name);
    }
}

static bool parse_word(char *text, struct contract *word) {
    const char *name = strsep(&text, "=");
    int index = find_name(name, names, WORD_COUNT, "contract word");
    if (index >= 0) {
        word->words = 1U << index;
        return parse_amount(text, word);
    }
    if (!text || !strstr(text, ".."))
        return false;
    word->words = WORD_RANGES;
    return (*name &&
            snprintf(word->ranges->operand, sizeof word->ranges->operand, "%s", name) <=
                LONGEST_OPERAND_NAME &&
            parse_range(text, &word->ranges->range)) ||
           FAIL("an operand takes a rising range, as in x=0..255");
}

static bool has_room_for(const struct contract *contract, const struct named_range *range) {
    for (int i = 0; i < MOST_RANGES; i++)
        if (!contract->ranges[i].operand[0] || !strcmp(contract->ranges[i].operand, range->operand))
            return true;
    return !range->operand[0] ||
           FAIL("more than the limit of %d operands have a range", MOST_RANGES);
}

static bool leaves_something(const struct contract *it) {
    unsigned bounds = WORD_SCALAR_BOUNDS | WORD_ARRAY_BOUNDS;
    bool empty = it->words & WORD_DOMAIN && it->domain.low > it->domain.high;
    for (int i = 0; i < MOST_RANGES; i++)
        empty |= it->ranges[i].range.low > it->ranges[i].range.high;
    if ((it->words & bounds) == bounds)
        return FAIL("scalar-bounds and array-bounds together leave nothing to check");
    if (it->words & WORD_MAX_N && roundup(MAX(it->min_n, 1), MAX(it->multiple, 1)) > it->max_n)
        return FAIL("min-n, multiple-of and max-n together leave no length to check");
    return !empty || FAIL("the ranges together leave no value to check");
}

bool contract_parse(const char *words, struct contract *contract) {
    AUTO_FREE char *copy = copy_text(words);
    for (char *rest = copy, *text; (text = next_field(&rest, " ,\t"));) {
        struct contract word = {0};
        if (*text && !(parse_word(text, &word) && has_room_for(contract, word.ranges)))
            return false;
        if (word.words != WORD_ULP || word.ulps > 0)
            *contract = contract_join(*contract, &word);
    }
    return leaves_something(contract);
}

/* With the fewest digits that read back as the same number. */
static void append_real(char **text, const char *prefix, double value) {
    char digits[32];
    for (int precision = 10; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    append_text(text, "%s%s", prefix, digits);
}

static void append_range(char **text, struct range range) {
    append_real(text, "=", range.low);
    append_real(text, "..", range.high);
}

static void append_amount(char **text, const struct contract *it, unsigned word) {
    int64_t count = word == WORD_ALIGNED       ? it->alignment
                    : word == WORD_MIN_N       ? it->min_n
                    : word == WORD_MAX_N       ? it->max_n
                    : word == WORD_MULTIPLE_OF ? it->multiple
                    : word == WORD_OVER_READ   ? it->over_read
                                               : 0;
    if (count)
        append_text(text, "=%" PRId64, count);
    if (word & TOLERANCES)
        append_real(text, "=", word == WORD_ULP ? it->ulps : word == WORD_REL ? it->rel : it->abs);
    if (word == WORD_DOMAIN)
        append_range(text, it->domain);
    if (word == WORD_CPU) {
        AUTO_FREE char *features = features_text(it->cpu);
        append_text(text, "=%s", features);
    }
}

char *contract_words(const struct contract *contract, unsigned which) {
    char *words = NULL;
    which &= contract->words;
    for (int i = 0; i < WORD_COUNT; i++)
        if (which >> i & 1) {
            append_text(&words, "%s%s", words ? " " : "", names[i]);
            append_amount(&words, contract, 1U << i);
        }
    for (int i = 0; i < MOST_RANGES && which & WORD_RANGES && contract->ranges[i].operand[0]; i++) {
        append_text(&words, "%s%s", words ? " " : "", contract->ranges[i].operand);
        append_range(&words, contract->ranges[i].range);
    }
    return words;
}

char *words_stop_checking(unsigned which) {
#define WORD_UNCHECKED(id, word, unchecked) unchecked,
    static const char *const phrases[] = {WORDS(WORD_UNCHECKED)};
    char *text = NULL;
    for (int i = 0; i < WORD_COUNT; i++)
        if (which >> i & 1)
            append_text(&text, "%s%s", text ? "; and " : "", phrases[i]);
    return text;
}

feature_set contract_missing_features(const struct contract *contract) {
    feature_set needed = contract->cpu | contract->registers;
    return needed ? needed & ~cpu_features() : 0;
}

static struct range common_range(struct range a, struct range b) {
    return (struct range){fmax(a.low, b.low), fmin(a.high, b.high)};
}

static void join_range(struct contract *contract, const struct named_range *range) {
    for (struct named_range *it = contract->ranges; it < contract->ranges + MOST_RANGES; it++) {
        if (!it->operand[0])
            *it = *range;
        if (strcmp(it->operand, range->operand) == 0) {
            it->range = common_range(it->range, range->range);
            return;
        }
    }
}

struct contract contract_join(struct contract a, const struct contract *b) {
    if (b->words & WORD_DOMAIN)
        a.domain = a.words & WORD_DOMAIN ? common_range(a.domain, b->domain) : b->domain;
    if (b->words & WORD_MAX_N)
        a.max_n = a.words & WORD_MAX_N ? MIN(a.max_n, b->max_n) : b->max_n;
    for (int i = 0; i < MOST_RANGES && b->ranges[i].operand[0]; i++)
        join_range(&a, &b->ranges[i]);
    a.words |= b->words;
    a.cpu |= b->cpu;
    a.alignment = MAX(a.alignment, b->alignment);
    a.over_read = MAX(a.over_read, b->over_read);
    a.min_n = MAX(a.min_n, b->min_n);
    a.multiple = least_common_multiple(a.multiple, b->multiple);
    a.ulps = fmax(a.ulps, b->ulps);
    a.rel = fmax(a.rel, b->rel);
    a.abs = fmax(a.abs, b->abs);
    a.dense_operands |= b->dense_operands;
    a.scalar_operands |= b->scalar_operands;
    a.no_overlap |= b->no_overlap;
    a.only_in_place = a.only_in_place ?: b->only_in_place;
    for (int i = 0; i < MAX_OPERANDS; i++)
        a.step_partners[i] = a.step_partners[i] ?: b->step_partners[i];
    a.longest_span = a.longest_span && b->longest_span ? MIN(a.longest_span, b->longest_span)
                                                       : a.longest_span + b->longest_span;
    a.length_unit = MAX(a.length_unit, b->length_unit);
    a.registers |= b->registers;
    return a;
}

const struct range *contract_range_of(const struct contract *contract, const char *operand) {
    for (int i = 0; i < MOST_RANGES && contract->ranges[i].operand[0]; i++)
        if (strcmp(contract->ranges[i].operand, operand) == 0)
            return &contract->ranges[i].range;
    return NULL;
}

struct contract contract_on_calls(const struct contract *contract) {
    struct contract narrow = {0};
    AUTO_FREE char *words = contract_words(contract, WORDS_ON_LAYOUTS | WORDS_ON_INPUTS);
    contract_parse(words ?: "", &narrow);
    return narrow;
}

const struct contract *op_needs(const struct op *op) {
    static const struct contract nothing;
    return op->needs ?: &nothing;
}

/* It is no looser if adding its words to the other's changes nothing. */
bool contract_is_looser(const struct contract *contract, const struct contract *than) {
    struct contract both = contract_join(*than, contract);
    AUTO_FREE char *before = contract_words(than, ~PROMISES);
    AUTO_FREE char *after = contract_words(&both, ~PROMISES);
    return strcmp(before ?: "", after ?: "") != 0 || than->words & PROMISES & ~contract->words;
}
