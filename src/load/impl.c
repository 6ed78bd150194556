#include "load/impl.h"

#include "core/memory.h"
#include "core/text.h"
#include "kernels/strategy.h"
#include "ops/built_in.h"

static struct impl_list created;

struct impl *impl_create(const char *name, enum impl_kind kind) {
    struct impl *impl = allocate(1, sizeof *impl);
    AUTO_FREE char *quoted = shell_quote(name);
    impl->name = copy_text(name);
    impl->kind = kind;
    impl->options = format_text("--impl %s", quoted);
    APPEND(created.items, created.count, impl);
    return impl;
}

/* The reference where `variant` is NULL. Made once each. */
struct impl *built_in_impl(const struct variant *variant) {
    enum impl_kind kind = variant ? IMPL_BUILT_IN : IMPL_REFERENCE;
    for (size_t i = 0; i < created.count; i++)
        if (created.items[i]->kind == kind && created.items[i]->variant == variant)
            return created.items[i];
    struct impl *impl = impl_create(variant ? variant->name : "scalar", kind);
    impl->variant = variant;
    return impl;
}

struct impl *reference_impl(void) {
    return built_in_impl(NULL);
}

bool impls_have_kind(struct impl_list impls, enum impl_kind kind) {
    for (size_t i = 0; i < impls.count; i++)
        if (impls.items[i]->kind == kind)
            return true;
    return false;
}

void impl_add(struct impl *impl, struct kernel kernel) {
    kernel.op = kernel.op->twin;
    APPEND(impl->kernels, impl->count, kernel);
}

struct kernel *impl_listed(const struct impl *impl, const struct op *op) {
    for (size_t i = 0; i < impl->count; i++)
        if (impl->kernels[i].op == op->twin)
            return &impl->kernels[i];
    return NULL;
}

static struct kernel ready_kernel(const struct impl *impl, const struct op *op) {
    if (impl_listed(impl, op))
        return *impl_listed(impl, op);
    if (impl->kind == IMPL_REFERENCE && op->needs)
        return (struct kernel){.function = op->reference, *op->needs, .implied = op->needs->words};
    struct kernel kernel = {0};
    if (impl->kind == IMPL_REFERENCE)
        kernel.function = op->reference;
    if (impl->kind == IMPL_BUILT_IN && op->formula) {
        AUTO_FREE char *symbol = op_symbol(op);
        kernel.function.address = variant_kernel(impl->variant, symbol);
        kernel.function.data = (void *)strategy_default();
        kernel.function.vector_bytes = impl->variant->vector_bytes;
        kernel.takes_strategy = true;
    }
    kernel.contract.words =
        op->formula && !op->expression && impl->kind != IMPL_PLUGIN ? WORD_UFUNC : 0;
    return kernel;
}

struct kernel impl_kernel(const struct impl *impl, const struct test_case *c) {
    struct kernel kernel = ready_kernel(impl, c->op);
    if (!function_exists(&kernel.function) && impl_has_op(impl, c->op))
        kernel = impl->choose(impl, c);
    kernel.op = c->op;
    kernel.impl = impl;
    kernel_add_words(&kernel, &impl->relaxed);
    return kernel;
}

bool impl_has_op(const struct impl *impl, const struct op *op) {
    if (impl->kind == IMPL_PLUGIN) /* quickly, as a manifest may have thousands */
        return impl_listed(impl, op);
    struct kernel kernel = ready_kernel(impl, op);
    return function_exists(&kernel.function) || (impl->choose && op_can_be_generated(op));
}

struct contract impl_contract(const struct impl *impl, const struct op *op) {
    struct kernel kernel = ready_kernel(impl, op);
    kernel_add_words(&kernel, &impl->relaxed);
    return kernel.contract;
}

struct impl_list impls_with_op(struct impl_list impls, const struct op *op) {
    struct impl_list own = {allocate(impls.count + 1, sizeof(struct impl *)), 0};
    for (size_t i = 0; i < impls.count; i++)
        if (impl_has_op(impls.items[i], op))
            own.items[own.count++] = impls.items[i];
    return own;
}

bool impl_is_subject(const struct impl *impl, struct impl_list among) {
    return impl->kind == IMPL_PLUGIN || (!impls_have_kind(among, IMPL_PLUGIN) &&
                                         (impl->kind != IMPL_REFERENCE || among.count == 1));
}

bool impls_have_kernel(struct impl_list impls, const struct op *op) {
    for (size_t i = 0; i < impls.count; i++)
        if (impl_has_op(impls.items[i], op) && impl_is_subject(impls.items[i], impls))
            return true;
    return false;
}

/* A plug-in's kernel is always alone, so that nothing else can change what happens to it. */
bool kernels_go_together(const struct kernel *a, const struct kernel *b) {
    return a->impl->kind != IMPL_PLUGIN && b->impl->kind != IMPL_PLUGIN &&
           a->function.library == b->function.library &&
           !contract_is_looser(&a->contract, &b->contract) &&
           !contract_is_looser(&b->contract, &a->contract);
}
