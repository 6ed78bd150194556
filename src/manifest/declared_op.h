/* The op of a manifest's entry: one of kbench's own, or a new one with the user's reference. */
#pragma once

#include "manifest/binding.h"
#include "manifest/libraries.h"

/* One of an entry's prototypes, as a way to call its op. It lasts until the program ends. */
struct declared {
    const struct manifest *manifest;
    const struct op_entry *entry;
    const struct signature *signature;
    const struct op *op;
    struct binding binding;
};

struct declared_list {
    struct declared **items;
    size_t count;
};

/* Registers the new ops, and lists every prototype in the order of the text. */
bool declare_ops(const struct manifest *manifests, size_t count, struct libraries *libraries,
                 struct declared_list *list);

/* Adds a contract line's words, with each range under the op's own name for its operand. */
bool declared_add_words(const struct declared *declared, const struct rule *rule,
                        struct contract *contract);
