/* Each line of the input is an option and its value, such as "size 1k,3". Every case that they
 * select must have a name that reads back as the same case. */
#include "call/case_name.h"
#include "call/contract.h"
#include "engine/stage.h"
#include "fuzz.h"
#include "select/selection.h"

enum { CASES_CHECKED = 8, LARGEST_CASE = 1 << 14 };

static void check_case(const struct test_case *c) {
    AUTO_FREE char *name = case_name(c, NULL);
    struct test_case parsed;
    EXPECT(case_parse(name, &parsed));
    AUTO_FREE char *again = case_name(&parsed, NULL);
    EXPECT(strcmp(name, again) == 0);
    static struct stage stage;
    if (case_footprint(c) < LARGEST_CASE)
        EXPECT(stage_set_case(&stage, c, c->n, &(struct contract){0}));
}

static void select_cases(const struct selectors *selectors) {
    struct selection selection;
    if (!selection_parse(&selection, selectors))
        return;
    struct impl *reference = reference_impl();
    struct case_list cases = {0};
    if (selection_cases(&selection, (struct spread){.sizes = "9", .dtypes = "f32"},
                        (struct impl_list){&reference, 1}, &cases))
        for (size_t i = 0; i < cases.count; i += 1 + cases.count / CASES_CHECKED)
            check_case(&cases.items[i]);
    free(cases.items);
    selection_free(&selection);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct selectors selectors = {0};
    const struct {
        const char *option, ***list, **value;
    } options[] = {
        {"op", .list = &selectors.ops},
        {"dtype", .list = &selectors.dtypes},
        {"impl", .list = &selectors.impls},
        {"case", .list = &selectors.cases},
        {"count", .list = &selectors.parameters[BY_COUNT]},
        {"chunk", .list = &selectors.parameters[BY_CHUNK]},
        {"outer", .list = &selectors.parameters[BY_OUTER]},
        {"stride", .list = &selectors.parameters[BY_STRIDE]},
        {"out-stride", .list = &selectors.parameters[BY_OUT_STRIDE]},
        {"offset", .list = &selectors.parameters[BY_OFFSET]},
        {"in-place", .list = &selectors.parameters[BY_IN_PLACE]},
        {"data", .list = &selectors.parameters[BY_DATA]},
        {"size", .list = &selectors.parameters[BY_SIZE]},
        {"seed", .value = &selectors.seed},
        {"shard", .value = &selectors.shard},
        {"jobs", .value = &selectors.jobs},
    };
    const char *lists[COUNT_OF(options)][2] = {0};
    AUTO_FREE char *text = input_text(data, size);
    for (char *rest = text, *value; (value = strsep(&rest, "\n"));) {
        const char *option = strsep(&value, " ");
        struct contract contract = {0};
        if (value && strcmp(option, "relax") == 0 && contract_parse(value, &contract))
            free(contract_words(&contract, ~0U));
        for (size_t i = 0; value && i < COUNT_OF(options); i++) {
            if (strcmp(option, options[i].option) != 0)
                continue;
            lists[i][0] = value;
            if (options[i].list)
                *options[i].list = lists[i];
            else
                *options[i].value = value;
        }
    }
    select_cases(&selectors);
    return 0;
}
