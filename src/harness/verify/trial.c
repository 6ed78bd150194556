#include "harness/verify/trial.h"

#include <signal.h>
#include <sys/param.h>

#include "harness/verify/call.h"
#include "harness/verify/judge.h"
#include "harness/view.h"

static struct span span_of(const struct stage *stage, int operand) {
    const struct extent *extent = &stage->shape.extents[operand];
    uintptr_t start = (uintptr_t)(stage->args[operand] - (extent->first - extent->low));
    return (struct span){start, start + (uintptr_t)extent->bytes};
}

void scene_describe(struct scene *scene, const struct stage *stage) {
    scene->probe = stage->probe;
    for (int operand = 0; operand <= probe_output(&stage->probe); operand++)
        scene->spans[operand] = span_of(stage, operand);
}

static int64_t distance_from(struct span span, uintptr_t address) {
    if (address < span.start)
        return (int64_t)(address - span.start);
    return address < span.end ? 0 : (int64_t)(address - span.end) + 1;
}

struct finding scene_finding(const struct scene *scene, struct ending ending) {
    struct finding finding = {FAULT_ENDED, ending, .distance = INT64_MAX};
    if (ending.access != ACCESS_READ && ending.access != ACCESS_WRITE)
        return finding;
    int output = probe_output(&scene->probe);
    for (int operand = output; operand >= 0; operand--) {
        int64_t distance = distance_from(scene->spans[operand], ending.address);
        if (labs(distance) < labs(finding.distance)) {
            finding.operand = operand;
            finding.distance = distance;
        }
    }
    struct span span = scene->spans[finding.operand];
    bool far = labs(scene->probe.steps[finding.operand]) >= FAR_STEP;
    int64_t near = (far ? (int64_t)1 << 40 : GUARD_BYTES) + (int64_t)(span.end - span.start);
    if (finding.distance == 0 && !far && finding.operand != output)
        finding.fault = FAULT_INPUT_WRITTEN; /* since reading it cannot fail */
    else if (labs(finding.distance) <= near)
        finding.fault = ending.access == ACCESS_WRITE ? FAULT_STRAY_WRITE : FAULT_STRAY_READ;
    return finding;
}

double trial_size(const struct stage *stage) {
    const struct extent *extents = stage->shape.extents;
    return (double)(stage->probe.n + extents[0].length +
                    extents[probe_output(&stage->probe)].length);
}

/* It changes from probe to probe, in case a kernel writes that very byte. */
static unsigned char canary(const struct stage *stage) {
    return stage->probe.first % 2 ? 0x5a : 0xa5;
}

static bool has_gaps(const struct stage *stage) {
    struct view out = stage->placed[probe_output(&stage->probe)];
    return labs(out.step) > out.dtype->size || stage->probe.beside != NO_INPUT;
}

static void fill_elements(struct view view, unsigned char byte) {
    char bytes[16];
    memset(bytes, byte, sizeof bytes);
    view_tile(view, (struct view){bytes, 0, 1, view.dtype}, false);
}

static void prepare_output(const struct stage *stage, int64_t prefill) {
    const struct probe *probe = &stage->probe;
    int output = probe_output(probe);
    if (stage->fence_start) {
        struct span span = span_of(stage, output);
        char *resume = (char *)(has_gaps(stage) ? span.start : span.end);
        memset(stage->fence_start, canary(stage), span.start - (uintptr_t)stage->fence_start);
        memset(resume, canary(stage), (size_t)(stage->fence_end - resume));
    }
    if (probe->beside != NO_INPUT)
        view_tile(stage->placed[probe->beside], stage->tiles[probe->beside], false);
    bool in_place = probe->in_place != NO_INPUT;
    if (prefill && !in_place)
        fill_elements(stage->placed[output], (unsigned char)prefill);
    else
        view_tile(stage->placed[output], stage->tiles[in_place ? probe->in_place : output],
                  !in_place);
}

/* Destroys the output. */
static void check_fence(const struct stage *stage, struct finding *finding) {
    int output = probe_output(&stage->probe), beside = (int)stage->probe.beside;
    if (beside != NO_INPUT && !view_matches(stage->placed[beside], stage->tiles[beside])) {
        *finding = (struct finding){FAULT_INPUT_WRITTEN, .operand = beside};
        return;
    }
    if (beside != NO_INPUT)
        fill_elements(stage->placed[beside], canary(stage));
    if (has_gaps(stage))
        fill_elements(stage->placed[output], canary(stage));
    struct span span = span_of(stage, output);
    const char *resume = (const char *)(has_gaps(stage) ? span.start : span.end);
    const char *stray = first_other_byte(stage->fence_start, (char *)span.start, canary(stage));
    if (!stray && (stray = first_other_byte(resume, stage->fence_end, canary(stage))) &&
        (uintptr_t)stray >= span.end)
        for (stray = stage->fence_end - 1; (unsigned char)*stray == canary(stage);)
            stray--; /* the farthest */
    if (!stray)
        return;
    int64_t distance = distance_from(span, (uintptr_t)stray);
    *finding = (struct finding){distance ? FAULT_STRAY_WRITE : FAULT_GAP_WRITTEN, .operand = output,
                                .distance = distance};
}

/* A step inside an expression may rightly overflow on the way to a finite result. */
static bool must_raise_no_flag(const struct stage *stage, const struct evidence *evidence) {
    bool finite = stage->probe.op->kind != KIND_EXPRESSION;
    for (int operand = 0; operand < stage->probe.op->inputs; operand++)
        finite = finite && view_is_finite(evidence->inputs[operand]);
    return finite && view_is_finite(evidence->expected) && view_is_finite(evidence->actual);
}

static bool call_and_judge(const struct stage *stage, struct kernel kernel, int64_t prefill,
                           struct finding *finding) {
    const struct probe *probe = &stage->probe;
    int output = probe_output(probe);
    prepare_output(stage, prefill);
    if (probe->streaming && kernel.data == strategy_default())
        kernel.data = (void *)strategy_at(0);
    unsigned flags =
        checked_call(kernel, stage->args, stage->shape.dims, stage->shape.steps, finding);
    if (finding->fault)
        return false;

    struct evidence evidence = {.op = probe->op,
                                .reference = stage->reference,
                                .inputs = probe->op->reduction ? stage->placed : stage->tiles,
                                .n = probe->n,
                                .expected = stage->tiles[output],
                                .actual = stage->placed[output],
                                .prefilled = probe->in_place == NO_INPUT && !prefill};
    judge_values(&evidence, kernel.contract, finding);
    if (!finding->fault && flags && !(kernel.contract.relaxations & RELAX_FLAGS) &&
        must_raise_no_flag(stage, &evidence))
        *finding =
            (struct finding){FAULT_FLAGS, .actual = flags, .excuse.relaxations = RELAX_FLAGS};
    if (stage->fence_start) /* the worse fault, if there are two */
        check_fence(stage, finding);
    return !finding->fault;
}

/* A wrong value may be the answer's complement by chance. If so, it is there again when the output
 * starts as something else. */
bool trial(const struct stage *stage, struct kernel kernel, struct finding *finding) {
    if (call_and_judge(stage, kernel, stage->probe.prefill, finding))
        return true;
    struct finding again = {0};
    if (finding->fault == FAULT_UNWRITTEN &&
        !call_and_judge(stage, kernel, 0x100 | (uint8_t)(finding->actual + 0x55), &again) &&
        again.index == finding->index && again.actual == finding->actual)
        finding->fault = FAULT_VALUE;
    return false;
}
