/* Turns the selectors that all commands share into cases and implementations. */
#pragma once

#include "load/impl.h"
#include "ops/registry.h"

/* The case parameters that have a selector, in the order that cases vary. */
enum parameter {
    BY_COUNT,
    BY_CHUNK,
    BY_OUTER,
    BY_STRIDE,
    BY_OUT_STRIDE,
    BY_IN_PLACE,
    BY_OFFSET, /* from here on, every op takes them */
    BY_DATA,
    BY_SIZE,
    PARAMETER_COUNT
};

extern const struct parameter_names {
    const char *option, *key; /* on the command line, and in a case's name */
} parameter_names[PARAMETER_COUNT];

/* As typed. Each list is NULL or ends with NULL, and each item may hold several, with commas. */
struct selectors {
    const char **ops, **expressions, **dtypes, **impls, **cases, **plugins, **manifests;
    const char **parameters[PARAMETER_COUNT];
    const char *seed, *shard, *jobs;
};

struct words {
    char **items;
    size_t count;
};

/* Adds the items of a list with commas. */
void words_add(struct words *words, const char *list);
void words_free(struct words *words);

struct selection {
    const struct family **families; /* as named, or else every op */
    size_t family_count;
    bool ops_named;
    bool expressions; /* the ops are those of --expr */
    unsigned dtypes;  /* a bit for each named dtype; 0 if none was named */
    struct words parameters[PARAMETER_COUNT];
    struct words patterns, impl_names;
    const char **plugins;
    struct impl_list declared; /* by manifests, which have then taken the plug-ins */
    uint64_t seed;
    int shard, shards; /* from 1; 1 of 1 without --shard */
    int jobs;
};

/* Registers the expressions too. */
bool selection_parse(struct selection *selection, const struct selectors *selectors);
void selection_free(struct selection *selection);

/* Where no op is named, only those that these implementations have are left. */
void selection_take_declared(struct selection *selection, struct impl_list declared);

/* Whether they come from plug-ins or manifests. */
static inline bool selection_has_users_kernels(const struct selection *selection) {
    return selection->plugins || selection->declared.count;
}

bool selection_has_op(const struct selection *selection, const struct op *op);
bool selection_has_dtype(const struct selection *selection, const struct op *op);

/* Whether a parameter of cases, such as --size, was given. */
bool selection_has_parameters(const struct selection *selection);

/* Whether a parameter or --case asks for particular cases. */
bool selection_names_cases(const struct selection *selection);

/* Whether the name matches a --case glob, or none was given. Sets `used`, unless that is NULL, for
 * each glob that it matches. */
bool patterns_match(struct words patterns, const char *name, bool *used);

/* Whether item number `index` of a list that all shards build alike falls to this shard. Each round
 * is dealt from the next shard on, so that a size that recurs every few items does not always fall
 * to the same one. */
static inline bool selection_has_turn(const struct selection *selection, size_t index) {
    size_t shards = (size_t)selection->shards;
    return (index + index / shards) % shards == (size_t)selection->shard - 1;
}

/* What a command takes where the selectors are silent. */
struct spread {
    const char *sizes;      /* "1k,100k" */
    const char *large_size; /* one more, for the plainest cases only; or NULL */
    const char *strides;    /* NULL for contiguous only */
    const char *counts;     /* NULL for one shared count and one range */
    const char *dtypes;     /* NULL for all; for an op that copies bytes, one of each size */
};

/* This shard's share of the selected cases for which one of `impls`, the reference aside unless
 * it is alone, has a kernel. Fails if the whole selection is empty, or a case is invalid or
 * would not fit in memory. A --case without wildcards is built from its name; globs choose among
 * the spread and the golden cases, and each must match one. What the selectors leave open is made
 * to suit the kernels' contracts. */
bool selection_cases(const struct selection *selection, struct spread spread,
                     struct impl_list impls, struct case_list *cases);

/* Whether some kernel's contract admits one of the cases. As for impls_have_kernel(), plug-ins
 * decide where there are any. */
bool cases_are_admitted(struct case_list cases, struct impl_list impls);

/* --impl and --plugin. Without --impl: the plug-ins, and the built-in variants that run here
 * unless `plugins_replace` and there are plug-ins. The reference comes first if `with_reference`
 * or if it is named. */
struct impl_defaults {
    bool with_reference, plugins_replace;
    bool generates;           /* the command generates kernels for ops of the table too */
    struct contract relaxed;  /* for all but the reference */
    bool compile_one_variant; /* for an expression, take only the dispatched one */
    bool one_variant;         /* the same for any op */
};
bool selection_impls(const struct selection *selection, struct impl_defaults defaults,
                     struct impl_list *impls);

/* A math function that --op did not name stays selected only if one of these has a kernel for it.
 */
void selection_drop_unserved_math(struct selection *selection, struct impl_list impls);
