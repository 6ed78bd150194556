#include "load/choice.h"

/* Far past this a loop outgrows the CPU's cache of decoded instructions, and compiles slowly. */
enum { LONGEST_WORTH_TRYING = 300 };

static bool is_worth_trying(const struct recipe *recipe) {
    struct program program;
    bool worth =
        recipe_program(recipe, &program) && !program.notes && program.count <= LONGEST_WORTH_TRYING;
    ir_free(&program);
    return worth;
}

size_t list_choices(const struct op *op, const struct recipe *recipe, const struct variant *variant,
                    struct choice choices[MOST_CHOICES]) {
    bool can_stream = recipe_can_stream(recipe) && *variant->flags; /* only x86 has such stores */
    size_t count = 0;
    for (int unroll = 1; unroll <= MOST_UNROLLED; unroll *= 2) {
        struct choice plain = {.variant = variant, .recipe = *recipe};
        plain.recipe.unroll = unroll;
        plain.recipe.streaming = false;
        if (unroll > 1 && !is_worth_trying(&plain.recipe))
            break;
        struct choice other = choices[count++] = plain;
        other.recipe.streaming = can_stream;
        other.recipe.accumulation = op_reduces(op) ? INDEPENDENT : IN_TURN;
        if (can_stream || (op_reduces(op) && unroll > 1 && is_worth_trying(&other.recipe)))
            choices[count++] = other;
    }
    if (!op->expression)
        choices[count++] = (struct choice){variant, true, *recipe};
    return count;
}

struct label choice_label(const struct choice *choice) {
    const struct recipe *recipe = &choice->recipe;
    struct label label;
    snprintf(label.text, sizeof label.text, "%s-x%d%s%s", choice->variant->name, recipe->unroll,
             recipe->streaming ? "-stream" : "",
             recipe->accumulation == INDEPENDENT ? "-split" : "");
    if (choice->built_in)
        label.text[strlen(choice->variant->name)] = '\0';
    return label;
}

struct kernel choice_kernel(const struct choice *choice, const struct test_case *c) {
    return choice->built_in ? impl_kernel(built_in_impl(choice->variant), c)
                            : generated_kernel(&choice->recipe, choice->variant);
}
