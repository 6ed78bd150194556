#include "timing/gate_base.h"

#include <math.h>

#include "call/admission.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "verify/replay.h"

/* A search finds most of a worst error, but not always all. So the head's may be larger by this
 * share of the base's, leaving out the half ulp that even a correctly rounded result has. */
static const double margin = 0.1, least_margin_in_ulps = 0.002;

/* With a body and a tail for any width of vector. */
enum { PROBE_LENGTH = 127 };

bool passed_checks(struct results checked, const struct impl *impl, const struct op *op) {
    AUTO_FREE char *kernel = op_kernel_name(op);
    bool any = false;
    for (const struct result *r = checked.items; r < checked.items + checked.count; r++) {
        if (!result_is_of(r, kernel, impl->name))
            continue;
        if (r->status == STATUS_FAILED)
            return false;
        any |= r->status == STATUS_OK;
    }
    return any;
}

static bool is_worse(const struct measured_error *head, const struct measured_error *base,
                     int measure) {
    bool has_floor = measure == MEASURE_ULP && base->from == FROM_EXACT_VALUE;
    double before = fmax(base->in[measure].size, has_floor ? 0.5 : 0);
    return head->in[measure].size >
           before + (has_floor ? margin * (before - 0.5) + least_margin_in_ulps : margin * before);
}

/* A call whose every element has the inputs that an error names. */
static bool call_at(const struct kernel *kernel, const char *inputs, struct call *call) {
    AUTO_FREE char *copy = copy_text(inputs);
    char *rest = copy;
    *call = call_plain(kernel->op);
    call->n = PROBE_LENGTH;
    EACH_INPUT (i, call->op) {
        const char *field = next_field(&rest, " ");
        uint64_t bits;
        if (!field || !parse_element(field, call->op->operands[i].dtype->part, &bits))
            return false;
        call->steps[i] = kernel->contract.scalar_operands >> i & 1 ? 0 : call->steps[i];
        call_plant(call, i, 0, INT64_MAX, bits);
    }
    contract_fit_call(&kernel->contract, call);
    return call_is_valid(call);
}

/* The head's search may have been luckier at a place where both are alike. */
static void try_base_at(const struct verification *of_head, struct impl *base,
                        const struct call *call, struct results *observed) {
    verify_kernels(&(struct verification){{&base, 1},
                                          .depth = of_head->depth,
                                          .jobs = 1,
                                          .probes = call,
                                          .probe_count = 1,
                                          .explains_nothing = true},
                   observed);
}

static void compare_accuracy(const struct verification *of_head, const struct kernel *head,
                             struct results checked, struct results *observed,
                             struct result *result) {
    struct impl *base = head->impl->base;
    struct measured_error now = kernel_error(checked, result->kernel, head->impl->name);
    for (int measure = 0; measure < MEASURES && result->status == STATUS_OK; measure++) {
        struct measured_error before = kernel_error(*observed, result->kernel, base->name);
        struct call call;
        if (!contract_measures(&head->contract, measure) || !is_worse(&now, &before, measure))
            continue;
        bool has_call = call_at(head, now.in[measure].at, &call);
        if (has_call)
            try_base_at(of_head, base, &call, observed);
        before = kernel_error(*observed, result->kernel, base->name);
        if (!is_worse(&now, &before, measure))
            continue;
        AUTO_FREE char *is = describe_error(measure, now.in[measure]),
                       *was = describe_error(measure, before.in[measure]),
                       *probe = has_call ? probe_name(&call) : NULL;
        result_conclude(result, STATUS_FAILED,
                        format_text("less accurate than the base\nIts worst error is %s.\n"
                                    "The base's is %s.",
                                    is, was));
        if (probe)
            set_replay(result, head, probe);
    }
}

/* The report keeps the base's worst error, and its profile, on one result. */
static void keep_error(struct results observed, struct result *result) {
    struct measured_error worst = kernel_error(observed, result->kernel, result->impl);
    result->error = (struct measured_error){.from = worst.from};
    for (int measure = 0; measure < MEASURES; measure++)
        result->error.in[measure] =
            (struct error_in_measure){worst.in[measure].size, copy_text(worst.in[measure].at)};
    for (const struct result *r = observed.items; r < observed.items + observed.count; r++) {
        if (!result_is_of(r, result->kernel, result->impl))
            continue;
        result->checks += r->checks;
        result->relaxed = result->relaxed ?: copy_text(r->relaxed);
        result->error.profile = result->error.profile ?: copy_text(r->error.profile);
    }
}

static void add_comparison(const struct verification *of_head, struct impl *head,
                           const struct op *op, struct results checked, struct results *observed,
                           struct results *results) {
    AUTO_FREE char *name = format_text("%s/%s/check:as-accurate", op->name, op->dtype->name);
    struct test_case usual = case_default(op, 1000);
    struct kernel kernel = impl_kernel(head, &usual);
    struct result *result = results_add_named(results, op, name, head->name);
    if (passed_checks(*observed, head->base, op))
        compare_accuracy(of_head, &kernel, checked, observed, result);
    else
        result_conclude(result, STATUS_SKIPPED,
                        copy_text("the base fails its checks, so its worst error is not known"));
    result = results_add_named(results, op, name, head->base->name);
    result->side = SIDE_BASE;
    keep_error(*observed, result);
}

void study_base(const struct verification *of_head, struct impl *head, struct results checked,
                struct results *results) {
    AUTO_FREE struct subject *measured = NULL, *others = NULL;
    size_t measured_count = 0, other_count = 0;
    for (size_t i = 0; i < of_head->subject_count; i++) {
        const struct op *op = of_head->subjects[i].op;
        if (!impl_has_op(head, op) || !impl_has_op(head->base, op) ||
            !passed_checks(checked, head, op))
            continue;
        struct contract before = impl_contract(head->base, op), now = impl_contract(head, op);
        if (is_measured(op, &before) && is_measured(op, &now))
            APPEND(measured, measured_count, of_head->subjects[i]);
        else if (of_head->paths)
            APPEND(others, other_count, of_head->subjects[i]);
    }
    struct results observed = {0};
    struct verification verification = *of_head;
    verification.impls = (struct impl_list){&head->base, 1};
    verification.selection = NULL;
    verification.explains_nothing = true;
    verification.subjects = measured;
    verification.subject_count = measured_count;
    if (measured_count)
        verify_kernels(&verification, &observed);
    for (size_t i = 0; i < measured_count; i++)
        add_comparison(of_head, head, measured[i].op, checked, &observed, results);
    verification.subjects = others;
    verification.subject_count = other_count;
    verification.patterns = (struct words){(char *[]){"*/check:paths"}, 1};
    if (other_count)
        verify_kernels(&verification, &observed);
    results_free(&observed);
}
