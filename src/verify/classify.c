#include "verify/classify.h"

/* These are seen by watching a call in a special way, which a diagnosis does not repeat. */
bool is_hidden_state(const struct diagnosis *diagnosis) {
    enum fault fault = diagnosis->finding.fault;
    return !diagnosis->repeats && fault != FAULT_GAVE_UP && fault != FAULT_LEAK &&
           fault != FAULT_NEIGHBOUR_REWRITTEN;
}

static const char *sharing_class(const struct diagnosis *diagnosis) {
    const struct call *call = &diagnosis->call;
    if (call->prefill || diagnosis->reads_output)
        return "old contents of the output";
    if (call->in_place != NONE)
        return !call_folds(call) ? "in place" : call->ahead ? "accumulate" : "reduce";
    return call->twins ? "equal inputs" : call->beside != NONE ? "adjacent buffers" : NULL;
}

static const char *layout_class(const struct diagnosis *diagnosis) {
    const struct call *call = &diagnosis->call;
    const struct op *op = call->op;
    bool far = false, scalar = false, strided = false, misaligned = false;
    EACH_OPERAND (i, op) {
        far |= labs(call->steps[i]) >= MIB;
        if (call->steps[i] != usual_step(&op->operands[i]))
            *(call->steps[i] ? &strided : &scalar) = true;
        misaligned |= call->gaps[i] && !(call->at_end >> i & 1);
    }
    int main = op_main_operand(op);
    double bytes = operand_elements(&op->operands[main], call->sizes) * item_size(op, main);
    if (far || call->n > INT32_MAX)
        return far ? "32-bit index" : "32-bit length";
    if (!diagnosis->repeats)
        return NULL;
    if (sharing_class(diagnosis))
        return sharing_class(diagnosis);
    if (call->strategy || bytes > 4 * BLOCK_BYTES)
        return "size-dependent path";
    if (strided || scalar)
        return strided ? "stride" : "scalar operand";
    return misaligned ? "alignment" : NULL;
}

static const char *shape_class(const struct diagnosis *diagnosis) {
    const struct call *call = &diagnosis->call;
    struct call plain = call_plain(call->op);
    if (call->op->size_count > 1 && call->sizes[SIZE_OUTER] > 1)
        return "rows";
    if (memcmp(&call->counts, &plain.counts, sizeof plain.counts) != 0)
        return "counts";
    if (op_has_counts(call->op) && call->sizes[SIZE_CHUNK] != 1)
        return "chunk";
    return diagnosis->body_passes ? "tail" : "wrong result";
}

static bool has_crossed_bounds(const struct diagnosis *diagnosis) {
    const struct op *op = diagnosis->call.op;
    const uint64_t *inputs = diagnosis->finding.inputs;
    return op->inputs > 2 && is_bound(&op->operands[1]) &&
           element_to_double(op->dtype, inputs[1]) > element_to_double(op->dtype, inputs[2]);
}

static const char *reduction_class(const struct diagnosis *diagnosis) {
    const struct call *call = &diagnosis->call;
    if (!op_reduces(call->op) || call->n <= 2 || call->plants[0].count != 1 ||
        call->plants[1].count)
        return NULL;
    return call->plants[0].at == call->n - 1 ? "tail" : "ignored element";
}

/* NULL where ordinary values fail too, and not by rounding. */
static const char *value_class(const struct diagnosis *diagnosis) {
    const struct op *op = diagnosis->call.op;
    unsigned excuse = diagnosis->finding.excuse, traits = diagnosis->traits;
    if (excuse == WORD_ORDER || excuse == WORD_ZERO_SIGN)
        return excuse == WORD_ORDER ? "order of a sum" : "signed zero";
    if (!diagnosis->needs_values)
        return excuse == WORD_ULP ? "rounding" : NULL;
    if (diagnosis->call.pattern == PATTERN_TIES && !op->elementwise &&
        !diagnosis->call.plants->count)
        return "equal or small values";
    if (traits & HAS_NAN)
        return "NaN";
    if (has_crossed_bounds(diagnosis))
        return "crossed bounds";
    if (traits & (HAS_INFINITY | HAS_SUBNORMAL))
        return traits & HAS_INFINITY ? "infinity" : "subnormal";
    if (excuse == WORD_ULP || traits & HAS_ZERO)
        return excuse == WORD_ULP ? "rounding" : "zero";
    return reduction_class(diagnosis)
               ?: is_float(op->dtype->part) ? "particular values"
                                            : "integer values";
}

static const char *symptom_class(const struct diagnosis *diagnosis) {
    const struct ending *ending = &diagnosis->finding.ending;
    switch (diagnosis->finding.fault) {
    case FAULT_VALUE:
    case FAULT_UNWRITTEN:
        return shape_class(diagnosis);
    case FAULT_FLAGS:
    case FAULT_CONTROL:
        return "floating-point state";
    case FAULT_REGISTER:
    case FAULT_ARGUMENTS_WRITTEN:
        return "calling convention";
    case FAULT_INSTRUCTION:
        return "instruction set";
    case FAULT_LEAK:
        return "leak";
    case FAULT_ENDED:
        if (ending->kind != ENDED_BY_SIGNAL)
            return ending->kind == ENDED_BY_TIME ? "hang" : "exit";
        return ending->code == SIGILL ? "illegal instruction" : "crash";
    default:
        return "memory";
    }
}

struct classes classify(const struct diagnosis *diagnosis) {
    bool by_value = is_about_values(&diagnosis->finding) && diagnosis->repeats &&
                    !diagnosis->reads_output && diagnosis->call.op->judge != JUDGE_BYTES;
    return (struct classes){layout_class(diagnosis), by_value ? value_class(diagnosis) : NULL,
                            symptom_class(diagnosis)};
}

void rank_failure(struct result *result, const struct finding *finding) {
    enum fault fault = finding->fault;
    bool is_stray_write =
        fault == FAULT_STRAY_WRITE || fault == FAULT_GAP_WRITTEN || fault == FAULT_INPUT_WRITTEN;
    result->severity = 2 * (int)severity_of(finding) + !is_stray_write;
    result->is_wrong_value = fault == FAULT_VALUE;
}
