/* Each prototype of a manifest that parses must be a way to call the op that it describes, and a
 * refusal must name its line. */
#include "fuzz.h"
#include "manifest/binding.h"
#include "manifest/manifest.h"
#include "ops/expression_reference.h"

static void use_signature(const struct manifest *manifest, const struct op_entry *entry,
                          const struct signature *signature) {
    struct binding binding;
    struct op op = signature->op;
    EXPECT(op.dtype && op.output <= op.inputs && op.output < op.count);
    EXPECT(signature_bind(&manifest->source, signature, &op, "itself", &binding));
    signature_bind(&manifest->source, signature, &entry->signatures[0]->op, "the first", &binding);

    size_t count = 0;
    AUTO_FREE char **globs = expand_lists(signature->symbol, &count);
    EXPECT(count > 0);
    while (count)
        free(globs[--count]);

    AUTO_FREE char *expression = excerpt_text(entry->reference.expression);
    int column = 0;
    if (*expression && op_take_expression(&op, expression, &column))
        free(op.reference.data);
    EXPECT(column >= 0 && column <= entry->reference.expression.length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO_FREE char *text = input_text(data, size);
    struct manifest manifest;
    bool parsed = manifest_parse("m", text, &manifest);
    EXPECT(parsed || strncmp(last_failure(), "m:", 2) == 0 || strstr(last_failure(), "has no op"));
    for (size_t i = 0; i < manifest.count && parsed; i++)
        for (size_t k = 0; k < manifest.entries[i].signature_count; k++)
            use_signature(&manifest, &manifest.entries[i], manifest.entries[i].signatures[k]);
    manifest_free(&manifest);
    return 0;
}
