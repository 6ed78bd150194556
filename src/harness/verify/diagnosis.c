#include <sys/param.h>

#include "core/memory.h"
#include "harness/verify/shrink.h"
#include "harness/view.h"

static bool passes(struct shrinker *shrinker, struct probe probe) {
    struct finding finding;
    return attempt(shrinker, &probe, &finding) && !finding.fault;
}

static bool returns_with_gap(struct shrinker *shrinker, int64_t gap) {
    struct probe probe = shrinker->best->probe;
    struct finding finding;
    probe.gaps[shrinker->best->finding.operand] = gap;
    return attempt(shrinker, &probe, &finding) && finding.ending.kind == ENDED_WELL;
}

/* A guard page stops the first stray byte. Moving it away until the call returns finds the last. */
static int64_t find_reach(struct shrinker *shrinker) {
    const struct finding *finding = &shrinker->best->finding;
    int64_t fails = labs(finding->distance) - 1, returns = 4096;
    if (finding->ending.kind == ENDED_WELL || fails >= returns || fails < 0 ||
        !returns_with_gap(shrinker, returns))
        return finding->distance;
    while (returns - fails > 1) {
        int64_t middle = (fails + returns) / 2;
        *(returns_with_gap(shrinker, middle) ? &returns : &fails) = middle;
    }
    return finding->distance < 0 ? -returns : returns;
}

static bool body_passes(struct shrinker *shrinker) {
    struct probe probe = shrinker->best->probe;
    int64_t block = BLOCK_BYTES / probe.dtype->size;
    if (probe.n % block == 0 || probe.n > 1 << 16)
        return false;
    probe.n = roundup(probe.n, block);
    return passes(shrinker, probe);
}

static unsigned traits_of(const struct dtype *part, uint64_t bits) {
    uint64_t size = bits & ~sign_bit(part);
    if (!is_float(part))
        return 0;
    if (size >= infinity_bits(part))
        return size == infinity_bits(part) ? HAS_INFINITY : HAS_NAN;
    return size == 0 ? HAS_ZERO : size >> part->fraction_bits ? 0 : HAS_SUBNORMAL;
}

static void look_at_values(struct shrinker *shrinker) {
    struct diagnosis *best = shrinker->best;
    const struct formula *op = best->probe.op;
    const struct dtype *part = best->probe.dtype->part;
    bool has_element = is_about_values(&best->finding) && formula_is_elementwise(op);
    if (!shrinker_stage(shrinker, &best->probe))
        return;
    for (int operand = 0; operand < op->inputs; operand++) {
        struct view view =
            (op->reduction ? shrinker->stage.placed : shrinker->stage.tiles)[operand];
        bool is_fill = op->kind == KIND_NAN_TO_NUM && operand > 0;
        for (int64_t i = 0; i < view.length * dtype_parts(view.dtype); i++) {
            if (i < SHOWN_VALUES)
                best->values[operand][i] = view_bits(view, i);
            if (!is_fill)
                best->traits |= traits_of(part, has_element ? best->finding.inputs[operand]
                                                            : view_bits(view, i));
        }
    }
    if (is_about_values(&best->finding) && !(best->traits & ~HAS_ZERO))
        best->traits |= traits_of(part, best->finding.expected) & ~HAS_ZERO;
}

/* The least alignment with which the call passes, on a length that reaches any vector loop. */
static unsigned alignment_needed(struct shrinker *shrinker) {
    struct probe probe = shrinker->best->probe;
    probe.n += 2 * BLOCK_BYTES;
    unsigned alignment = 16;
    for (; alignment < BUFFER_ALIGNMENT; alignment *= 2) {
        for (int operand = 0; operand <= probe_output(&probe); operand++)
            probe.gaps[operand] = alignment;
        if (passes(shrinker, probe))
            break;
    }
    return alignment;
}

/* Shrinking has left only what the failure needs, so a relaxation that rules the probe out is one
 * that the kernel needs. An operand at the end of its memory is misaligned only by the way. */
static struct contract layout_advice(struct shrinker *shrinker) {
    struct probe probe = shrinker->best->probe;
    struct shape shape;
    probe_shape(&probe, &shape);
    unsigned words = RELAX_NOT_IN_PLACE | RELAX_SCALAR_BOUNDS | RELAX_CONTIGUOUS |
                     (probe.at_end ? 0 : RELAX_ITEM_ALIGNED | RELAX_ALIGNED);
    struct contract all = {words, .alignment = BUFFER_ALIGNMENT};
    words = probe_against(&probe, &shape, all).relaxations;
    struct contract advice = {.relaxations = words & -words};
    if (advice.relaxations == RELAX_ALIGNED)
        advice.alignment = alignment_needed(shrinker);
    if (!words && probe.op->kind == KIND_CLIP && !shrinker->best->needs_values) {
        probe.steps[1] = probe.steps[2] = probe.dtype->size;
        advice.relaxations = passes(shrinker, probe) ? RELAX_ARRAY_BOUNDS : 0;
    }
    return advice;
}

/* The shrunk call is off by the fewest ulps that fail, so a wide sample finds the most. */
static struct contract value_advice(struct shrinker *shrinker, const struct finding *original) {
    const struct finding *finding = &shrinker->best->finding;
    struct contract advice = contract_join(finding->excuse, original->excuse);
    if (finding->inexcusable || !finding->excuse.relaxations)
        return (struct contract){0};
    if (!powerof2(advice.relaxations))
        advice = finding->excuse;
    const enum pattern patterns[] = {PATTERN_POSITIVE, PATTERN_BITS, PATTERN_HARD};
    for (size_t i = 0; i < COUNT_OF(patterns) && advice.relaxations == RELAX_ULP; i++) {
        struct probe probe = shrinker->best->probe;
        struct finding found;
        probe.n = 1 << 16;
        probe.pattern = patterns[i];
        if (attempt(shrinker, &probe, &found))
            advice.ulps = MAX(advice.ulps, found.excuse.ulps);
    }
    return advice;
}

void diagnose(struct diagnosis *diagnosis, struct kernel kernel, bool isolated) {
    AUTO_FREE struct shrinker *shrinker = allocate(1, sizeof *shrinker);
    shrinker->best = diagnosis;
    shrinker->kernel = kernel;
    shrinker->isolated = isolated;
    shrinker->shared = shared_allocate(1, sizeof *shrinker->shared);
    struct finding original;
    diagnosis->reach = diagnosis->finding.distance;
    diagnosis->repeats = attempt(shrinker, &diagnosis->probe, &original) && original.fault;
    if (diagnosis->repeats) {
        diagnosis->finding = original;
        shrink(shrinker);
        look_at_values(shrinker);
        diagnosis->body_passes = body_passes(shrinker);
        enum fault fault = diagnosis->finding.fault;
        if (fault == FAULT_STRAY_READ || fault == FAULT_STRAY_WRITE)
            diagnosis->reach = find_reach(shrinker);
        diagnosis->advice = value_advice(shrinker, &original);
        if (!diagnosis->advice.relaxations)
            diagnosis->advice = layout_advice(shrinker);
    }
    stage_release(&shrinker->stage);
    shared_free(shrinker->shared, 1, sizeof *shrinker->shared);
}
