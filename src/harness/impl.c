#include "harness/impl.h"

#include "core/memory.h"
#include "core/text.h"
#include "reference/reference.h"

static struct impl_list created;

struct impl *impl_create(const char *name, enum impl_kind kind) {
    struct impl *impl = allocate(1, sizeof *impl);
    impl->name = copy_text(name);
    impl->kind = kind;
    APPEND(created.items, created.count, impl);
    return impl;
}

static ptrdiff_t row_of(const struct formula *op) {
    return op->kind == KIND_EXPRESSION ? FORMULA_COUNT : op - formulas;
}

struct kernel *impl_slot(struct impl *impl, const struct formula *op, const struct dtype *dtype) {
    return &impl->kernels[row_of(op)][dtype->id];
}

struct kernel impl_kernel(const struct impl *impl, const struct test_case *c) {
    struct kernel kernel =
        impl->choose ? impl->choose(impl, c) : impl->kernels[row_of(c->op)][c->dtype->id];
    kernel.contract = contract_join(kernel.contract, impl->relaxed);
    return kernel;
}

/* The reference where `variant` is NULL. Made once each. */
static struct impl *compiled_in(const struct variant *variant) {
    enum impl_kind kind = variant ? IMPL_BUILT_IN : IMPL_REFERENCE;
    for (size_t i = 0; i < created.count; i++)
        if (created.items[i]->kind == kind && created.items[i]->variant == variant)
            return created.items[i];
    struct impl *impl = impl_create(variant ? variant->name : "scalar", kind);
    impl->variant = variant;
    for (const struct formula *op = formulas; op < formulas + FORMULA_COUNT; op++)
        for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++) {
            if (!formula_has_dtype(op, dtype))
                continue;
            AUTO_FREE char *name = kernel_name(op, dtype);
            impl_slot(impl, op, dtype)->call =
                variant ? variant_kernel(variant, name) : reference_kernel(op, dtype);
            impl_slot(impl, op, dtype)->data = variant ? (void *)strategy_default() : NULL;
        }
    return impl;
}

struct impl *reference_impl(void) {
    return compiled_in(NULL);
}

struct impl *built_in_impl(const struct variant *variant) {
    return compiled_in(variant);
}

bool impls_have_kernel(struct impl_list impls, const struct formula *op,
                       const struct dtype *dtype) {
    bool any_plugin = false, in_plugin = false, in_other = false;
    for (size_t i = 0; i < impls.count; i++) {
        struct impl *impl = impls.items[i];
        bool has = impl->choose || impl_slot(impl, op, dtype)->call;
        any_plugin |= impl->kind == IMPL_PLUGIN;
        in_plugin |= has && impl->kind == IMPL_PLUGIN;
        in_other |= has && (impl->kind != IMPL_REFERENCE || impls.count == 1);
    }
    return any_plugin ? in_plugin : in_other;
}
