#include "kernels/variants.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "kernels/cpu.h"
#include "kernels/tables.h"

/* The build defines EACH_VARIANT(X) as X(name, flags, vector_bytes) for each one. */
#include "kernels/variant_list.h"

#define DECLARE_TABLE(name, flags, bytes) extern kbench_kernel *const name##_kernel_table[];
EACH_VARIANT(DECLARE_TABLE)

#define VARIANT_ROW(name, flags, bytes) {#name, flags, bytes},
static const struct variant variants[] = {EACH_VARIANT(VARIANT_ROW)};

int variant_count(void) {
    return (int)(sizeof variants / sizeof *variants);
}

const struct variant *variant_at(int index) {
    return &variants[index];
}

const char *variant_missing_feature(const struct variant *variant) {
    return cpu_missing_feature(variant->flags);
}

const struct variant *variant_best(const char *cap) {
    const struct variant *best = variants;
    for (int i = 0; i < variant_count(); i++) {
        if (!variant_missing_feature(&variants[i]))
            best = &variants[i];
        if (cap && strcasecmp(cap, variants[i].name) == 0)
            break;
    }
    return best;
}

const struct variant *variant_dispatched(void) {
    return variant_best(getenv("KBENCH_ISA"));
}

kbench_kernel *const *variant_table(const struct variant *variant) {
#define TABLE_ROW(name, flags, bytes) name##_kernel_table,
    static kbench_kernel *const *const tables[] = {EACH_VARIANT(TABLE_ROW)};
    return tables[variant - variants];
}

kbench_kernel *variant_kernel(const struct variant *variant, const char *name) {
#define KERNEL(op, kind, dtype) #op "_" #dtype,
    static const char names[][24] = {KBENCH_OPS(EACH_KERNEL) "repeat"};
    for (int slot = 0; slot <= SLOT_repeat; slot++)
        if (strcmp(name, names[slot]) == 0)
            return variant_table(variant)[slot];
    return NULL;
}
