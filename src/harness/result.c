#include "harness/result.h"

#include "core/memory.h"
#include "core/text.h"
#include "harness/case_name.h"

char *result_kernel_name(const struct formula *op, const struct dtype *dtype) {
    return op->kind == KIND_REPEAT ? copy_text(op->name)
                                   : format_text("%s/%s", op->name, dtype->name);
}

struct result *results_add(struct results *results, const struct test_case *c, const char *impl) {
    APPEND(results->items, results->count,
           (struct result){.name = case_name(c, impl),
                           .case_name = case_name(c, NULL),
                           .op = copy_text(c->op->name),
                           .dtype = copy_text(c->dtype->name),
                           .impl = copy_text(impl),
                           .kernel = result_kernel_name(c->op, c->dtype),
                           .n = c->n});
    return &results->items[results->count - 1];
}

size_t results_with_status(const struct results *results, enum status status) {
    size_t count = 0;
    for (size_t i = 0; i < results->count; i++)
        count += results->items[i].status == status;
    return count;
}

void results_free(struct results *results) {
    for (size_t i = 0; i < results->count; i++) {
        struct result *r = &results->items[i];
        char *owned[] = {r->name,   r->case_name, r->op,     r->dtype, r->impl,    r->detail,
                         r->replay, r->relaxed,   r->kernel, r->note,  r->error.at};
        for (size_t j = 0; j < COUNT_OF(owned); j++)
            free(owned[j]);
    }
    free(results->items);
    *results = (struct results){0};
}
