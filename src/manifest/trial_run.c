#include "manifest/trial_run.h"

#include <sys/param.h>

#include "call/admission.h"
#include "core/memory.h"
#include "core/text.h"
#include "engine/library.h"
#include "engine/trial.h"
#include "engine/workers.h"
#include "verify/describe.h"
#include "verify/variations.h"

/* Past a 16-bit index, which a reference that depends on the position may first show at. */
enum { LONG_CALL = 70001 };

static const enum pattern patterns[] = {PATTERN_ORDINARY, PATTERN_MIXED, PATTERN_TIES,
                                        PATTERN_SPECIAL};

/* One for each op, in shared memory. */
struct attempt {
    const struct declared *declared;
    bool is_sound, is_elementwise, is_preparing;
    struct call call;
    struct finding finding;
    char words[LAST_WORDS];
};

struct trial_run {
    struct attempt *attempts;
    struct stage *stages; /* one for each worker, in shared memory */
};

static bool set_out(struct stage *stage, struct call call) {
    const struct contract *needs = call.op->needs;
    struct layout layout;
    contract_fit_call(needs, &call);
    if (!call_is_valid(&call))
        return false;
    call_layout(&call, &layout);
    return !contract_objections(needs, &call, &layout) && layout_elements(call.op, &layout) < 1e8 &&
           (stage_set(stage, &call, &layout, needs) || (die_refused("memory"), false));
}

/* The reference is tried as a kernel, against itself. */
static bool is_sound(struct attempt *attempt, struct stage *stage) {
    const struct op *op = attempt->declared->op;
    struct kernel kernel = {op, .function = op->reference, .contract = *op->needs};
    struct function prepare = op->prepare;
    const int64_t lengths[] = {3, 67, 1, 259, 0};
    if (!function_bind(&kernel.function) || (attempt->is_preparing = !function_bind(&prepare))) {
        snprintf(attempt->words, sizeof attempt->words, "%s", last_failure());
        return false;
    }
    for (size_t turn = 0; turn < COUNT_OF(patterns) * COUNT_OF(lengths); turn++)
        for (int size = 0; size < op->size_count; size++) {
            struct call call = turn % 2 ? call_plain(op) : at_end(call_plain(op));
            call.n = lengths[0];
            call.sizes[size] = lengths[turn / COUNT_OF(patterns)];
            call.pattern = patterns[turn % COUNT_OF(patterns)];
            call.first = (int64_t)turn;
            if (set_out(stage, call) && !trial_in_time(stage, &kernel, &attempt->finding)) {
                attempt->call = stage->call;
                return false;
            }
        }
    return true;
}

static bool agrees_in_pieces(struct stage *stage, struct call call, int64_t length) {
    static struct buffer buffers[MAX_OPERANDS];
    const struct op *op = call.op;
    if (!set_out(stage, call))
        return false;
    for (int64_t from = 0; from < stage->call.n; from += length) {
        struct solution piece = stage->solution;
        piece.sizes[SIZE_LENGTH] = MIN(length, stage->call.n - from);
        EACH_INPUT (i, op)
            piece.inputs[i] = view_slice(piece.inputs[i], from, length);
        EACH_OUTPUT (i, op) {
            piece.answers[i] = view_slice(piece.answers[i], from, length);
            if (!buffer_hold(&buffers[i], &piece.answers[i]))
                die_refused("memory");
            view_tile(piece.answers[i], view_slice(stage->solution.answers[i], from, length), true);
        }
        stage_solve(stage, &piece);
        EACH_OUTPUT (i, op)
            if (!view_matches(piece.answers[i],
                              view_slice(stage->solution.answers[i], from, length)))
                return false;
    }
    return true;
}

/* A reference that cannot take one element alone may crash here, which only means no. */
static bool is_elementwise(const struct op *op, struct stage *stage) {
    struct call call = call_plain(op);
    bool agrees = op->size_count == 1 && op_has_one_length(op);
    EACH_OUTPUT (i, op)
        agrees &= op->operands[i].rank == 1;
    call.n = 2 * PATTERN_PERIOD;
    for (call.pattern = 0; call.pattern < PATTERN_COUNT && agrees; call.pattern++)
        agrees = agrees_in_pieces(stage, call, 1);
    call.n = LONG_CALL;
    call.pattern = PATTERN_ORDINARY;
    return agrees && agrees_in_pieces(stage, call, PATTERN_PERIOD);
}

static void make_attempt(void *context, size_t task, int worker) {
    struct trial_run *run = context;
    struct attempt *attempt = &run->attempts[task];
    attempt->is_sound = is_sound(attempt, &run->stages[worker]);
    attempt->is_elementwise =
        attempt->is_sound && is_elementwise(attempt->declared->op, &run->stages[worker]);
}

static bool attempt_ended(void *context, const struct death *death) {
    struct trial_run *run = context;
    struct attempt *attempt = &run->attempts[death->task];
    struct stage *stage = &run->stages[death->worker];
    attempt->is_preparing = stage->preparing;
    attempt->call = stage->call;
    if (stage->running == RUNNING_REFERENCE) { /* which is on trial here, at its own addresses */
        stage->running = RUNNING_KERNEL;
        for (int i = 0; i < MAX_OPERANDS; i++)
            stage->args[i] = stage->placed[i].at;
    }
    attempt->finding = explain_ending(stage, death->ending);
    memcpy(attempt->words, death->words, sizeof attempt->words);
    return false;
}

static void start_afresh(void *context, int worker) {
    memset(&((struct trial_run *)context)->stages[worker], 0, sizeof(struct stage));
}

static const void *own_process(void *context, size_t task) {
    return &((struct trial_run *)context)->attempts[task];
}

static const char *advice(const struct attempt *attempt, bool is_empty) {
    enum fault fault = attempt->finding.fault;
    if (is_empty)
        return "If it needs at least one element, add 'contract min-n=1'";
    if (fault == FAULT_VALUE || fault == FAULT_UNWRITTEN)
        return "Check the prototype: an input is const, an extent is no longer than what is "
               "written, "
               "and an array that is read too, or written in part, is inout";
    return "Check the prototype's types and extents; a contract can narrow the inputs, and prepare "
           "can make them valid";
}

static bool refuse(const struct attempt *attempt) {
    const struct op_entry *entry = attempt->declared->entry;
    const struct document *source = &attempt->declared->manifest->source;
    const struct helper *helper = attempt->is_preparing ? &entry->prepare : &entry->reference;
    const struct op *op = attempt->declared->op;
    if (!attempt->finding.fault)
        return REFUSE_AT(source, helper->symbol.at, "%s", attempt->words);
    if (attempt->finding.fault == FAULT_REFUSED)
        die_refused("to run a reference");
    AUTO_FREE char *what = describe_finding(op, &attempt->finding, attempt->words), *sizes = NULL;
    bool is_empty = false;
    for (int size = 0; size < op->size_count; size++) {
        append_text(&sizes, "%s%s = %s", size ? ", " : "", op->sizes[size].name,
                    count_label(attempt->call.sizes[size]).text);
        is_empty |= attempt->call.op && attempt->call.sizes[size] == 0;
    }
    char *rest = what;
    const char *symptom = attempt->finding.fault == FAULT_VALUE
                              ? "is not deterministic: two calls gave different results"
                              : next_field(&rest, "\n");
    return REFUSE_AT(source, helper->symbol.at, "%s %.*s %s, with %s. %s",
                     attempt->is_preparing ? "the prepare function" : "the reference",
                     EXCERPT(helper->symbol), symptom, sizes, advice(attempt, is_empty));
}

bool try_references(struct declared_list declared, const struct selection *selection) {
    struct trial_run run = {shared_allocate(declared.count, sizeof *run.attempts), NULL};
    size_t count = 0;
    for (size_t i = 0; i < declared.count; i++) {
        const struct op *op = declared.items[i]->op;
        if (op->reference.library && selection_has_op(selection, op) &&
            !(count && run.attempts[count - 1].declared->op == op))
            run.attempts[count++].declared = declared.items[i];
    }
    int workers = pool_workers(selection->jobs, count);
    run.stages = shared_allocate((size_t)workers, sizeof *run.stages);
    pool_run(&(struct pool){count, workers, &run, make_attempt, attempt_ended, .owner = own_process,
                            start_afresh, .silent = true});
    bool sound = true;
    for (const struct attempt *it = run.attempts; it < run.attempts + count && sound; it++) {
        sound = it->is_sound || refuse(it);
        if (it->is_elementwise)
            op_mark_elementwise(it->declared->op);
    }
    shared_free(run.stages, (size_t)workers, sizeof *run.stages);
    shared_free(run.attempts, declared.count, sizeof *run.attempts);
    return sound;
}
