#include "result/result.h"

#include <math.h>

#include "call/case_name.h"
#include "core/memory.h"
#include "core/text.h"

char *op_kernel_name(const struct op *op) {
    return op->serves_all_dtypes ? copy_text(op->name)
                                 : format_text("%s/%s", op->name, op->dtype->name);
}

struct result *results_add_named(struct results *results, const struct op *op, const char *name,
                                 const char *impl) {
    const char *rest = strchr(strchr(name, '/') + 1, '/');
    APPEND(results->items, results->count,
           (struct result){.name = format_text("%.*s/%s%s", (int)(rest - name), name, impl, rest),
                           .case_name = copy_text(name),
                           .op = copy_text(op->name),
                           .dtype = copy_text(op->dtype->name),
                           .impl = copy_text(impl),
                           .kernel = op_kernel_name(op)});
    return &results->items[results->count - 1];
}

struct result *results_add(struct results *results, const struct test_case *c, const char *impl) {
    AUTO_FREE char *name = case_name(c, NULL);
    struct result *result = results_add_named(results, c->op, name, impl);
    result->n = c->n;
    return result;
}

void result_conclude(struct result *result, enum status status, char *detail) {
    free(result->detail);
    result->status = status;
    result->detail = detail;
}

char *describe_error(int measure, struct error_in_measure error) {
    static const char *const units[MEASURES] = {"ulp", "(relative)", "(absolute)"};
    bool has_unit = isfinite(error.size);
    return format_text("%s%s%s%s%s", error_label(error.size).text, has_unit ? " " : "",
                       has_unit ? units[measure] : "", error.at ? " at " : "", error.at ?: "");
}

void keep_worse_errors(struct measured_error *worst, const struct measured_error *more) {
    worst->from = worst->from ?: more->from;
    worst->needs = worst->needs ?: more->needs;
    for (int measure = 0; measure < MEASURES; measure++) {
        if (more->in[measure].size > worst->in[measure].size)
            worst->in[measure] = more->in[measure];
        worst->failing[measure] = fmax(worst->failing[measure], more->failing[measure]);
    }
}

struct measured_error kernel_error(struct results results, const char *kernel, const char *impl) {
    struct measured_error worst = {0};
    for (const struct result *r = results.items; r < results.items + results.count; r++)
        if (result_is_of(r, kernel, impl))
            keep_worse_errors(&worst, &r->error);
    return worst;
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
        char *owned[] = {r->name,        r->case_name,     r->op,      r->dtype,  r->impl,
                         r->detail,      r->replay,        r->relaxed, r->kernel, r->note,
                         r->error.needs, r->error.profile, r->covers};
        for (size_t j = 0; j < COUNT_OF(owned); j++)
            free(owned[j]);
        for (int measure = 0; measure < MEASURES; measure++)
            free(r->error.in[measure].at);
    }
    free(results->items);
    *results = (struct results){0};
}
