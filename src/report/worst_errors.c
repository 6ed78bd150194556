#include "report/worst_errors.h"

#include <sys/param.h>

#include "core/memory.h"
#include "core/text.h"
#include "report/wording.h"

enum { LONGEST_ALIGNED_NAME = 36 };

void add_if_measured(struct groups *kernels, const struct result *result) {
    AUTO_FREE char *kernel = has_error(result) ? result_kernel(result) : NULL;
    if (kernel)
        groups_add(kernels, kernel, result);
}

struct measured_error worst_error_of(const struct group *kernel) {
    struct measured_error worst = {0};
    for (size_t i = 0; i < kernel->count; i++)
        keep_worse_errors(&worst, &kernel->members[i]->error);
    return worst;
}

char *describe_errors(const struct measured_error *error) {
    char *text = NULL;
    for (int measure = 0; measure < MEASURES; measure++) {
        AUTO_FREE char *part = describe_error(measure, error->in[measure]);
        if (error->in[measure].size > 0)
            append_text(&text, "%s%s", text ? "; " : "", part);
    }
    return text ?: copy_text("none");
}

void print_worst_errors(FILE *out, const struct results *results) {
    struct groups kernels = {0};
    int width = 0;
    for (size_t i = 0; i < results->count; i++)
        add_if_measured(&kernels, &results->items[i]);
    for (size_t i = 0; i < kernels.count; i++)
        width = MAX(width, (int)strnlen(kernels.items[i].key, LONGEST_ALIGNED_NAME));
    if (kernels.count)
        fputs("Worst error seen:\n", out);
    for (const struct group *it = kernels.items; it < kernels.items + kernels.count; it++) {
        struct measured_error worst = worst_error_of(it);
        AUTO_FREE char *text = describe_errors(&worst);
        fprintf(out, "  %-*s  %s%s%s\n", width, it->key, text, worst.needs ? "; needs " : "",
                worst.needs ?: "");
    }
    groups_free(&kernels);
}
