#include "verify/errors.h"

#include <math.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"

/* Floats in hexadecimal, which is exact. To be freed; NULL where no one element is meant. */
static char *describe_inputs(const struct op *op, const uint64_t *inputs) {
    char *text = NULL;
    for (int i = 0; i < op->inputs && op->elementwise; i++) {
        const struct dtype *part = op->operands[i].dtype->part;
        if (is_float(part))
            append_text(&text, "%s%a", i ? " " : "", element_to_double(part, inputs[i]));
        else
            append_text(&text, "%s%s", i ? " " : "", element_label(part, inputs[i]).text);
    }
    return text;
}

/* In most calls a math kernel's correctly rounded results are not measured, so there an error of 0
 * would be untrue. */
void note_errors(struct result *result, const struct kernel *kernel,
                 const struct worst_error *worst) {
    const struct op *op = kernel->op;
    struct measured_error *error = &result->error;
    if (!is_measured(op, &kernel->contract) || (op->math && worst->in[MEASURE_ULP].error == 0))
        return;
    error->from = op->math ? FROM_EXACT_VALUE : FROM_REFERENCE;
    for (int measure = 0; measure < MEASURES; measure++) {
        bool asked = contract_measures(&kernel->contract, measure);
        if (asked && op->judge != JUDGE_EXACT)
            error->failing[measure] = fmax(error->failing[measure], worst->failing[measure]);
        if ((!asked && measure != MEASURE_ULP) ||
            worst->in[measure].error <= error->in[measure].size)
            continue;
        free(error->in[measure].at);
        error->in[measure].size = worst->in[measure].error;
        error->in[measure].at = describe_inputs(op, worst->in[measure].inputs);
    }
}

static void explain_error(struct result *failed, struct results results) {
    struct measured_error worst = kernel_error(results, failed->kernel, failed->impl);
    char **needs = &failed->error.needs;
    AUTO_FREE char *sizes = NULL;
    for (int measure = 0; measure < MEASURES; measure++) {
        if (failed->error.failing[measure] == 0)
            continue;
        bool is_bounded = isfinite(worst.failing[measure]);
        AUTO_FREE char *text = describe_error(measure, worst.in[measure]);
        AUTO_FREE char *word =
            format_text("%s=%g", measure_names[measure], tolerance_for(worst.failing[measure]));
        if (!is_bounded && !sizes)
            sizes = describe_error(MEASURE_ULP, worst.in[MEASURE_ULP]);
        else if (is_bounded)
            append_text(&sizes, "%s%s", sizes ? ", and " : "", text);
        bool keeps_no_digit = measure == MEASURE_REL && tolerance_for(worst.failing[measure]) >= 1;
        if (is_bounded && !keeps_no_digit && contract_parse(word, &(struct contract){0}))
            append_text(needs, "%s%s", *needs ? " or " : "", word);
    }
    if (sizes)
        append_text(&failed->detail, "\nThe kernel's worst error is %s. %s%s.", sizes,
                    *needs ? "A tolerance would have to be " : "No tolerance admits that",
                    *needs ?: "");
}

void explain_errors(struct results results) {
    for (struct result *r = results.items; r < results.items + results.count; r++)
        if (r->status == STATUS_FAILED && r->detail && has_error(r))
            explain_error(r, results);
}
