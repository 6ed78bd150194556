#include "verify/expression_goldens.h"

#include "core/memory.h"
#include "core/text.h"
#include "ops/golden_expressions.h"
#include "verify/cases.h"

bool check_expression_goldens(const char *folder, int jobs, struct results *results) {
    size_t count = 0;
    while (register_golden_expression(count))
        count++;
    struct goldens goldens;
    if (!goldens_load(&goldens, folder))
        return false;
    struct impl_list reference = {(struct impl *[]){reference_impl()}, 1};
    for (size_t i = 0; i < count; i++) {
        const struct family *family = register_golden_expression(i);
        if (folder && !goldens.files[family->index].exists)
            continue;
        struct case_list cases = golden_cases(family, GOLDEN_REVISION);
        check_cases(&(struct case_checking){cases, reference, &goldens, .jobs = jobs}, results);
        golden_audit_required(&goldens, family, results);
        if (!goldens.files[family->index].exists) /* the name is a hash of the parsed tree */
            append_text(&results->items[results->count - 1].detail,
                        "\nUnless '%s' is new, the parser has changed its meaning.",
                        cases.items->op->expression);
        free(cases.items);
    }
    goldens_free(&goldens);
    return true;
}
