#include "arch/features.h"

#include <ctype.h>
#include <string.h>

#include "core/memory.h"
#include "core/text.h"

struct named_features {
    const char *names; /* separated by spaces */
    feature_set features;
};

#define LEVEL_3                                                                                    \
    (FEATURE(AVX2) | FEATURE(FMA) | FEATURE(F16C) | FEATURE(BMI1) | FEATURE(BMI2) |                \
     FEATURE(LZCNT) | FEATURE(MOVBE))

/* A row for each feature, and then x86-64's levels. */
#define FEATURE_ROW(id, names, implied) {names, FEATURE(id) | (implied)},
static const struct named_features table[] = {
    FEATURES(FEATURE_ROW){"x86-64-v2", FEATURE(SSE4_2)},
    {"x86-64-v3", LEVEL_3},
    {"x86-64-v4",
     LEVEL_3 | FEATURE(AVX512CD) | FEATURE(AVX512BW) | FEATURE(AVX512DQ) | FEATURE(AVX512VL)}};

static feature_set with_implied(feature_set features) {
    for (int i = FEATURE_COUNT; i-- > 0;)
        if (features >> i & 1)
            features |= table[i].features;
    return features;
}

static bool is_same_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "._-");
        b += strspn(b, "._-");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

/* Offers every other name to `nearest`, if that is not NULL. */
static feature_set look_up(const char *typed, struct nearest *nearest) {
    for (const struct named_features *row = table; row < table + COUNT_OF(table); row++) {
        AUTO_FREE char *names = copy_text(row->names);
        for (char *rest = names, *name; (name = next_field(&rest, " "));) {
            if (is_same_name(name, typed))
                return with_implied(row->features);
            if (nearest)
                nearest_offer(nearest, name);
        }
    }
    return 0;
}

feature_set features_named(const char *name) {
    return look_up(name, NULL);
}

bool features_parse(char *text, feature_set *features) {
    do {
        struct nearest nearest = {.typed = next_field(&text, "+")};
        if (!nearest.typed || !*nearest.typed)
            return FAIL("cpu takes features joined by +, as in cpu=avx2+fma");
        feature_set named = look_up(nearest.typed, &nearest);
        if (!named) {
            set_unknown_failure(&nearest, "CPU feature");
            return false;
        }
        *features |= named;
    } while (text);
    return true;
}

char *features_text(feature_set features) {
    char *text = NULL;
    for (int i = 0; i < FEATURE_COUNT; i++) {
        feature_set one = (feature_set)1 << i;
        if (features & one & ~with_implied(features & ~one))
            append_text(&text, "%s%.*s", text ? "+" : "", (int)strcspn(table[i].names, " "),
                        table[i].names);
    }
    return text;
}
