#include "verify/describe.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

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
    case FAULT_INSTRUCTION: {
        AUTO_FREE char *needed = features_text(finding->actual),
                       *allowed = features_text(finding->expected);
        return format_text("needs %s, which is beyond its cpu=%s", needed, allowed);
    }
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

static bool has_several_outputs(const struct op *op) {
    return op->count - op->output > 1;
}

static const char *part_of(const struct dtype *dtype, int64_t index) {
    return dtype->kind != 'c' ? "" : index % 2 ? ", imaginary part" : ", real part";
}

static void add_position(char **text, const struct op *op, const struct finding *finding) {
    const struct dtype *dtype = op->operands[finding->operand].dtype;
    int64_t index = finding->index / dtype_parts(dtype), lanes = 16 / dtype->size;
    append_text(text, "\nWrong at index %" PRId64, index);
    if (has_several_outputs(op))
        append_text(text, " of %s", name_of(op, finding->operand));
    append_text(text, "%s", part_of(dtype, finding->index));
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
    const struct operand *operand = &op->operands[finding->operand];
    if (operand->rank == 0)
        append_text(text, "\nThe result%s%s%s:", has_several_outputs(op) ? " " : "",
                    has_several_outputs(op) ? operand->name : "",
                    part_of(operand->dtype, finding->index));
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
        append_text(text, " (%s ulp from the exact value)", error_label(finding->error).text);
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
    const char *end =
        strstr(words, "Shadow bytes around") ?: words + strlen(words); /* ASan's map */
    AUTO_FREE char *report = format_text("%.*s", (int)(end - words), words);
    AUTO_FREE char *copy = copy_text(last_lines(report, 600));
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
    const struct op *op = call->op;
    char *text = copy_text("");
    for (int size = 1; size < op->size_count - op_has_counts(op); size++)
        append_text(&text, "; %s = %" PRId64, op->sizes[size].name, call->sizes[size]);
    if (op_has_counts(op))
        append_text(&text, " bytes; %s %" PRId64,
                    call->counts.kind == COUNTS_SHARED ? "a shared count of"
                                                       : "a count each, up to",
                    call->counts.high);
    size_t length = strlen(text);
    EACH_OPERAND (operand, op)
        add_operand_layout(&text, call, operand);
    if (strlen(text) == length)
        append_text(&text, "; contiguous and aligned");
    if (call->prefill)
        append_text(&text, "; %s starts as bytes of 0x%02x", name_of(op, op->output),
                    (uint8_t)call->prefill);
    if (call->strategy)
        append_text(&text, "; tricks for long arrays forced");
    return text;
}

/* `count` parts of an input, from number `at`, as "a", "x[3]", "x[0..63]" or "z[1].im". */
static void add_input(char **text, const struct operand *operand, int64_t at, int64_t count,
                      uint64_t bits) {
    int parts = dtype_parts(operand->dtype);
    AUTO_FREE char *name = copy_text(operand->name);
    if (count > 1)
        append_text(&name, "[%" PRId64 "..%" PRId64 "]", at / parts, (at + count - 1) / parts);
    else if (operand->rank)
        append_text(&name, "[%" PRId64 "]", at / parts);
    if (parts > 1 && count == 1)
        append_text(&name, at % parts ? ".im" : ".re");
    add_value(text, name, operand->dtype->part, bits);
}

/* Its first values, and then those that were planted beyond them. */
static void add_array(char **text, const struct diagnosis *diagnosis, int number, int64_t count) {
    const struct operand *operand = &diagnosis->call.op->operands[number];
    const struct plant *plants = diagnosis->call.plants;
    int parts = dtype_parts(operand->dtype);
    int64_t shown = MIN(count, SHOWN_VALUES / parts * parts);
    for (const struct plant *p = plants; p->count; p++)
        if (p->operand == number && p->at == 0 && p->count >= count && count > shown)
            shown = 0;
    for (int64_t i = 0; i < shown; i++)
        add_input(text, operand, i, 1, diagnosis->values[number][i]);
    if (shown && count > shown)
        append_text(text, "\n  and %" PRId64 " more", (count - shown) / parts);
    for (const struct plant *p = plants; p->count; p++)
        if (p->operand == number && p->at < count && MIN(p->count, count - p->at) > shown - p->at)
            add_input(text, operand, p->at, MIN(p->count, count - p->at), (uint64_t)p->bits);
}

/* Where no one element is wrong, all the inputs are evidence. Copied bytes are none, and neither is
 * the start of a long array of ordinary values. */
static void add_inputs(char **text, const struct diagnosis *diagnosis) {
    const struct call *call = &diagnosis->call;
    const struct op *op = call->op;
    struct layout layout;
    call_layout(call, &layout);
    for (int i = op_has_counts(op) ? op->counts : 0; i < op->inputs; i++) {
        int64_t count = layout.extents[i].length * dtype_parts(op->operands[i].dtype);
        if (count > SHOWN_VALUES && !diagnosis->needs_values && !op_has_counts(op))
            append_text(text, "\n  %-8s = %s", name_of(op, i),
                        call->pattern == PATTERN_WHOLE ? "small whole numbers" : "ordinary values");
        else
            add_array(text, diagnosis, i, count);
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

/* ", only from 2,097,152 elements, with the output at stride 2". */
static void add_edge(char **text, const struct diagnosis *diagnosis) {
    const struct call *call = &diagnosis->call;
    const struct op *op = call->op;
    AUTO_FREE char *layout = NULL;
    EACH_OPERAND (i, op) {
        const char *name = i == op->output && i == op->count - 1 ? "the output" : name_of(op, i);
        int64_t step = call->steps[i], item = item_size(op, i);
        if (step != usual_step(&op->operands[i]))
            append_text(&layout,
                        step % item ? " and %s at a step of %" PRId64 " bytes"
                                    : " and %s at stride %" PRId64,
                        name, step % item ? step : step / item);
        if (call->gaps[i] && !(call->at_end >> i & 1))
            append_text(&layout, " and %s misaligned", name);
        if (call->in_place == i)
            append_text(&layout, " and %s as the output", name);
    }
    struct label edge = count_label(diagnosis->edge);
    if (op_has_one_length(op))
        append_text(text, ", only from %s elements", edge.text);
    else
        append_text(text, ", only from %s = %s", op->sizes[SIZE_LENGTH].name, edge.text);
    if (layout)
        append_text(text, ", with%s", layout + strlen(" and"));
}

static void add_what_the_code_shows(char **text, const struct diagnosis *diagnosis) {
    if (diagnosis->place[0])
        append_text(text, "\nThe first such instruction is %s, in %s.", diagnosis->finding.name,
                    diagnosis->place);
    if (diagnosis->edge)
        append_text(text, "\nThe kernel takes a new path at that length.");
    if (diagnosis->has_no_edge)
        append_text(text, "\nShorter calls run the same code, so look at its arithmetic on the "
                          "length: a limit, a block loop, or a narrow counter or sum.");
    if (diagnosis->has_own_code)
        append_text(text, "\nThe kernel has code of its own for this layout, so look there.");
}

/* Both parts of a complex input may decide each part of a result. */
static bool mixes_parts(const struct op *op) {
    EACH_INPUT (i, op)
        if (dtype_parts(op->operands[i].dtype) > 1 && !op->formula)
            return true;
    return false;
}

char *describe_diagnosis(const struct diagnosis *diagnosis, const char *check) {
    const struct call *call = &diagnosis->call;
    char *text = title(diagnosis, check);
    bool elementwise = call_is_elementwise(call) && !mixes_parts(call->op);
    AUTO_FREE char *layout = describe_layout(call);
    if (diagnosis->edge)
        add_edge(&text, diagnosis);
    append_text(&text, "\n%s: %s = %" PRId64 "%s.",
                diagnosis->repeats ? "Smallest failing call" : "Call",
                call->op->sizes[SIZE_LENGTH].name, call->n, layout);
    if (diagnosis->repeats &&
        (op_has_counts(call->op) ||
         (is_about_values(&diagnosis->finding) ? !elementwise : diagnosis->needs_values)))
        add_inputs(&text, diagnosis);
    add_evidence(&text, call->op, &diagnosis->finding, diagnosis->reach, elementwise);
    add_what_the_code_shows(&text, diagnosis);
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
