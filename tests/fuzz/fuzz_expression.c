/* An expression that parses must lower, pass the IR's validator, and come out as C. */
#include "codegen/emit.h"
#include "fuzz.h"
#include "harness/generated.h"

static void generate(const struct expression *expression, const struct dtype *dtype) {
    if (!expression_check_dtype(expression, dtype))
        return;
    struct test_case c = case_default(&expression->op, dtype, 1000);
    struct recipe recipe = recipe_for(&c, (struct contract){0});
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
