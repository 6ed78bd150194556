#include "verify/shrink.h"

#include <sys/param.h>

#include "call/admission.h"
#include "call/confinement.h"
#include "core/memory.h"
#include "trace/tracer.h"
#include "verify/checks.h"
#include "verify/instructions.h"

enum { SCANNED_LENGTHS = 260, SCANNED_WHEN_FATAL = 34 };

/* Elements, which take some seconds. A failure stays as it then is. */
static const double most_spent = 1e10;

/* Of the attempt in progress, or NULL. It is written as the code runs, since that may crash. */
static struct route *volatile recording;

static bool record_route(int number, const siginfo_t *info, ucontext_t *context) {
    uintptr_t address = breakpoint_address(context);
    if (!trace_signal(number, info, context))
        return false;
    uint64_t bit = code_key(address) % (64 * ROUTE_WORDS);
    if (recording)
        __atomic_fetch_or(&recording->words[bit / 64], (uint64_t)1 << bit % 64, __ATOMIC_RELAXED);
    return true;
}

static void trace_afresh(const struct kernel *kernel) {
    if (kernel->function.library && trace_owner(kernel->function.address) < 0 &&
        trace_start(kernel->function.address))
        worker_hook_signals(record_route);
    trace_rewind(0);
}

static bool make_attempt(struct shrinker *shrinker, const struct call *call,
                         const struct layout *layout, struct finding *finding) {
    struct kernel *kernel = &shrinker->best.kernel;
    if (stage_memory(&shrinker->stage, call, layout) > MOST_MEMORY ||
        !stage_set(&shrinker->stage, call, layout, &kernel->contract))
        return false;
    double seconds = call_limit(layout_elements(call->op, layout));
    bool hangs = shrinker->best.finding.ending.kind == ENDED_BY_TIME; /* each success costs this */
    bool is_about_cpu = shrinker->best.finding.fault == FAULT_INSTRUCTION;
    if (recording || is_about_cpu)
        trace_afresh(kernel);
    worker_allow(hangs ? seconds / 16 : seconds);
    trial(&shrinker->stage, kernel, finding);
    worker_allow(0);
    if (is_about_cpu)
        find_forbidden_instruction(kernel, 0, finding);
    return true;
}

bool attempt(struct shrinker *shrinker, const struct call *call, struct finding *finding) {
    struct layout layout;
    if (shrinker->next == MOST_ATTEMPTS || !call_is_valid(call))
        return false;
    call_layout(call, &layout);
    if (contract_objections(&shrinker->best.kernel.contract, call, &layout))
        return false;
    if (call->n > LONG_CALL) {
        double spent = shrinker->spent + layout_elements(call->op, &layout);
        if (shrinker->next > 0 && spent > most_spent)
            return false;
        shrinker->spent = spent;
    }
    if (shrinker->next == shrinker->logged) {
        struct finding found = {0};
        if (!make_attempt(shrinker, call, &layout, &found))
            found.fault = FAULT_REFUSED;
        shrinker->log[shrinker->logged++] = found;
    }
    *finding = shrinker->log[shrinker->next++];
    return finding->fault < FAULT_REFERENCE;
}

const struct route *attempt_traced(struct shrinker *shrinker, const struct call *call,
                                   struct finding *finding) {
    static const struct route nothing;
    if (shrinker->next_route == MOST_ROUTES)
        return NULL;
    struct route *route = recording = &shrinker->routes[shrinker->next_route++];
    if (shrinker->next == shrinker->logged)
        *route = nothing;
    bool made = attempt(shrinker, call, finding);
    recording = NULL;
    return made && !finding->ending.uncaught && memcmp(route, &nothing, sizeof nothing) != 0 ? route
                                                                                             : NULL;
}

bool passes(struct shrinker *shrinker, struct call call) {
    struct finding finding;
    return attempt(shrinker, &call, &finding) && !finding.fault;
}

uint64_t input_value(struct shrinker *shrinker, const struct call *call, int operand,
                     int64_t index) {
    const struct operand *described = &call->op->operands[operand];
    int64_t parts = dtype_parts(described->dtype);
    uint64_t room[4] = {0};
    struct view one = {(char *)room, described->dtype->size, 1, described->dtype};
    struct call moved = *call;
    struct layout layout = {0};
    if (call->pattern == PATTERN_WHOLE)
        call_layout(call, &layout);
    moved.first += index / parts;
    values_fill(&moved, &layout, operand, one, &shrinker->stage.periods);
    values_amend(call, operand, one, index / parts);
    contract_confine(&shrinker->best.kernel.contract, described, one);
    return view_bits(one, index % parts);
}

/* A wrong value may turn into a worse one, but not into one that a relaxation would excuse. */
static bool is_same_fault(const struct finding *known, const struct finding *found) {
    if (is_about_values(known))
        return is_about_values(found) && severity_of(found) <= severity_of(known) &&
               (!found->excuse || found->excuse == known->excuse);
    return found->fault == known->fault &&
           (known->fault != FAULT_ENDED ||
            (found->ending.kind == known->ending.kind && found->ending.code == known->ending.code));
}

static bool adopt(struct shrinker *shrinker, struct call call) {
    struct finding finding;
    /* A call has no padding, and the whole of its union is set. */
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)
    if (memcmp(&call, &shrinker->best.call, sizeof call) == 0)
        return true;
    if (!attempt(shrinker, &call, &finding) || !is_same_fault(&shrinker->best.finding, &finding))
        return false;
    shrinker->best.call = call;
    shrinker->best.finding = finding;
    return true;
}

struct call with_plain_values(struct call call) {
    call.first = call.seed = 0;
    call.pattern = plain_pattern(call.op, 0);
    return without_plants(call);
}

/* `n` elements, from number `from` on. */
static struct call window(const struct call *whole, int64_t from, int64_t n) {
    struct call call = without_plants(*whole);
    call.n = n;
    call.first += from;
    for (const struct plant *p = whole->plants; p->count; p++) {
        int64_t parts = dtype_parts(call.op->operands[p->operand].dtype);
        int64_t length =
            op_has_counts(call.op)
                ? n
                : (int64_t)operand_elements(&call.op->operands[p->operand], call.sizes);
        int64_t at = p->at - (call_has_array(whole, (int)p->operand) ? from * parts : 0);
        int64_t end = MIN(at + MIN(p->count, INT64_MAX / 2), MAX(length, 1) * parts);
        call_plant(&call, (int)p->operand, MAX(at, 0), end - MAX(at, 0), (uint64_t)p->bits);
    }
    return call;
}

/* The element most likely to matter. */
static int64_t focus(const struct diagnosis *best) {
    const struct call *call = &best->call;
    int64_t at = 0;
    for (const struct plant *p = call->plants; p->count; p++)
        if (call_has_array(call, (int)p->operand))
            at = p->at / dtype_parts(call->op->operands[p->operand].dtype);
    if (is_about_values(&best->finding) && call_is_elementwise(call))
        at = best->finding.index / dtype_parts(call->op->operands[best->finding.operand].dtype);
    return at;
}

/* Keeps the start, the end, or the focus: in its lane, last or first. */
static bool adopt_length(struct shrinker *shrinker, int64_t n) {
    struct call whole = shrinker->best.call;
    int64_t at = focus(&shrinker->best);
    const int64_t starts[] = {0, whole.n - n, at - at % MAX(n, 1), MAX(at + 1 - n, 0), at};
    for (size_t i = 0; i < (n > LONG_CALL ? 1 : COUNT_OF(starts)) && n < whole.n; i++) {
        size_t earlier = 0;
        while (starts[earlier] != starts[i])
            earlier++;
        if (earlier == i && adopt(shrinker, window(&whole, starts[i], n)))
            return true;
    }
    return false;
}

/* First by lengths that keep the tail's size, then by ever smaller cuts. */
static void shorten(struct shrinker *shrinker) {
    const int64_t *n = &shrinker->best.call.n;
    int64_t block = 1;
    while (block < *n && !(*n & block && adopt_length(shrinker, *n % block)) &&
           !adopt_length(shrinker, *n % block + block))
        block *= 2;
    for (block *= 2; block; block /= 2)
        while (block <= *n && adopt_length(shrinker, *n - block))
            continue;
}

static void scan_lengths(struct shrinker *shrinker) {
    int64_t limit = shrinker->best.finding.ending.kind ? SCANNED_WHEN_FATAL : SCANNED_LENGTHS;
    for (int64_t n = 0; n < MIN(limit, shrinker->best.call.n); n++)
        adopt_length(shrinker, n);
}

/* Writes the scalars, and if `element` the failing element too, into the call as plants, so that
 * they stay whatever else changes. */
static struct call pinned(struct shrinker *shrinker, bool element) {
    const struct diagnosis *best = &shrinker->best;
    struct call call = element ? without_plants(best->call) : best->call;
    if (op_has_counts(call.op))
        return best->call;
    EACH_INPUT (operand, call.op) {
        int parts = dtype_parts(call.op->operands[operand].dtype);
        bool planted = false, is_array = call_has_array(&call, operand);
        for (const struct plant *p = call.plants; p->count; p++)
            planted |= p->operand == operand;
        int64_t at = element && is_array ? focus(best) * parts : 0;
        for (int part = 0; part < parts && !planted && (element || !is_array); part++)
            call_plant(&call, operand, at + part, 1,
                       input_value(shrinker, &best->call, operand, at + part));
    }
    return call;
}

static void simplify_values(struct shrinker *shrinker) {
    struct diagnosis *best = &shrinker->best;
    struct call plain = with_plain_values(best->call);
    if (best->call.pattern == PATTERN_WHOLE &&
        order_needs_whole_numbers(&best->kernel.contract, &plain))
        plain = with_whole_numbers(plain);
    size_t attempts_before = shrinker->next;
    for (int64_t first = 0; first < (plain.n > LONG_CALL ? 1 : 4); first++) {
        struct call candidate = plain;
        candidate.first = first * 101;
        if (adopt(shrinker, candidate)) {
            best->needs_values = false;
            return;
        }
    }
    if (shrinker->next == attempts_before) /* the budget is spent, so nothing was learnt */
        return;
    best->needs_values = true;
    bool element = is_about_values(&best->finding) && call_is_elementwise(&plain);
    struct call candidate = pinned(shrinker, element);
    memcpy(plain.plants, candidate.plants, sizeof plain.plants);
    if (!adopt(shrinker, plain))
        adopt(shrinker, pinned(shrinker, false));
}

static void simplify_step(struct shrinker *shrinker, const struct call *plain, int64_t operands) {
    const int64_t strides[] = {0, 1, 2, -1, 3};
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        struct call call = shrinker->best.call;
        EACH_OPERAND (operand, plain->op)
            if (operands >> operand & 1 && call.steps[operand] != plain->steps[operand])
                call.steps[operand] =
                    i ? strides[i] * item_size(plain->op, operand) : plain->steps[operand];
        if (adopt(shrinker, call))
            return;
    }
}

/* To the start of its memory: aligned, or else as nearly so as still fails. */
static void simplify_place(struct shrinker *shrinker, int operand) {
    struct call call = shrinker->best.call, moved = call;
    struct layout layout;
    call_layout(&call, &layout);
    int64_t low = layout.extents[operand].low;
    const int64_t gaps[] = {0, item_size(call.op, operand), 1, low & 63, low & 4095};
    moved.at_end &= ~(1 << operand);
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        moved.gaps[operand] = gaps[i];
        if (adopt(shrinker, moved))
            return;
    }
    call.gaps[operand] = 0;
    adopt(shrinker, call);
}

#define SIMPLIFY(member, value)                                                                    \
    do {                                                                                           \
        struct call candidate = shrinker->best.call;                                               \
        candidate.member = (value);                                                                \
        adopt(shrinker, candidate);                                                                \
    } while (0)

static void simplify_counts(struct shrinker *shrinker, const struct call *plain) {
    struct call call = without_plants(shrinker->best.call);
    const int64_t counts[] = {plain->counts.low, call.counts.high};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        call.counts = (struct counts){COUNTS_SHARED, counts[i], counts[i]};
        if (adopt(shrinker, call))
            break;
    }
}

static void simplify_sizes(struct shrinker *shrinker) {
    const struct op *op = shrinker->best.call.op;
    for (int size = 1; size < op->size_count - op_has_counts(op); size++)
        for (int64_t value = 1; value < MIN(shrinker->best.call.sizes[size], 18); value++)
            SIMPLIFY(sizes[size], value);
}

static void simplify_layout(struct shrinker *shrinker) {
    struct call plain = call_plain(shrinker->best.call.op);
    SIMPLIFY(prefill, 0);
    if (shrinker->best.kernel.takes_strategy) /* for a generated kernel, it chooses the kernel */
        SIMPLIFY(strategy, 0);
    SIMPLIFY(beside, NONE);
    SIMPLIFY(twins, 0);
    SIMPLIFY(ahead, 0);
    SIMPLIFY(in_place, NONE);
    SIMPLIFY(at_end, 0);
    simplify_step(shrinker, &plain, all_operands(plain.op));
    EACH_OPERAND (operand, plain.op) {
        simplify_step(shrinker, &plain, 1 << operand);
        simplify_place(shrinker, operand);
    }
    if (op_has_counts(plain.op))
        simplify_counts(shrinker, &plain);
    simplify_sizes(shrinker);
}

/* Most patterns repeat, so a fault on equal values may first show just past their period. */
static void shorten_with_ties(struct shrinker *shrinker) {
    struct call call = with_plain_values(shrinker->best.call);
    if (call.n <= PATTERN_PERIOD || call.op->elementwise || op_has_counts(call.op))
        return;
    call.pattern = PATTERN_TIES;
    call.n =
        contract_fit_size(&shrinker->best.kernel.contract, call.op, SIZE_LENGTH, SCANNED_LENGTHS);
    while (call.first < PATTERN_PERIOD && !adopt(shrinker, call))
        call.first += 67;
}

void shrink(struct shrinker *shrinker) {
    const struct finding *finding = &shrinker->best.finding;
    adopt(shrinker, pinned(shrinker, false));
    if (finding->fault == FAULT_STRAY_READ && finding->distance > 0) /* so it need not read far */
        SIMPLIFY(at_end, shrinker->best.call.at_end | 1 << finding->operand);
    shorten_with_ties(shrinker);
    shorten(shrinker);
    simplify_layout(shrinker);
    simplify_values(shrinker);
    int64_t n = shrinker->best.call.n;
    if (n <= LONG_CALL)
        shorten(shrinker);
    scan_lengths(shrinker);
    if (shrinker->best.call.n < n) {
        simplify_layout(shrinker);
        simplify_values(shrinker);
    }
}
