#include "load/generated.h"

#include "codegen/compiler.h"
#include "codegen/lower.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/progress.h"

struct built {
    struct recipe recipe;
    const struct variant *variant;
    struct compiled compiled;
};

static FILE *const *ir_stream;

struct recipe recipe_for(const struct test_case *c, const struct contract *relaxed) {
    const struct op *op = c->op;
    double share_of_cache = case_footprint(c) / (double)streaming_threshold();
    struct recipe recipe = {.op = op->formula,
                            .dtype = op->dtype,
                            .chunk = op_has_counts(op) ? c->sizes[SIZE_CHUNK] : 0,
                            .count = c->counts.kind == COUNTS_SHARED ? c->counts.low : NOT_FIXED,
                            .accumulation = op_reduces(op) ? GROUPED : IN_TURN,
                            .far = share_of_cache >= 0.25,
                            .any_order = relaxed->words & WORD_ORDER && op_reduces(op) &&
                                         op->decider == DECIDED_BY_ALL && is_float(op->dtype)};
    if (!op_has_counts(op))
        memcpy(recipe.steps, c->steps, sizeof recipe.steps);
    recipe.streaming = recipe_can_stream(&recipe) && share_of_cache >= 1 && c->in_place == NONE;
    /* A long body hides the loop's own cost already, and its copies take long to compile. */
    struct program program = recipe_lower(&recipe, true);
    recipe.unroll = program.count <= 10 ? 4 : program.count <= 24 ? 2 : 1;
    ir_free(&program);
    return recipe;
}

struct kernel kernel_of_recipe(const struct recipe *recipe, kbench_kernel *call) {
    return (struct kernel){.function.address = call,
                           .contract.words = recipe->any_order ? WORD_ORDER : 0};
}

static bool same_recipe(const struct recipe *a, const struct recipe *b) {
    return a->op == b->op && a->dtype == b->dtype &&
           memcmp(a->steps, b->steps, sizeof a->steps) == 0 && a->chunk == b->chunk &&
           a->count == b->count && a->unroll == b->unroll && a->accumulation == b->accumulation &&
           a->streaming == b->streaming && a->far == b->far && a->any_order == b->any_order;
}

void show_recipe(const struct recipe *recipe) {
    if (!ir_stream)
        return;
    progress_clear();
    recipe_print(*ir_stream, recipe);
}

struct kernel generated_kernel(const struct recipe *recipe, const struct variant *variant) {
    static struct built *built;
    static size_t count;
    bool shown = false;
    for (size_t i = 0; i < count; i++) {
        if (!same_recipe(&built[i].recipe, recipe))
            continue;
        if (built[i].variant == variant)
            return kernel_of_recipe(recipe, built[i].compiled.call);
        shown = true;
    }
    if (!shown)
        show_recipe(recipe);
    struct compiled compiled;
    require(compile_recipes(recipe, 1, variant, &compiled));
    APPEND(built, count, (struct built){*recipe, variant, compiled});
    return kernel_of_recipe(recipe, compiled.call);
}

static struct kernel choose_generated(const struct impl *impl, const struct test_case *c) {
    struct recipe recipe = recipe_for(c, &impl->relaxed);
    return generated_kernel(&recipe, impl->variant);
}

bool generate_expressions(struct impl_list impls) {
    AUTO_FREE char *compiler = compiler_identity();
    for (size_t i = 0; i < impls.count; i++) {
        if (impls.items[i]->kind != IMPL_BUILT_IN)
            continue;
        if (!compiler)
            return false;
        impls.items[i]->choose = choose_generated;
    }
    return true;
}

void show_generated_ir(FILE *const *stream) {
    ir_stream = stream;
}
