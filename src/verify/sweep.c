#include "verify/sweep.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "call/admission.h"
#include "call/specials.h"
#include "core/error.h"
#include "engine/footprint.h"
#include "engine/library.h"
#include "trace/tracer.h"
#include "verify/coverage.h"
#include "verify/growth.h"
#include "verify/instructions.h"

/* From here on a sum's bound is not worth working out. */
enum { WHOLE_NUMBERS_FROM = 64, WHOLE_NUMBERS_ALONE_FROM = 1 << 18 };

struct sweep sweep_alone(const struct sweep *sweep, size_t kernel) {
    struct sweep alone = *sweep;
    alone.kernels += kernel;
    alone.scores += kernel;
    alone.first_subject += kernel;
    alone.count = 1;
    return alone;
}

bool sweep_all_failed(const struct sweep *sweep) {
    for (size_t k = 0; k < sweep->count; k++)
        if (!has_failure(&sweep->scores[k]))
            return false;
    return true;
}

int64_t op_block(const struct op *op) {
    int narrowest = 16;
    EACH_OPERAND (i, op)
        narrowest = op->operands[i].rank ? MIN(narrowest, item_size(op, i)) : narrowest;
    return BLOCK_BYTES / narrowest;
}

int64_t length_for_bytes(const struct call *call, int64_t bytes) {
    struct call trial = *call;
    for (trial.n = 1;; trial.n *= 2) {
        double largest = 0;
        trial.sizes[SIZE_TOTAL] = op_has_counts(call->op)
                                      ? trial.n * MAX((call->counts.low + call->counts.high) / 2, 1)
                                      : call->sizes[SIZE_TOTAL];
        EACH_OPERAND (i, call->op)
            if (i != call->op->counts)
                largest = fmax(largest, operand_elements(&call->op->operands[i], trial.sizes) *
                                            item_size(call->op, i));
        if (largest >= (double)bytes || trial.n > bytes)
            return (int64_t)ceil((double)trial.n * (double)bytes / fmax(largest, (double)bytes));
    }
}

bool sweep_admits(struct sweep *sweep, struct call *call, struct layout *layout) {
    contract_fit_call(&sweep->contract, call);
    if (!call_is_valid(call))
        return false;
    call_layout(call, layout);
    unsigned objections = contract_objections(&sweep->contract, call, layout);
    for (size_t k = 0; k < sweep->count && objections; k++)
        sweep->scores[k].objections |= objections & sweep->kernels[k].implied ?: objections;
    return !objections;
}

void sweep_refused(struct sweep *sweep) {
    EACH_OPEN_KERNEL (k, sweep)
        snprintf(sweep->scores[k].refusal, sizeof sweep->scores[k].refusal, "%s", last_failure());
}

void sweep_found_path(const struct sweep *sweep, const struct call *call) {
    struct path path = {.impl = sweep->kernels->impl, *call};
    if (sweep->mailbox && sweep->kernels->function.library)
        mailbox_send(sweep->mailbox, SENT_PATH, sweep->first_subject, &path, sizeof path);
}

void sweep_note(const struct sweep *sweep, size_t kernel, const char *text) {
    if (sweep->mailbox)
        mailbox_send_text(sweep->mailbox, SENT_NOTE, sweep->first_subject + kernel, text);
}

/* An op with rows, or with a square, has far more elements than the length that checks weigh. */
static bool is_too_heavy(struct sweep *sweep, const struct call *call,
                         const struct layout *layout) {
    if (call->op->elementwise || op_has_counts(call->op) || sweep->effort == 0 ||
        sweep->weighs_own_calls)
        return false;
    double weight = layout_elements(call->op, layout) / (double)(call->n + 16) / 16;
    return weight > 1 && (double)sweep_random(sweep, 1 << 20) * 0x1p-20 * weight > 1;
}

bool sweep_stage(struct sweep *sweep, struct stage *stage, struct call call) {
    struct layout layout;
    bool open = false;
    EACH_OPEN_KERNEL (k, sweep)
        open = true;
    if (!open || !sweep_admits(sweep, &call, &layout) || is_too_heavy(sweep, &call, &layout))
        return false;
    if (!sweep->activity) {
        EACH_OPEN_KERNEL (k, sweep)
            sweep->scores[k].state = SCORE_STOPPED;
        return false;
    }
    if (sweep->effort > 0 && (call.n > 4096 || !call.op->elementwise) &&
        stage_memory(stage, &call, &layout) > MOST_MEMORY) {
        EACH_OPEN_KERNEL (k, sweep)
            sweep_note(sweep, k, "Calls that need over 900 MiB were left out.");
        return false;
    }
    if (stage_set(stage, &call, &layout, &sweep->contract))
        return true;
    sweep_refused(sweep);
    return false;
}

bool sweep_announce(struct sweep *sweep, size_t kernel) {
    if (!function_bind(&sweep->kernels[kernel].function)) {
        sweep_refused(sweep);
        sweep->scores[kernel].state = SCORE_DONE;
        return false;
    }
    if (is_traced(sweep) && trace_owner(sweep->kernels[kernel].function.address) < 0) {
        struct sweep alone = sweep_alone(sweep, kernel);
        coverage_start(&alone);
    }
    sweep->activity->last_called = &sweep->scores[kernel];
    sweep->scores[kernel].calls++;
    return true;
}

void sweep_fail(struct sweep *sweep, size_t kernel, const struct call *call,
                const struct finding *finding) {
    struct score *score = &sweep->scores[kernel];
    struct failure *failure = &score->failures[severity_of(finding)];
    if (finding->fault == FAULT_REFUSED) {
        sweep_refused(sweep);
        return;
    }
    double ulps = fmax(failure->finding.ulps, finding->ulps);
    if (!failure->finding.fault || (failure->finding.excuse && !finding->excuse))
        *failure = (struct failure){*call, *finding};
    failure->finding.ulps = ulps;
    if (severity_of(finding) == SEVERITY_UNSAFE)
        score->state = SCORE_STOPPED;
}

/* Any exit of a kernel may leak. Watching the heap would slow other checks' many short calls. */
static bool watches_heap(const struct sweep *sweep) {
    return sweep->kernels->function.library && sweep->count == 1 && sweep->effort > 0 &&
           (sweep->follows_paths || sweep->stage->call.n > 4096);
}

void sweep_try_exactly(struct sweep *sweep, const struct call *call) {
    if (!sweep_stage(sweep, sweep->stage, *call))
        return;
    EACH_OPEN_KERNEL (k, sweep) {
        struct finding finding = {.worst = sweep->scores[k].worst};
        size_t hits = trace_length();
        if (!sweep_announce(sweep, k))
            continue;
        int64_t heap = watches_heap(sweep) ? heap_in_use() : -1;
        if (!trial_in_time(sweep->stage, &sweep->kernels[k], &finding))
            sweep_fail(sweep, k, &sweep->stage->call, &finding);
        else if (heap >= 0 && heap_in_use() > heap)
            repeat_while_growing(sweep);
        sweep_check_instructions(sweep, hits);
        worst_error_add(&sweep->scores[k].worst, &finding.worst);
    }
}

bool order_needs_whole_numbers(const struct contract *contract, const struct call *call) {
    return contract->words & WORD_ORDER && !call_is_elementwise(call) &&
           call->op->judge >= JUDGE_ROUNDED && call->n >= WHOLE_NUMBERS_FROM &&
           (call->values != VALUES_OF_PATTERN || call->pattern != PATTERN_WHOLE);
}

/* The pattern is sparse on a long array, so both ends get a value that must not be missed. */
struct call with_whole_numbers(struct call call) {
    call = without_plants(call);
    call.values = VALUES_OF_PATTERN;
    call.pattern = PATTERN_WHOLE;
    call.given = NULL;
    EACH_INPUT (i, call.op) {
        const struct operand *operand = &call.op->operands[i];
        int64_t parts =
            (int64_t)operand_elements(operand, call.sizes) * dtype_parts(operand->dtype);
        if (!is_float(operand->dtype->part) || !call_has_array(&call, i))
            continue;
        call_plant(&call, i, 0, 1, power_of_two_bits(operand->dtype->part, i == 0));
        call_plant(&call, i, MAX(parts - 1, 0), 1, power_of_two_bits(operand->dtype->part, i == 0));
    }
    return call;
}

void sweep_try(struct sweep *sweep, const struct call *call) {
    bool needs_whole = order_needs_whole_numbers(&sweep->contract, call);
    if (needs_whole) {
        struct call whole = with_whole_numbers(*call);
        sweep_try_exactly(sweep, &whole);
    }
    if (!needs_whole || call->n < WHOLE_NUMBERS_ALONE_FROM || call->pattern != sweep->plain.pattern)
        sweep_try_exactly(sweep, call);
}

static uint64_t beyond_ordinary(const struct dtype *part, uint64_t random, bool low) {
    if (is_float(part))
        return power_of_two_bits(part, 7) | (random & fraction_mask(part)) |
               (low ? sign_bit(part) : 0);
    if (part->kind == 'b')
        return !low;
    uint64_t rank = random & all_bits(part) / 4;
    return (low ? rank : all_bits(part) - rank) ^ (part->kind == 'i' ? sign_bit(part) : 0);
}

uint64_t sweep_decider(struct sweep *sweep) {
    const struct op *op = sweep->op;
    uint64_t random = random_next(&sweep->random);
    bool low = op->decider == DECIDED_BY_ANY ? random >> 63 : op->decider == DECIDED_BY_LEAST;
    return beyond_ordinary(op_main_dtype(op)->part, random, low);
}

uint64_t sweep_decider_on_side(struct sweep *sweep, bool low) {
    return beyond_ordinary(op_main_dtype(sweep->op)->part, random_next(&sweep->random), low);
}

/* Long calls are too few to leave to chance which side decides a user's op. */
static void plant_both_deciders(struct sweep *sweep, struct call *call) {
    for (int low = 0; low < 2; low++)
        call_plant(call, op_main_operand(call->op), sweep_random(sweep, call->n), 1,
                   sweep_decider_on_side(sweep, low));
}

static void give_flavour(struct sweep *sweep, struct call *call, int flavour) {
    const struct op *op = call->op;
    int main = op_main_operand(op);
    call->first = sweep_random(sweep, 6 * PATTERN_PERIOD);
    if (flavour && call->n < PATTERN_PERIOD && sweep_random(sweep, 4) == 0) /* as a user's may */
        call->prefill = 0x100 | (const int[]){0, 0xff, 0x3c}[sweep_random(sweep, 3)];
    if (op_has_counts(op)) {
        call->pattern = flavour == 2 ? PATTERN_SPECIAL : call->pattern;
    } else if (op->decider == DECIDED_BY_ANY && flavour == 1 && call->n > 1 << 16 &&
               op->operands[main].dtype->kind != 'b') {
        plant_both_deciders(sweep, call);
    } else if (op->decider != DECIDED_BY_ALL) {
        int64_t places[DATA_FLAVOURS] = {call->n - 1, sweep_random(sweep, call->n), 0};
        uint64_t decider = sweep_decider(sweep);
        if (op->operands[main].dtype->kind == 'b') /* where nothing else could stand out */
            call_plant(call, main, 0, INT64_MAX, !decider);
        call_plant(call, main, call_has_array(call, main) ? MAX(places[flavour], 0) : 0, 1,
                   decider);
    } else if (flavour && op_reduces(op)) {
        call->pattern = flavour == 1 ? PATTERN_SIMPLE : PATTERN_CANCELLING;
    } else if (flavour) {
        call->pattern = flavour == 1      ? PATTERN_MIXED
                        : op->elementwise ? PATTERN_SPECIAL
                                          : PATTERN_TIES;
    }
}

struct call with_flavour(struct sweep *sweep, struct call call, int flavour) {
    give_flavour(sweep, &call, flavour);
    return call;
}

void sweep_flavour(struct sweep *sweep, struct call call, int flavour) {
    give_flavour(sweep, &call, flavour);
    sweep_try(sweep, &call);
}

void sweep_layout(struct sweep *sweep, struct call call) {
    int chosen = (int)sweep_random(sweep, DATA_FLAVOURS + 2) % DATA_FLAVOURS;
    for (int flavour = 0; flavour < DATA_FLAVOURS; flavour++)
        if (flavour == chosen || (flavour == 0 && sweep_affords(sweep, call.n, 0.125)))
            sweep_flavour(sweep, call, flavour);
}

void sweep_lengths(struct sweep *sweep, struct call call, int64_t longest, double weight) {
    int64_t sure = longest - sweep_random(sweep, longest / 2 + 1);
    if (!sweep_affords(sweep, 0, 16 * weight))
        return;
    for (call.n = 0; call.n <= longest; call.n++)
        if (sweep_affords(sweep, call.n, weight) || call.n == sure)
            sweep_layout(sweep, call);
}
