/* Checks that a kernel keeps every bit of a length above 2^32. */
#include <sys/param.h>

#include "call/admission.h"
#include "engine/library.h"
#include "engine/workers.h"
#include "verify/checks.h"

#define WRAP ((int64_t)1 << 32)

/* What is left of the length in 32 bits. It is odd, so that there is a tail. */
enum { EXCESS = 3001 };

static bool takes_such_lengths(const struct sweep *sweep) {
    return !(sweep->contract.words & WORD_MAX_N) || sweep->contract.max_n >= 2 * WRAP;
}

/* Only paged operands fit, and only an op with one length or with counts has those. */
int long_slices(const struct sweep *sweep) {
    const struct op *op = sweep->op;
    return sweep->takes_long_calls && takes_such_lengths(sweep) && !function_exists(&op->prepare) &&
           (op->elementwise || op_has_counts(op) || (op_reduces(op) && op->size_count == 1));
}

void check_long(struct sweep *sweep) {
    struct call call = call_plain(sweep->op);
    call.n = WRAP + EXCESS;
    call.seed = sweep->plain.seed;
    call.pattern = sweep->plain.pattern;
    if (!(sweep->contract.words & WORD_ALIGNED))
        call = at_end(call);
    if (sweep->contract.words & WORD_ARRAY_BOUNDS)
        make_second_form(&call);
    sweep_flavour(sweep, call, 0);
}

struct claim {
    struct sweep sweep;
    struct stage *stage;
    bool called;
};

static void call_with_claimed_length(void *context) {
    struct claim *claim = context;
    struct kernel *kernel = claim->sweep.kernels;
    struct call call = claim->sweep.plain;
    struct layout layout;
    call.n = roundup(2 * EXCESS, BUFFER_ALIGNMENT);
    call.at_end = 1 << op_main_operand(call.op);
    if (!sweep_admits(&claim->sweep, &call, &layout) || !function_bind(&kernel->function) ||
        !stage_set(claim->stage, &call, &layout, &claim->sweep.contract))
        return;
    call.n = contract_fit_size(&claim->sweep.contract, call.op, SIZE_LENGTH, WRAP + EXCESS);
    claim->stage->layout.sizes[SIZE_LENGTH] = claim->stage->call.n = call.n;
    if (op_has_counts(call.op))
        claim->stage->layout.sizes[SIZE_TOTAL] = call.n * call.counts.low;
    struct invocation invocation;
    stage_prepare_call(claim->stage, kernel, &invocation);
    claim->called = true;
    worker_allow(call_limit(0));
    invoke(&invocation, 1);
}

/* Claims the length for short arrays. A right kernel runs into a guard page at once; one that keeps
 * 32 bits of the length returns. So may a user's own op that has its answer early. */
void check_claimed_length(struct sweep *sweep) {
    const struct op *op = sweep->op;
    if (!sweep->activity || !takes_such_lengths(sweep) || !(op->elementwise || op->formula) ||
        sweep->plain.counts.kind != COUNTS_SHARED ||
        !(sweep->takes_long_calls || op_has_counts(op)))
        return;
    EACH_OPEN_KERNEL (k, sweep) {
        struct claim *claim = shared_allocate(1, sizeof *claim);
        *claim =
            (struct claim){sweep_alone(sweep, k), shared_allocate(1, sizeof(struct stage)), false};
        bool returned =
            in_worker(call_with_claimed_length, claim, 0, true).ending.kind == ENDED_WELL;
        sweep->scores[k].calls += claim->called;
        if (returned && claim->called)
            sweep_fail(sweep, k, &claim->stage->call, &(struct finding){.fault = FAULT_GAVE_UP});
        shared_free(claim->stage, 1, sizeof(struct stage));
        shared_free(claim, 1, sizeof *claim);
    }
}
