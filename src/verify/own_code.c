#include "verify/own_code.h"

#include <sys/param.h>

#include "call/admission.h"
#include "core/memory.h"
#include "verify/checks.h"
#include "verify/typical_layouts.h"

static void add_route(struct route *all, const struct route *route) {
    for (int i = 0; i < ROUTE_WORDS && route; i++)
        all->words[i] |= route->words[i];
}

/* Whether `route` has code that `wanted` has too and `known` does not. */
static bool runs_beyond(const struct route *route, const struct route *wanted,
                        const struct route *known) {
    uint64_t beyond = 0;
    for (int i = 0; i < ROUTE_WORDS && route; i++)
        beyond |= route->words[i] & wanted->words[i] & ~known->words[i];
    return beyond;
}

static bool is_ruled_out(const struct contract *advice, const struct call *call) {
    struct layout layout;
    call_layout(call, &layout);
    return contract_objections(advice, call, &layout);
}

/* A kernel that was written for contiguous or aligned arrays alone fails on every other. One that
 * was not written to run in place, or on odd addresses, often does so by luck. */
static bool passes_by_design(const struct contract *advice, const struct call *call) {
    return advice->words & WORDS_ON_STRIDES ||
           (advice->words & WORD_ALIGNED && call->gaps[call->op->output]);
}

/* With ordinary values, and long enough for any vector loop and its tail. To be freed. */
static struct call *layouts_to_compare(const struct diagnosis *diagnosis, size_t *count) {
    const struct op *op = diagnosis->call.op;
    struct sweep sweep = {
        .op = op, .plain = call_plain(op), .contract = diagnosis->kernel.contract};
    sweep.plain.pattern = plain_pattern(op, 0);
    EACH_INPUT (i, op)
        if (sweep.contract.scalar_operands >> i & 1)
            sweep.plain.steps[i] = 0;
    struct call *layouts = typical_layouts(&sweep, count);
    struct call strided = varied(&sweep, sweep.plain, VARY_STRIDE_2);
    APPEND(layouts, *count, varied(&sweep, strided, VARY_OUTPUT_STRIDE));
    if (make_second_form(&sweep.plain))
        APPEND(layouts, *count, sweep.plain);
    for (size_t i = 0; i < *count; i++) {
        struct layout layout;
        layouts[i].n = 3 * op_block(op) - 1;
        sweep_admits(&sweep, &layouts[i], &layout);
        layouts[i] = with_flavour(&sweep, layouts[i], 0);
    }
    return layouts;
}

bool means_to_support(struct shrinker *shrinker, const struct contract *advice) {
    struct diagnosis *best = &shrinker->best;
    size_t count = 0;
    AUTO_FREE struct call *layouts = layouts_to_compare(best, &count);
    struct route known = {0};
    struct finding finding;
    for (size_t i = 0; i < count; i++)
        if (!is_ruled_out(advice, &layouts[i]))
            add_route(&known, attempt_traced(shrinker, &layouts[i], &finding));
    struct call failing = with_plain_values(best->call);
    failing.n = layouts->n;
    const struct route *route = attempt_traced(shrinker, &failing, &finding);
    bool supports = best->has_own_code = runs_beyond(route, route, &known);
    for (size_t i = 0; i < count && !supports; i++) {
        if (!is_ruled_out(advice, &layouts[i]))
            continue;
        finding.fault = FAULT_REFUSED; /* unless the call is made */
        route = attempt_traced(shrinker, &layouts[i], &finding);
        supports = runs_beyond(route, route, &known);
        if (supports && finding.fault)
            best->lead = (struct failure){layouts[i], finding};
        supports |= !finding.fault && passes_by_design(advice, &layouts[i]);
    }
    bool has_step_parameter = best->kernel.function.prototype && advice->words & WORDS_ON_STRIDES;
    return supports || has_step_parameter;
}

static int64_t fitted_length(const struct diagnosis *diagnosis, int64_t n) {
    return contract_fit_size(&diagnosis->kernel.contract, diagnosis->call.op, SIZE_LENGTH, n);
}

static const struct route *route_at(struct shrinker *shrinker, int64_t n) {
    struct call call = with_plain_values(shrinker->best.call);
    struct finding finding;
    call.n = fitted_length(&shrinker->best, n);
    return attempt_traced(shrinker, &call, &finding);
}

/* Shrinking has left the call just past the edge. Whole blocks are taken off it, so that the tail
 * stays the same, until some of its code no longer runs. Bisection finds where that code starts. */
void find_edge(struct shrinker *shrinker) {
    struct diagnosis *best = &shrinker->best;
    int64_t block = op_block(best->call.op), high = best->call.n, low = high;
    int64_t farthest = high / 2 / block * block;
    if (high <= 4 * block || best->finding.ending.kind == ENDED_BY_TIME)
        return;
    shrinker->spent = 0;
    route_at(shrinker, block); /* a first call may set the kernel up */
    const struct route *own = route_at(shrinker, high), *below = own;
    for (int64_t cut = block; below && !runs_beyond(own, own, below); cut *= 16) {
        if (low == high - farthest) {
            best->has_no_edge = true;
            return;
        }
        low = high - MIN(cut, farthest);
        below = route_at(shrinker, low);
    }
    if (!below)
        return;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        const struct route *route = route_at(shrinker, middle);
        if (!route)
            return;
        *(runs_beyond(route, own, below) ? &high : &low) = middle;
    }
    best->edge = fitted_length(best, high);
}
