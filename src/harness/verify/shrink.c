#include "harness/verify/shrink.h"

#include <sys/param.h>

#include "core/memory.h"
#include "harness/verify/call.h"
#include "harness/verify/checks.h"
#include "harness/view.h"

enum { SCANNED_LENGTHS = 260, SCANNED_IN_ISOLATION = 34 };

static void try_in_child(void *context) {
    struct shrinker *shrinker = context;
    trial(&shrinker->stage, shrinker->kernel, shrinker->shared);
}

bool shrinker_stage(struct shrinker *shrinker, const struct probe *probe) {
    struct shape shape;
    if (!probe_is_valid(probe))
        return false;
    probe_shape(probe, &shape);
    return !probe_against(probe, &shape, shrinker->kernel.contract).relaxations &&
           stage_set(&shrinker->stage, probe, &shape);
}

bool attempt(struct shrinker *shrinker, const struct probe *probe, struct finding *finding) {
    if (!shrinker_stage(shrinker, probe))
        return false;
    double seconds = call_limit(trial_size(&shrinker->stage));
    *finding = *shrinker->shared = (struct finding){0};
    if (!shrinker->isolated) {
        isolate_allow(seconds);
        trial(&shrinker->stage, shrinker->kernel, finding);
        isolate_allow(0);
        return true;
    }
    if (shrinker->best->finding.ending.kind == ENDED_BY_TIME) /* each success costs this long */
        seconds /= 16;
    struct ending ending = isolate(try_in_child, shrinker, seconds);
    struct scene scene;
    scene_describe(&scene, &shrinker->stage);
    *finding = ending.kind == ENDED_WELL ? *shrinker->shared : scene_finding(&scene, ending);
    return true;
}

/* A wrong value may turn into a worse one, but not into one that a relaxation would excuse. */
static bool is_same_fault(const struct finding *known, const struct finding *found) {
    if (is_about_values(known))
        return is_about_values(found) &&
               (!found->first_excuse || found->first_excuse == known->first_excuse);
    return found->fault == known->fault &&
           (known->fault != FAULT_ENDED ||
            (found->ending.kind == known->ending.kind && found->ending.code == known->ending.code));
}

static bool adopt(struct shrinker *shrinker, struct probe probe) {
    struct finding finding;
    if (memcmp(&probe, &shrinker->best->probe, sizeof probe) == 0)
        return true;
    if (!attempt(shrinker, &probe, &finding) || !is_same_fault(&shrinker->best->finding, &finding))
        return false;
    shrinker->best->probe = probe;
    shrinker->best->finding = finding;
    return true;
}

static bool is_array(const struct probe *probe, int64_t operand) {
    return probe->steps[operand] || probe->op->kind == KIND_REPEAT;
}

static struct probe without_plants(struct probe probe) {
    memset(probe.plants, 0, sizeof probe.plants);
    return probe;
}

/* `n` elements, from number `from` on. */
static struct probe window(const struct probe *whole, int64_t from, int64_t n) {
    struct probe probe = without_plants(*whole);
    int64_t parts = dtype_parts(probe.dtype);
    probe.n = n;
    probe.first += from;
    for (const struct plant *p = whole->plants; p->count; p++) {
        int64_t at = p->at - (is_array(whole, p->operand) ? from * parts : 0);
        int64_t end = MIN(at + MIN(p->count, INT32_MAX), MAX(n, 1) * parts);
        probe_plant(&probe, (int)p->operand, MAX(at, 0), end - MAX(at, 0), (uint64_t)p->bits);
    }
    return probe;
}

/* The element most likely to matter. */
static int64_t focus(const struct diagnosis *best) {
    const struct probe *probe = &best->probe;
    int64_t at = 0;
    for (const struct plant *p = probe->plants; p->count; p++)
        at = is_array(probe, p->operand) ? p->at : at;
    if (is_about_values(&best->finding) && formula_is_elementwise(probe->op))
        at = best->finding.index;
    return at / dtype_parts(probe->dtype);
}

/* Keeps the start, the end, or the focus: in its lane, last or first. */
static bool adopt_length(struct shrinker *shrinker, int64_t n) {
    struct probe whole = shrinker->best->probe;
    int64_t at = focus(shrinker->best);
    const int64_t starts[] = {0, whole.n - n, at - at % MAX(n, 1), MAX(at + 1 - n, 0), at};
    for (size_t i = 0; i < (n > 1 << 16 ? 1 : COUNT_OF(starts)) && n < whole.n; i++) {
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
    const int64_t *n = &shrinker->best->probe.n;
    int64_t block = 1;
    while (block < *n && !(*n & block && adopt_length(shrinker, *n % block)) &&
           !adopt_length(shrinker, *n % block + block))
        block *= 2;
    for (block *= 2; block; block /= 2)
        while (block <= *n && adopt_length(shrinker, *n - block))
            continue;
}

static void scan_lengths(struct shrinker *shrinker) {
    int64_t limit = shrinker->isolated ? SCANNED_IN_ISOLATION : SCANNED_LENGTHS;
    for (int64_t n = 0; n < MIN(limit, shrinker->best->probe.n); n++)
        adopt_length(shrinker, n);
}

/* Writes the scalars, and if `element` the failing element too, into the probe as plants, so that
 * they stay whatever else changes. */
static struct probe pinned(struct shrinker *shrinker, bool element) {
    const struct diagnosis *best = shrinker->best;
    struct probe probe = element ? without_plants(best->probe) : best->probe;
    if (probe.op->kind == KIND_REPEAT || !shrinker_stage(shrinker, &best->probe))
        return best->probe;
    for (int operand = 0; operand < probe_output(&probe); operand++) {
        bool planted = false;
        for (const struct plant *p = probe.plants; p->count; p++)
            planted |= p->operand == operand;
        int64_t at = element && probe.steps[operand] ? best->finding.index : 0;
        if (!planted && (element || !probe.steps[operand]))
            probe_plant(&probe, operand, at, 1, view_bits(shrinker->stage.tiles[operand], at));
    }
    return probe;
}

static void simplify_values(struct shrinker *shrinker) {
    struct diagnosis *best = shrinker->best;
    struct probe plain = without_plants(best->probe);
    plain.first = plain.seed = 0;
    plain.pattern = plain_pattern(&shrinker->stage, &plain);
    best->needs_values = true;
    for (int64_t first = 0; first < 4 && best->needs_values; first++) {
        struct probe candidate = plain;
        candidate.first = first * 101;
        best->needs_values = !adopt(shrinker, candidate);
    }
    if (!best->needs_values)
        return;
    bool element = is_about_values(&best->finding) && formula_is_elementwise(plain.op);
    struct probe candidate = pinned(shrinker, element);
    memcpy(plain.plants, candidate.plants, sizeof plain.plants);
    if (!adopt(shrinker, plain))
        adopt(shrinker, pinned(shrinker, false));
}

static void simplify_step(struct shrinker *shrinker, const struct probe *plain, int64_t operands) {
    int64_t size = plain->dtype->size;
    const int64_t steps[] = {0, size, 2 * size, -size, 3 * size};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        struct probe probe = shrinker->best->probe;
        for (int operand = 0; operand <= probe_output(plain); operand++)
            if (operands >> operand & 1 && probe.steps[operand] != plain->steps[operand])
                probe.steps[operand] = i ? steps[i] : plain->steps[operand];
        if (adopt(shrinker, probe))
            return;
    }
}

/* To the start of its memory: aligned, or else as nearly so as still fails. */
static void simplify_place(struct shrinker *shrinker, int operand) {
    struct probe probe = shrinker->best->probe, moved = probe;
    struct shape shape;
    probe_shape(&probe, &shape);
    int64_t low = shape.extents[operand].low;
    const int64_t gaps[] = {0, probe_item_size(&probe, operand), 1, low & 63, low & 4095};
    moved.at_end &= ~(1 << operand);
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        moved.gaps[operand] = gaps[i];
        if (adopt(shrinker, moved))
            return;
    }
    probe.gaps[operand] = 0;
    adopt(shrinker, probe);
}

#define SIMPLIFY(member, value)                                                                    \
    do {                                                                                           \
        struct probe candidate = shrinker->best->probe;                                            \
        candidate.member = (value);                                                                \
        adopt(shrinker, candidate);                                                                \
    } while (0)

static void simplify_repeat(struct shrinker *shrinker, const struct probe *plain) {
    const struct probe *best = &shrinker->best->probe;
    struct probe probe = without_plants(*best);
    const int64_t counts[] = {plain->counts[1], best->counts[2]};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        memcpy(probe.counts, (int64_t[]){COUNTS_SHARED, counts[i], counts[i]}, sizeof probe.counts);
        if (adopt(shrinker, probe))
            break;
    }
    for (int64_t outer = 1; outer < MIN(best->outer, 4); outer++)
        SIMPLIFY(outer, outer);
    for (int64_t chunk = 1; chunk < MIN(best->chunk, 18); chunk++)
        SIMPLIFY(chunk, chunk);
}

static void simplify_layout(struct shrinker *shrinker) {
    struct probe plain = probe_plain(shrinker->best->probe.op, shrinker->best->probe.dtype, NULL);
    SIMPLIFY(prefill, 0);
    if (plain.op->kind != KIND_EXPRESSION) /* where the flag also chooses the kernel */
        SIMPLIFY(streaming, false);
    SIMPLIFY(beside, NO_INPUT);
    SIMPLIFY(twins, 0);
    SIMPLIFY(in_place, NO_INPUT);
    SIMPLIFY(at_end, 0);
    simplify_step(shrinker, &plain, all_operands(&plain));
    for (int operand = 0; operand <= probe_output(&plain); operand++) {
        simplify_step(shrinker, &plain, 1 << operand);
        simplify_place(shrinker, operand);
    }
    if (plain.op->kind == KIND_REPEAT)
        simplify_repeat(shrinker, &plain);
}

void shrink(struct shrinker *shrinker) {
    adopt(shrinker, pinned(shrinker, false));
    shorten(shrinker);
    simplify_layout(shrinker);
    simplify_values(shrinker);
    int64_t n = shrinker->best->probe.n;
    if (n <= 1 << 16)
        shorten(shrinker);
    scan_lengths(shrinker);
    if (shrinker->best->probe.n < n) {
        simplify_layout(shrinker);
        simplify_values(shrinker);
    }
}
