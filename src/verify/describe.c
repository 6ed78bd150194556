#include "verify/describe.h"

#include <inttypes.h>
#include <math.h>

#include "arch/fp_state.h"
#include "core/memory.h"
#include "core/text.h"
#include "judge/judge.h"
#include "verify/classify.h"

static const char *name_of(const struct op *op, int operand) {
    return op->operands[operand].name;
}

static char *symptom(const struct op *op, const struct finding *finding) {
    const char *operand = name_of(op, finding->operand);
    const char *verb = finding->fault == FAULT_STRAY_READ ? "reads" : "writes";
    switch (finding->fault) {
    case FAULT_VALUE:
        return copy_text(
            finding->excuse == WORD_LANE_DEPENDENT
                ? "gives a value that depends on its lane, its neighbours or the length"
                : "gives a wrong value");
    case FAULT_UNWRITTEN:
        return copy_text("leaves output unwritten");
    case FAULT_STRAY_READ:
    case FAULT_STRAY_WRITE:
        if (finding->distance == 0)
            return format_text("%s far from any element of %s", verb, operand);
        return format_text("%s out of bounds, %s of %s", verb,
                           finding->distance < 0 ? "before the start" : "past the end", operand);
    case FAULT_GAP_WRITTEN:
        return format_text("writes in the gaps between the elements of %s", operand);
    case FAULT_NEIGHBOUR_REWRITTEN:
        return format_text(
            "stores back bytes beside the elements of %s, which would undo another thread's writes",
            operand);
    case FAULT_INPUT_WRITTEN:
        return format_text("writes to its input %s", operand);
    case FAULT_ARGUMENTS_WRITTEN:
        return copy_text("changes its dims or steps, which are const");
    case FAULT_GAVE_UP:
        return copy_text("returns long before the end of its arrays");
    case FAULT_LEAK:
        return copy_text("allocates memory on every call, and never frees it");
    case FAULT_FLAGS:
        return format_text("raises%s%s%s, though all inputs and results are finite",
                           finding->actual & FP_INVALID ? " FE_INVALID" : "",
                           finding->actual & FP_DIVIDE ? " FE_DIVBYZERO" : "",
                           finding->actual & FP_OVERFLOW ? " FE_OVERFLOW" : "");
    case FAULT_CONTROL:
        return copy_text("changes the control bits (rounding mode, flush to zero or traps)");
    case FAULT_REGISTER:
        return format_text("clobbers %s, which a callee must preserve", finding->name);
    case FAULT_REFERENCE:
        return format_text("the reference %s, so no kernel can be judged",
                           ending_label(finding->ending).text);
    case FAULT_REFUSED:
        return finding->ending.kind ? format_text("the check's process %s, outside any kernel",
                                                  ending_label(finding->ending).text)
                                    : copy_text("the system refused the check");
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

static void add_position(char **text, const struct op *op, const struct finding *finding) {
    const struct dtype *dtype = op->operands[finding->operand].dtype;
    int64_t index = finding->index / dtype_parts(dtype), lanes = 16 / dtype->size;
    append_text(text, "\nWrong at index %" PRId64, index);
    if (op->count - op->output > 1)
        append_text(text, " of %s", name_of(op, finding->operand));
    if (dtype->kind == 'c')
        append_text(text, ", %s part", finding->index % 2 ? "imaginary" : "real");
    if (op->judge == JUDGE_BYTES && dtype->size == 1)
        append_text(text, " of the output's bytes");
    append_text(text, " (lane %d of %d, %d of %d, %d of %d)", (int)(index % lanes), (int)lanes,
                (int)(index % (2 * lanes)), (int)(2 * lanes), (int)(index % (4 * lanes)),
                (int)(4 * lanes));
    if (finding->wrong >= MOST_WRONG_COUNTED)
        append_text(text, ", and at thousands more");
    else if (finding->wrong > 1)
        append_text(text, ", and at %" PRId64 " more", finding->wrong - 1);
    append_text(text, ":");
}

static void add_wrong_value(char **text, const struct op *op, const struct finding *finding,
                            bool elementwise) {
    const struct dtype *out = op->operands[finding->operand].dtype->part;
    if (op->operands[finding->operand].rank == 0)
        append_text(text, "\nThe result, %s:", name_of(op, finding->operand));
    else
        add_position(text, op, finding);
    for (int i = 0; i < op->inputs && elementwise; i++)
        add_value(text, name_of(op, i), op->operands[i].dtype->part, finding->inputs[i]);
    add_value(text, finding->excuse == WORD_LANE_DEPENDENT ? "alone" : "expected", out,
              finding->expected);
    add_value(text, "actual", out, finding->actual);
    if (finding->fault == FAULT_UNWRITTEN)
        append_text(text, " (as before the call)");
    else if (op->math && isfinite(finding->error) && finding->error > 0)
        append_text(text, " (%.5g ulp from the exact value)", finding->error);
    else if (finding->excuse == WORD_ULP)
        append_text(text, " (%" PRIu64 " ulp off)",
                    ulps_between(out, finding->expected, finding->actual));
}

static void add_evidence(char **text, const struct op *op, const struct finding *finding,
                         int64_t reach, bool elementwise) {
    const struct ending *ending = &finding->ending;
    bool stray = finding->fault == FAULT_STRAY_READ || finding->fault == FAULT_STRAY_WRITE;
    if (is_about_values(finding))
        add_wrong_value(text, op, finding, elementwise);
    else if (stray && reach)
        append_text(text, "\nThe access reaches %" PRId64 " byte%s %s of %s.", labs(reach),
                    plural((size_t)labs(reach)), reach < 0 ? "before the start" : "past the end",
                    name_of(op, finding->operand));
    else if (finding->fault == FAULT_CONTROL)
        append_text(text, "\nThe " FP_CONTROL_NAME " went from %#" PRIx64 " to %#" PRIx64 ".",
                    finding->expected, finding->actual);
    else if (finding->fault == FAULT_LEAK)
        append_text(text, "\nThe process grows by about %s a call, and does not level off.",
                    bytes_label((double)finding->actual).text);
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

/* Its own text may hold anything, so only what can be printed goes into a report. */
static void add_last_words(char **text, const char *words) {
    AUTO_FREE char *copy = copy_text(last_lines(words, 600));
    for (char *c = copy; *c; c++)
        *c = (unsigned char)*c < ' ' && *c != '\n' ? ' ' : *c;
    bool any = false;
    for (char *rest = copy, *line; (line = next_field(&rest, "\n"));)
        if (*line) {
            append_text(text, "%s\n  > %s", any ? "" : "\nIt printed:", line);
            any = true;
        }
}

char *describe_finding(const struct op *op, const struct finding *finding, const char *words) {
    char *text = symptom(op, finding);
    if (finding->fault == FAULT_REFUSED && !finding->ending.kind) {
        append_text(&text, "%s%s", *words ? ": " : "", words);
        return text;
    }
    add_evidence(&text, op, finding, finding->distance, op->elementwise);
    add_last_words(&text, words);
    return text;
}

static void add_operand_layout(char **text, const struct call *call, int operand) {
    const struct op *op = call->op;
    const char *name = name_of(op, operand), *out = name_of(op, op->output);
    int64_t step = call->steps[operand], gap = call->gaps[operand];
    if (step != usual_step(&op->operands[operand]))
        append_text(text,
                    step ? "; %s has a step of %" PRId64 " bytes" : "; %s is a scalar (step 0)",
                    name, step);
    if (call->at_end >> operand & 1)
        append_text(text, "; %s ends %s a guard page", name, gap ? "near" : "at");
    else if (gap)
        append_text(text, "; %s is misaligned, %" PRId64 " byte%s into a page", name, gap,
                    plural((size_t)gap));
    if (call->in_place == operand || call->beside == operand)
        append_text(text, "; %s %s %s", out,
                    call->beside == operand ? "touches"
                    : call->ahead           ? "is one step ahead of"
                                            : "is",
                    name);
    int leader = call_leader(call, operand);
    if (leader != operand)
        append_text(text, step == call->steps[leader] ? "; %s is %s" : "; %s starts where %s does",
                    name, name_of(op, leader));
}

char *describe_layout(const struct call *call) {
    char *text = copy_text("");
    if (op_has_counts(call->op))
        append_text(&text, "; chunks of %" PRId64 " bytes; %s %" PRId64, call->sizes[SIZE_CHUNK],
                    call->counts.kind == COUNTS_SHARED ? "a shared count of" : "counts up to",
                    call->counts.high);
    EACH_OPERAND (operand, call->op)
        add_operand_layout(&text, call, operand);
    append_text(&text, "%s", *text ? "" : "; contiguous and aligned");
    return text;
}

static void add_call(char **text, const struct diagnosis *diagnosis) {
    const struct call *call = &diagnosis->call;
    const struct op *op = call->op;
    append_text(text, "\n%s:", diagnosis->repeats ? "Smallest failing call" : "Call");
    for (int size = 0; size < op->size_count - op_has_counts(op); size++)
        append_text(text, "%s %s = %" PRId64, size ? ";" : "", op->sizes[size].name,
                    call->sizes[size]);
    if (op_has_counts(op))
        append_text(text, " bytes; %s",
                    call->counts.kind == COUNTS_SHARED ? "one shared count" : "a count each");
    size_t length = strlen(*text);
    EACH_OPERAND (operand, op)
        add_operand_layout(text, call, operand);
    if (strlen(*text) == length)
        append_text(text, "; contiguous and aligned");
    if (call->prefill)
        append_text(text, "; %s starts as bytes of 0x%02x", name_of(op, op->output),
                    (uint8_t)call->prefill);
    append_text(text, call->strategy ? "; tricks for long arrays forced." : ".");
}

/* Where no one element is wrong, all the inputs are evidence. Copied bytes are none. */
static void add_inputs(char **text, const struct diagnosis *diagnosis) {
    const struct call *call = &diagnosis->call;
    const struct op *op = call->op;
    struct layout layout;
    call_layout(call, &layout);
    for (int operand = op_has_counts(op) ? op->counts : 0; operand < op->inputs; operand++) {
        const struct dtype *dtype = op->operands[operand].dtype;
        int64_t count = layout.extents[operand].length * dtype_parts(dtype);
        for (int i = 0; i < count && i < SHOWN_VALUES; i++) {
            AUTO_FREE char *name = format_text("%s[%d]", name_of(op, operand), i);
            add_value(text, name, dtype->part, diagnosis->values[operand][i]);
        }
        if (count > SHOWN_VALUES)
            append_text(text, "\n  and %" PRId64 " more", count - SHOWN_VALUES);
    }
    for (const struct plant *p = call->plants; p->count; p++)
        if (p->at >= SHOWN_VALUES) {
            AUTO_FREE char *name =
                format_text("%s[%" PRId64 "]", name_of(op, (int)p->operand), p->at);
            add_value(text, name, op->operands[p->operand].dtype->part, (uint64_t)p->bits);
        }
}

static char *title(const struct diagnosis *diagnosis, const char *check) {
    const struct op *op = diagnosis->call.op;
    AUTO_FREE char *what = diagnosis->reads_output
                               ? copy_text("is right only if its output starts as zeros")
                               : symptom(op, &diagnosis->finding);
    if (is_hidden_state(diagnosis))
        return format_text("hidden state: %s, but only %s", what,
                           diagnosis->finding.in_a_race
                               ? strcmp(check, "first-call")
                                     ? "when two threads call it at once"
                                     : "when two threads make the first call at once"
                               : "after earlier calls");
    struct classes classes = classify(diagnosis);
    if (!classes.values)
        return format_text("%s: %s", classes.layout ?: classes.symptom, what);
    return format_text("%s%s%s: %s %s", classes.layout ?: "", classes.layout ? ", " : "",
                       classes.values, op->name, what);
}

char *describe_diagnosis(const struct diagnosis *diagnosis, const char *check) {
    const struct call *call = &diagnosis->call;
    char *text = title(diagnosis, check);
    bool elementwise = call_is_elementwise(call);
    add_call(&text, diagnosis);
    if (diagnosis->repeats &&
        (op_has_counts(call->op) ||
         (is_about_values(&diagnosis->finding) ? !elementwise : diagnosis->needs_values)))
        add_inputs(&text, diagnosis);
    add_evidence(&text, call->op, &diagnosis->finding, diagnosis->reach, elementwise);
    if (diagnosis->body_passes && !op_reduces(call->op))
        append_text(&text, "\nA length of whole blocks passes, so look at the tail.");
    if (diagnosis->finding.ending.kind != ENDED_WELL)
        add_last_words(&text, diagnosis->words);
    return text;
}

char *describe_objections(const struct contract *contract, unsigned objections) {
    AUTO_FREE char *words = contract_words(contract, objections);
    AUTO_FREE char *missing = features_text(contract_missing_features(contract));
    if (missing)
        return format_text("this CPU lacks %s", missing);
    if (!words && !(objections & WORD_UFUNC))
        return copy_text("its prototype allows no such call");
    return format_text("outside its contract: %s", words ?: "it makes no ufunc promise");
}
