#include "codegen/recipe.h"

#include "codegen/lower.h"
#include "core/memory.h"
#include "core/text.h"

const struct dtype *recipe_lanes(const struct recipe *recipe) {
    return recipe->op == FORMULA(repeat) ? repeat_piece(recipe->chunk) : recipe->dtype;
}

struct program recipe_lower(const struct recipe *recipe, bool fast) {
    if (recipe->op == FORMULA(repeat))
        return lower_repeat(fast ? recipe->chunk : NOT_FIXED, fast ? recipe->count : NOT_FIXED);
    AUTO_FREE struct expression *expression = expression_of(recipe->op);
    struct program program =
        lower_expression(expression, recipe->dtype, fast ? recipe->steps : NULL);
    program.op = recipe->op; /* which outlasts the copy */
    program.any_order = recipe->any_order;
    return program;
}

bool recipe_program(const struct recipe *recipe, struct program *program) {
    *program = recipe_lower(recipe, true);
    if (!recipe_sums_in_order(recipe))
        return run_passes(program, recipe->unroll, recipe->accumulation);
    append_text(&program->notes, "# declined to unroll: the sum runs in NumPy's pairwise order "
                                 "unless you pass --relax order\n");
    return ir_validate(program);
}

void recipe_print(FILE *stream, const struct recipe *recipe) {
    struct program program = recipe_lower(recipe, true);
    fputs("# lowered: ", stream);
    ir_print(stream, &program);
    ir_free(&program);
    if (recipe_program(recipe, &program)) {
        fputs("\n# after the passes: ", stream);
        ir_print(stream, &program);
    }
    ir_free(&program);
    fputc('\n', stream);
}
