/* libkbench's exported kernels. Each is one jump through the dispatched variant's table. */
#include "kernels/tables.h"

/* Right even for a caller whose constructor runs before the one below. */
static kbench_kernel *const *table = portable_kernel_table;
static const struct strategy *strategy = &plain_strategy;
static const char *dispatched = "portable";

__attribute__((constructor)) static void dispatch(void) {
    const struct variant *variant = variant_dispatched();
    table = variant_table(variant);
    strategy = strategy_default();
    dispatched = variant->name;
}

/* Weak, so that a plug-in which links the static library can state its own. */
__attribute__((weak)) const char kbench_contract[] = "*: ufunc";

const char *kbench_variant(void) {
    return dispatched;
}

#define EXPORT(name)                                                                               \
    void kbench_##name(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps, void *data) {   \
        (void)data;                                                                                \
        table[SLOT_##name](args, dims, steps, (void *)strategy);                                   \
    }
#define KERNEL(op, kind, dtype) EXPORT(op##_##dtype)
KBENCH_OPS(EACH_KERNEL)
EXPORT(repeat)
