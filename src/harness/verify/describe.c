/* Puts a diagnosis into words. */
#include <inttypes.h>
#include <signal.h>

#include "core/memory.h"
#include "core/text.h"
#include "harness/fp_state.h"
#include "harness/verify/judge.h"
#include "harness/verify/shrink.h"

static const char *layout_class(const struct probe *probe) {
    struct probe plain = probe_plain(probe->op, probe->dtype, NULL);
    bool far = false, strided = false, misaligned = false;
    for (int operand = 0; operand <= probe_output(probe); operand++) {
        far |= labs(probe->steps[operand]) >= 1 << 20;
        strided |= probe->steps[operand] != plain.steps[operand];
        misaligned |= probe->gaps[operand] && !(probe->at_end >> operand & 1);
    }
    double bytes = (double)probe->n * probe->dtype->size;
    if (probe->op->kind == KIND_REPEAT)
        bytes = (double)probe->n * (double)probe->chunk * (double)probe->outer;
    if (far || probe->n > INT32_MAX)
        return far ? "32-bit index" : "32-bit length";
    if (probe->in_place != NO_INPUT || probe->prefill)
        return probe->prefill ? "old contents of the output" : "in place";
    if (probe->twins || probe->beside != NO_INPUT)
        return probe->twins ? "equal inputs" : "adjacent buffers";
    if (probe->streaming || bytes > 4 * BLOCK_BYTES)
        return "size-dependent path";
    return strided ? "stride" : misaligned ? "alignment" : NULL;
}

static const char *repeat_class(const struct diagnosis *diagnosis) {
    const struct probe *probe = &diagnosis->probe;
    struct probe plain = probe_plain(probe->op, probe->dtype, NULL);
    if (probe->outer != 1)
        return "repeat rows";
    if (memcmp(probe->counts, plain.counts, sizeof plain.counts) != 0)
        return "repeat counts";
    return probe->chunk != 1 ? "repeat chunk" : diagnosis->body_passes ? "tail" : "repeat";
}

static bool has_crossed_bounds(const struct diagnosis *diagnosis) {
    const struct dtype *dtype = diagnosis->probe.dtype;
    const uint64_t *inputs = diagnosis->finding.inputs;
    return diagnosis->probe.op->kind == KIND_CLIP &&
           element_to_double(dtype, inputs[1]) > element_to_double(dtype, inputs[2]);
}

/* NULL where ordinary values fail too, and not by rounding. */
static const char *value_class(const struct diagnosis *diagnosis) {
    const struct plant *plants = diagnosis->probe.plants;
    unsigned excuse = diagnosis->finding.first_excuse, traits = diagnosis->traits;
    if (excuse == RELAX_ORDER || excuse == RELAX_ZERO_SIGN)
        return excuse == RELAX_ORDER ? "order of a sum" : "signed zero";
    if (!diagnosis->needs_values)
        return excuse == RELAX_ULP ? "rounding" : NULL;
    if (traits & HAS_NAN)
        return "NaN";
    if (has_crossed_bounds(diagnosis))
        return "crossed bounds";
    if (traits & (HAS_INFINITY | HAS_SUBNORMAL))
        return traits & HAS_INFINITY ? "infinity" : "subnormal";
    if (excuse == RELAX_ULP || traits & HAS_ZERO)
        return excuse == RELAX_ULP ? "rounding" : "zero";
    if (diagnosis->probe.op->reduction && diagnosis->probe.n > 2 && plants[0].count == 1 &&
        !plants[1].count)
        return plants[0].at == diagnosis->probe.n - 1 ? "tail" : "ignored element";
    return is_float(diagnosis->probe.dtype->part) ? "particular values" : "integer values";
}

static const char *symptom_class(const struct diagnosis *diagnosis) {
    const struct ending *ending = &diagnosis->finding.ending;
    switch (diagnosis->finding.fault) {
    case FAULT_VALUE:
    case FAULT_UNWRITTEN:
        if (diagnosis->probe.op->kind == KIND_REPEAT)
            return repeat_class(diagnosis);
        return diagnosis->body_passes ? "tail" : "wrong result";
    case FAULT_FLAGS:
    case FAULT_CONTROL:
        return "floating-point state";
    case FAULT_REGISTER:
    case FAULT_ARGUMENTS_WRITTEN:
        return "calling convention";
    case FAULT_ENDED:
        if (ending->kind != ENDED_BY_SIGNAL)
            return ending->kind == ENDED_BY_TIME ? "hang" : "exit";
        return ending->code == SIGILL ? "illegal instruction" : "crash";
    default:
        return "memory";
    }
}

static char *symptom(const struct formula *op, const struct finding *finding) {
    const char *operand =
        finding->operand < 0 ? "arrays" : formula_operand_name(op, finding->operand);
    const char *verb = finding->fault == FAULT_STRAY_READ ? "reads" : "writes";
    switch (finding->fault) {
    case FAULT_VALUE:
        return copy_text("gives a wrong value");
    case FAULT_UNWRITTEN:
        return copy_text("leaves output unwritten");
    case FAULT_STRAY_READ:
    case FAULT_STRAY_WRITE:
        if (finding->distance == 0)
            return format_text("%s far from any element of %s", verb, operand);
        return format_text("%s out of bounds, %s of %s", verb,
                           finding->distance < 0 ? "before the start" : "past the end", operand);
    case FAULT_GAP_WRITTEN:
        return copy_text("writes in the gaps between the elements of out");
    case FAULT_INPUT_WRITTEN:
        return format_text("writes to its input %s", operand);
    case FAULT_ARGUMENTS_WRITTEN:
        return copy_text("changes its dims or steps, which are const");
    case FAULT_GAVE_UP:
        return copy_text("returns long before the end of its arrays");
    case FAULT_FLAGS:
        return format_text("raises%s%s%s, though all inputs and results are finite",
                           finding->actual & FP_INVALID ? " FE_INVALID" : "",
                           finding->actual & FP_DIVIDE ? " FE_DIVBYZERO" : "",
                           finding->actual & FP_OVERFLOW ? " FE_OVERFLOW" : "");
    case FAULT_CONTROL:
        return copy_text("changes the control bits (rounding mode, flush to zero or traps)");
    case FAULT_REGISTER:
        return format_text("clobbers %s, which a callee must preserve", finding->clobbered);
    default:
        return copy_text(ending_label(finding->ending).text);
    }
}

static void add_value(char **text, const char *name, const struct dtype *part, uint64_t bits) {
    append_text(text, "\n  %-8s = 0x%0*" PRIx64 "  %s", name, 2 * part->size, bits,
                element_label(part, bits).text);
    if (bits_are_nan(part, bits) && !(bits & quiet_bit(part)))
        append_text(text, " (signalling)");
}

static void add_position(char **text, const struct formula *op, const struct dtype *dtype,
                         const struct finding *finding) {
    int64_t index = finding->index / dtype_parts(dtype), lanes = 16 / dtype->size;
    append_text(text, "\nWrong at index %" PRId64, index);
    if (dtype->kind == 'c')
        append_text(text, ", %s part", finding->index % 2 ? "imaginary" : "real");
    if (op->kind == KIND_REPEAT && dtype->size == 1)
        append_text(text, " of the output's bytes");
    append_text(text, " (lane %d of %d, %d of %d, %d of %d)", (int)(index % lanes), (int)lanes,
                (int)(index % (2 * lanes)), (int)(2 * lanes), (int)(index % (4 * lanes)),
                (int)(4 * lanes));
    if (finding->wrong > 1)
        append_text(text, ", and at %" PRId64 " more", finding->wrong - 1);
    append_text(text, ":");
}

static void add_wrong_value(char **text, const struct formula *op, const struct dtype *dtype,
                            const struct finding *finding) {
    const struct dtype *out = formula_operand_dtype(op, dtype, op->inputs)->part;
    if (op->reduction)
        append_text(text, "\nThe result, at index 0:");
    else
        add_position(text, op, dtype, finding);
    for (int operand = 0; operand < op->inputs && formula_is_elementwise(op); operand++)
        add_value(text, formula_operand_name(op, operand), dtype->part, finding->inputs[operand]);
    add_value(text, "expected", out, finding->expected);
    add_value(text, "actual", out, finding->actual);
    if (finding->fault == FAULT_UNWRITTEN)
        append_text(text, " (as before the call)");
    else if (finding->first_excuse == RELAX_ULP)
        append_text(text, " (%" PRIu64 " ulp off)",
                    ulps_between(out, finding->expected, finding->actual));
}

static void add_evidence(char **text, const struct formula *op, const struct dtype *dtype,
                         const struct finding *finding, int64_t reach) {
    const struct ending *ending = &finding->ending;
    bool stray = finding->fault == FAULT_STRAY_READ || finding->fault == FAULT_STRAY_WRITE;
    if (is_about_values(finding))
        add_wrong_value(text, op, dtype, finding);
    else if (stray && reach)
        append_text(text, "\nThe access reaches %" PRId64 " byte%s %s of %s.", labs(reach),
                    labs(reach) == 1 ? "" : "s", reach < 0 ? "before the start" : "past the end",
                    formula_operand_name(op, finding->operand));
    else if (finding->fault == FAULT_CONTROL)
        append_text(text, "\nThe " FP_CONTROL_NAME " went from %#" PRIx64 " to %#" PRIx64 ".",
                    finding->expected, finding->actual);
    else if (finding->fault == FAULT_ENDED && ending->access == ACCESS_MISALIGNED)
        append_text(text, "\nThe CPU refused an access, as it does an aligned one to a misaligned "
                          "address.");
    else if (finding->fault == FAULT_ENDED && ending->access != ACCESS_NONE)
        append_text(text, "\nIt accessed the address %#" PRIxPTR ".", ending->address);
    else if (ending->kind == ENDED_BY_SIGNAL && ending->code == SIGILL)
        append_text(text, "\nIt traps, or uses an instruction that this CPU lacks.");
    else if (ending->kind == ENDED_BY_TIME)
        append_text(text, "\nIf it is only slow, raise --timeout.");
}

static void add_advice(char **text, struct contract advice) {
    AUTO_FREE char *words = contract_words(advice);
    if (words)
        append_text(text,
                    "\nThis call would pass with --relax %s, or that word in kbench_contract.",
                    words);
}

char *describe_finding(const struct formula *op, const struct dtype *dtype,
                       const struct finding *finding) {
    char *text = symptom(op, finding);
    add_evidence(&text, op, dtype, finding, finding->distance);
    if (!finding->inexcusable && __builtin_popcount(finding->excuse.relaxations) == 1)
        add_advice(&text, finding->excuse);
    return text;
}

static void add_operand_layout(char **text, const struct probe *probe, int operand) {
    const char *name = formula_operand_name(probe->op, operand);
    int64_t step = probe->steps[operand], gap = probe->gaps[operand];
    if (step != probe_plain(probe->op, probe->dtype, NULL).steps[operand])
        append_text(text,
                    step ? "; %s has a step of %" PRId64 " bytes" : "; %s is a scalar (step 0)",
                    name, step);
    if (probe->at_end >> operand & 1)
        append_text(text, "; %s ends %s a guard page", name, gap ? "near" : "at");
    else if (gap)
        append_text(text, "; %s is misaligned, %" PRId64 " byte%s into a page", name, gap,
                    gap == 1 ? "" : "s");
    if (probe->in_place == operand || probe->beside == operand)
        append_text(text, probe->beside == operand ? "; out touches %s" : "; out is %s", name);
    if (probe_leader(probe, operand) != operand)
        append_text(text, "; %s is %s", name,
                    formula_operand_name(probe->op, probe_leader(probe, operand)));
}

static void add_call(char **text, const struct diagnosis *diagnosis) {
    const struct probe *probe = &diagnosis->probe;
    append_text(text, "\n%s: n = %" PRId64, diagnosis->repeats ? "Smallest failing call" : "Call",
                probe->n);
    if (probe->op->kind == KIND_REPEAT)
        append_text(text, "; outer = %" PRId64 "; chunk = %" PRId64 " bytes; %s", probe->outer,
                    probe->chunk,
                    probe->counts[0] == COUNTS_SHARED ? "one shared count" : "a count each");
    size_t length = strlen(*text);
    for (int operand = 0; operand <= probe_output(probe); operand++)
        add_operand_layout(text, probe, operand);
    if (strlen(*text) == length)
        append_text(text, "; contiguous and aligned");
    if (probe->prefill)
        append_text(text, "; out starts as bytes of 0x%02x", (uint8_t)probe->prefill);
    append_text(text, probe->streaming ? "; streaming stores forced." : ".");
}

/* Where no one element is wrong, all the inputs are evidence. */
static void add_inputs(char **text, const struct diagnosis *diagnosis) {
    const struct probe *probe = &diagnosis->probe;
    bool repeat = probe->op->kind == KIND_REPEAT;
    for (int operand = repeat; operand < probe->op->inputs; operand++) {
        const struct dtype *dtype = formula_operand_dtype(probe->op, probe->dtype, operand);
        bool scalar = repeat ? probe->counts[0] == COUNTS_SHARED : !probe->steps[operand];
        int64_t count = (scalar ? 1 : probe->n) * dtype_parts(dtype);
        for (int i = 0; i < count && i < SHOWN_VALUES; i++) {
            AUTO_FREE char *name =
                format_text("%s[%d]", formula_operand_name(probe->op, operand), i);
            add_value(text, name, dtype->part, diagnosis->values[operand][i]);
        }
        if (count > SHOWN_VALUES)
            append_text(text, "\n  and %" PRId64 " more", count - SHOWN_VALUES);
    }
    for (const struct plant *p = probe->plants; p->count; p++)
        if (p->at >= SHOWN_VALUES) {
            AUTO_FREE char *name = format_text(
                "%s[%" PRId64 "]", formula_operand_name(probe->op, (int)p->operand), p->at);
            add_value(text, name,
                      formula_operand_dtype(probe->op, probe->dtype, (int)p->operand)->part,
                      (uint64_t)p->bits);
        }
}

static char *title(const struct diagnosis *diagnosis, const char *check) {
    const struct probe *probe = &diagnosis->probe;
    AUTO_FREE char *what = symptom(probe->op, &diagnosis->finding);
    if (!diagnosis->repeats && probe->n <= INT32_MAX)
        return format_text("hidden state: %s, but only %s", what,
                           strcmp(check, "threads") ? "after earlier calls"
                                                    : "when two threads call it at once");
    const char *layout = layout_class(probe);
    bool by_value = is_about_values(&diagnosis->finding) && probe->op->kind != KIND_REPEAT;
    const char *value = by_value && diagnosis->repeats ? value_class(diagnosis) : NULL;
    if (!value)
        return format_text("%s: %s", layout ? layout : symptom_class(diagnosis), what);
    return format_text("%s%s%s: %s %s", layout ? layout : "", layout ? ", " : "", value,
                       probe->op->name, what);
}

char *describe_diagnosis(const struct diagnosis *diagnosis, const char *check) {
    const struct probe *probe = &diagnosis->probe;
    char *text = title(diagnosis, check);
    bool by_value = is_about_values(&diagnosis->finding);
    add_call(&text, diagnosis);
    if (diagnosis->repeats && (probe->op->kind == KIND_REPEAT ||
                               (by_value ? probe->op->reduction != NULL : diagnosis->needs_values)))
        add_inputs(&text, diagnosis);
    add_evidence(&text, probe->op, probe->dtype, &diagnosis->finding, diagnosis->reach);
    if (diagnosis->body_passes && !probe->op->reduction)
        append_text(&text, "\nA length of whole blocks passes, so look at the tail.");
    add_advice(&text, diagnosis->advice);
    return text;
}
