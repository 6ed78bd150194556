/* An expression that parses must lower, pass the IR's validator, and come out as C. */
#include "codegen/emit.h"
#include "fuzz.h"

static void generate(const struct expression *expression, const struct dtype *dtype) {
    if (!expression_check_dtype(expression, dtype))
        return;
    const struct formula *formula = &expression->op;
    struct recipe recipe = {formula, dtype, .unroll = 1 << expression->count % 3,
                            .accumulation = formula->reduction ? GROUPED : IN_TURN};
    for (int i = 0; i < formula->inputs + !formula->reduction; i++)
        recipe.steps[i] = dtype->size;
    EXPECT(emit_kernel(nowhere(), &recipe, "fuzzed"));
    recipe_print(nowhere(), &recipe);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO_FREE char *text = input_text(data, size);
    AUTO_FREE struct expression *expression = expression_parse(text);
    if (expression) {
        free(expression_spell(expression));
        generate(expression, DTYPE(f16));
        generate(expression, &dtypes[size % DTYPE_COUNT]);
    }
    return 0;
}
