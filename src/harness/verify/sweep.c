#include "harness/verify/sweep.h"

#include <stdio.h>

#include "core/error.h"
#include "harness/verify/call.h"
#include "harness/verify/specials.h"

bool sweep_admits(struct contender *contender, const struct probe *probe,
                  const struct shape *shape) {
    if (contender->outcome->state != OUTCOME_OPEN ||
        (probe->streaming && contender->impl->kind != IMPL_BUILT_IN))
        return false;
    unsigned objections = probe_against(probe, shape, contender->kernel.contract).relaxations;
    contender->outcome->excluded_by |= objections;
    return !objections;
}

void sweep_refused(struct sweep *sweep) {
    for (size_t i = 0; i < sweep->count; i++) {
        struct outcome *outcome = sweep->contenders[i].outcome;
        snprintf(outcome->refusal, sizeof outcome->refusal, "%s", last_failure());
    }
}

static bool fits(const struct sweep *sweep, const struct probe *probe, const struct shape *shape) {
    int output = probe_output(probe);
    int64_t bytes = probe->op->kind == KIND_REPEAT ? shape->extents[output].bytes : 0;
    for (int operand = 0; operand <= output; operand++)
        if (shape->extents[operand].home == operand && labs(shape->steps[operand]) < FAR_STEP)
            bytes += shape->extents[operand].bytes;
    return bytes <= sweep->memory ||
           FAIL("a probe needs %s, and each job has %s", bytes_label((double)bytes).text,
                bytes_label((double)sweep->memory).text);
}

bool sweep_stage(struct sweep *sweep, struct stage *stage, const struct probe *probe) {
    bool open = false, wanted = false;
    for (size_t i = 0; i < sweep->count; i++)
        open |= sweep->contenders[i].outcome->state == OUTCOME_OPEN;
    if (!open || !probe_is_valid(probe))
        return false;
    struct shape shape;
    probe_shape(probe, &shape);
    for (size_t i = 0; i < sweep->count; i++)
        wanted |= sweep_admits(&sweep->contenders[i], probe, &shape);
    if (!wanted)
        return false;
    if (fits(sweep, probe, &shape) && stage_set(stage, probe, &shape))
        return true;
    sweep_refused(sweep);
    return false;
}

void sweep_announce(struct sweep *sweep, struct contender *contender, double seconds) {
    sweep->post->last_called = contender->outcome;
    contender->outcome->calls++;
    isolate_allow(seconds);
}

void sweep_fail(struct contender *contender, const struct probe *probe, struct finding finding) {
    contender->outcome->probe = *probe;
    contender->outcome->finding = finding;
    contender->outcome->state = OUTCOME_FAILED;
}

void sweep_try(struct sweep *sweep, const struct probe *probe) {
    if (!sweep_stage(sweep, sweep->stage, probe))
        return;
    scene_describe(&sweep->post->scene, sweep->stage);
    double seconds = call_limit(trial_size(sweep->stage));
    for (size_t i = 0; i < sweep->count; i++) {
        struct contender *contender = &sweep->contenders[i];
        if (!sweep_admits(contender, probe, &sweep->stage->shape))
            continue;
        sweep_announce(sweep, contender, seconds);
        struct finding finding = {0};
        if (!trial(sweep->stage, contender->kernel, &finding))
            sweep_fail(contender, probe, finding);
    }
    isolate_allow(0);
}

uint64_t sweep_decider(struct sweep *sweep) {
    const struct dtype *part = sweep->plain.dtype;
    uint64_t random = random_next(&sweep->random);
    bool low = sweep->plain.op->kind == KIND_EXPRESSION
                   ? random >> 63
                   : sweep->plain.op->reduction == FORMULA(min);
    if (is_float(part))
        return power_of_two_bits(part, 7) | (random & fraction_mask(part)) |
               (low ? sign_bit(part) : 0);
    uint64_t rank = random & all_bits(part) / 4;
    return (low ? rank : all_bits(part) - rank) ^ (part->kind == 'i' ? sign_bit(part) : 0);
}

void sweep_flavour(struct sweep *sweep, struct probe probe, int flavour) {
    const struct formula *reduction = probe.op->reduction;
    probe.first = sweep_random(sweep, 6 * PATTERN_PERIOD);
    if (flavour && probe.n < PATTERN_PERIOD &&
        sweep_random(sweep, 4) == 0) /* as a user's output may */
        probe.prefill = 0x100 | (const int[]){0, 0xff, 0x3c}[sweep_random(sweep, 3)];
    if (reduction && reduction != FORMULA(sum)) {
        int64_t places[DATA_FLAVOURS] = {probe.n - 1, sweep_random(sweep, probe.n), 0};
        probe_plant(&probe, 0, probe.steps[0] ? places[flavour] : 0, 1, sweep_decider(sweep));
    } else if (flavour && reduction) {
        probe.pattern = flavour == 1 ? PATTERN_SIMPLE : PATTERN_CANCELLING;
    } else if (flavour) {
        probe.pattern = flavour == 1 ? PATTERN_MIXED : PATTERN_SPECIAL;
    }
    sweep_try(sweep, &probe);
}

void sweep_layout(struct sweep *sweep, struct probe probe) {
    int chosen = (int)sweep_random(sweep, DATA_FLAVOURS + 2) % DATA_FLAVOURS;
    for (int flavour = 0; flavour < DATA_FLAVOURS; flavour++)
        if (flavour == chosen || (flavour == 0 && sweep_affords(sweep, probe.n, 0.125)))
            sweep_flavour(sweep, probe, flavour);
}

void sweep_lengths(struct sweep *sweep, struct probe probe, int64_t longest, double weight) {
    int64_t sure = longest - sweep_random(sweep, longest / 2 + 1);
    if (!sweep_affords(sweep, 0, 16 * weight))
        return;
    for (probe.n = 0; probe.n <= longest; probe.n++)
        if (sweep_affords(sweep, probe.n, weight) || probe.n == sure)
            sweep_layout(sweep, probe);
}

void set_input_steps(struct probe *probe, int64_t step) {
    for (int operand = 0; operand < probe_output(probe); operand++)
        if (probe->steps[operand])
            probe->steps[operand] = step;
}

static int random_array_input(struct sweep *sweep, const struct probe *probe) {
    int inputs = probe_output(probe), operand = (int)sweep_random(sweep, inputs);
    for (int tries = 0; tries < inputs && !probe->steps[operand]; tries++)
        operand = (operand + 1) % inputs;
    return operand;
}

struct probe sweep_twist(struct sweep *sweep, struct probe probe, enum twist twist) {
    int output = probe_output(&probe), input = random_array_input(sweep, &probe);
    int64_t size = probe.dtype->size;
    const int64_t input_steps[TWIST_COUNT] = {
        [TWIST_STRIDE_2] = 2 * size,   [TWIST_BACKWARDS] = -size,
        [TWIST_STRIDE_3] = 3 * size,   [TWIST_INPUTS_BACKWARDS] = -size,
        [TWIST_STRIDE_17] = 17 * size, [TWIST_ODD_STEP] = -4 * size - 1};
    if (input_steps[twist])
        set_input_steps(&probe, input_steps[twist]);
    if (twist == TWIST_BACKWARDS || twist == TWIST_OUTPUT_STRIDE)
        probe.steps[output] *= twist == TWIST_BACKWARDS ? -1 : 2;
    if (twist == TWIST_IN_PLACE) {
        probe.in_place = input;
        probe.steps[output] = probe.steps[input];
    }
    if (twist == TWIST_SCALAR)
        probe.steps[input] = 0;
    if (twist == TWIST_AT_END)
        probe.at_end = all_operands(&probe);
    for (int operand = 0; operand <= output; operand++) {
        int item = probe_item_size(&probe, operand);
        if (twist == TWIST_MISALIGNED)
            probe.gaps[operand] = item * (1 + 2 * sweep_random(sweep, 32 / item));
        else if (twist == TWIST_ODD_ADDRESS)
            probe.gaps[operand] = 1 + 2 * sweep_random(sweep, 32);
    }
    return probe;
}
