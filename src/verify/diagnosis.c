#include "verify/diagnosis.h"

#include <sys/param.h>

#include "call/admission.h"
#include "core/memory.h"
#include "core/progress.h"
#include "engine/library.h"
#include "trace/source.h"
#include "verify/advice.h"
#include "verify/checks.h"
#include "verify/own_code.h"

static bool returns_with_gap(struct shrinker *shrinker, int64_t gap) {
    struct call call = shrinker->best.call;
    struct finding finding;
    call.gaps[shrinker->best.finding.operand] = gap;
    return attempt(shrinker, &call, &finding) && finding.ending.kind == ENDED_WELL;
}

/* A guard page stops the first stray byte. Moving it away until the call returns finds the last. */
static int64_t find_reach(struct shrinker *shrinker) {
    const struct finding *finding = &shrinker->best.finding;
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

/* Where a result depends on all elements, the added ones could decide it. So they repeat a lone
 * value, and nothing is concluded from other values that matter. */
static bool body_passes(struct shrinker *shrinker) {
    struct call call = shrinker->best.call;
    int64_t block = op_block(call.op);
    int main = op_main_operand(call.op);
    if (call.n % block == 0 || call.n > LONG_CALL)
        return false;
    bool mixes = !call.op->elementwise && !op_has_counts(call.op);
    if (mixes && call.n == 1 && main < call.op->inputs)
        call_plant(&call, main, 0, INT32_MAX, input_value(shrinker, &call, main, 0));
    else if (mixes && shrinker->best.needs_values && is_about_values(&shrinker->best.finding))
        return false;
    struct call with_tail = call;
    call.n = roundup(call.n, block);
    with_tail.n += call.n;
    if (!order_needs_whole_numbers(&shrinker->best.kernel.contract, &call))
        return passes(shrinker, call);
    /* The bound grows with the length, and may be all that lets a longer call pass. */
    return passes(shrinker, call) && passes(shrinker, with_whole_numbers(call)) &&
           !(passes(shrinker, with_tail) && passes(shrinker, with_whole_numbers(with_tail)));
}

/* A longer call tells a kernel that adds to its output from one that leaves it alone. */
static bool reads_output(struct shrinker *shrinker) {
    struct call call = without_plants(shrinker->best.call);
    struct finding finding;
    call.n = contract_fit_size(&shrinker->best.kernel.contract, call.op, SIZE_LENGTH, call.n + 67);
    call.pattern = PATTERN_POSITIVE;
    if (!is_about_values(&shrinker->best.finding) || call.n > LONG_CALL || call.prefill ||
        !attempt(shrinker, &call, &finding) || !is_about_values(&finding))
        return false;
    call.prefill = 0x100;
    return passes(shrinker, call);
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
    struct diagnosis *best = &shrinker->best;
    const struct op *op = best->call.op;
    bool has_element = is_about_values(&best->finding) && call_is_elementwise(&best->call);
    struct layout layout;
    call_layout(&best->call, &layout);
    EACH_INPUT (operand, op) {
        const struct extent *extent = &layout.extents[operand];
        int64_t parts = MIN(extent->length * dtype_parts(extent->dtype), PATTERN_PERIOD);
        bool counts = op->operands[operand].meaning != MEANS_FILL;
        for (int64_t i = 0; i < parts; i++) {
            uint64_t bits = input_value(shrinker, &best->call, operand, i);
            if (i < SHOWN_VALUES)
                best->values[operand][i] = bits;
            if (counts)
                best->traits |= traits_of(extent->dtype->part,
                                          has_element ? best->finding.inputs[operand] : bits);
        }
    }
    for (const struct plant *p = best->call.plants; p->count && !has_element; p++)
        if (op->operands[p->operand].meaning != MEANS_FILL)
            best->traits |= traits_of(op->operands[p->operand].dtype->part, (uint64_t)p->bits);
    if (is_about_values(&best->finding) && !(best->traits & ~HAS_ZERO))
        best->traits |=
            traits_of(op->operands[best->finding.operand].dtype->part, best->finding.expected) &
            ~HAS_ZERO;
}

/* In a new process, so that all the text is this call's. */
static void hear_last_words(struct shrinker *shrinker) {
    struct finding finding;
    if (shrinker->next == shrinker->logged && !shrinker->wants_words) {
        shrinker->wants_words = true;
        worker_start_over();
    }
    bool is_live = shrinker->next == shrinker->logged;
    attempt(shrinker, &shrinker->best.call, &finding);
    shrinker->wants_words &= !is_live;
}

static void diagnose(struct shrinker *shrinker) {
    struct diagnosis *best = &shrinker->best;
    struct finding finding;
    double ulps = best->finding.ulps;
    best->reach = best->finding.distance;
    best->repeats = best->finding.fault != FAULT_GAVE_UP &&
                    attempt(shrinker, &best->call, &finding) && finding.fault;
    if (!best->repeats)
        return;
    best->finding = finding;
    shrink(shrinker);
    look_at_values(shrinker);
    best->body_passes = body_passes(shrinker);
    best->reads_output = reads_output(shrinker);
    if (best->finding.fault == FAULT_STRAY_READ || best->finding.fault == FAULT_STRAY_WRITE)
        best->reach = find_reach(shrinker);
    if (best->finding.ending.kind != ENDED_WELL)
        hear_last_words(shrinker);
    advise(shrinker, ulps);
    find_edge(shrinker);
}

struct diagnosing {
    struct diagnosis *diagnoses; /* in shared memory, as are the shrinkers */
    size_t count;
    struct shrinker *shrinkers; /* one for each worker */
    size_t *tasks;              /* that each shrinker's log is of, plus one */
};

static void work(void *context, size_t task, int worker) {
    struct diagnosing *all = context;
    struct shrinker *shrinker = &all->shrinkers[worker];
    if (all->tasks[worker] != task + 1) {
        shrinker->logged = 0;
        shrinker->wants_words = false;
    }
    all->tasks[worker] = task + 1;
    shrinker->next = shrinker->next_route = 0;
    shrinker->spent = 0;
    shrinker->best = all->diagnoses[task];
    memset(&shrinker->stage, 0, sizeof shrinker->stage);
    if (function_bind(&shrinker->best.kernel.function))
        diagnose(shrinker);
    if (shrinker->best.finding.fault == FAULT_INSTRUCTION) {
        AUTO_FREE char *place = code_place((uintptr_t)shrinker->best.kernel.function.address +
                                           (uintptr_t)shrinker->best.finding.distance);
        snprintf(shrinker->best.place, sizeof shrinker->best.place, "%s", place);
    }
    shrinker->best.kernel = all->diagnoses[task].kernel;
    all->diagnoses[task] = shrinker->best;
}

static bool log_death(void *context, const struct death *death) {
    struct diagnosing *all = context;
    struct shrinker *shrinker = &all->shrinkers[death->worker];
    if (shrinker->next != shrinker->logged || shrinker->logged == MOST_ATTEMPTS ||
        !shrinker->stage.call.op)
        return false;
    shrinker->log[shrinker->logged++] = explain_ending(&shrinker->stage, death->ending);
    if (shrinker->wants_words)
        memcpy(all->diagnoses[death->task].words, death->words, sizeof death->words);
    shrinker->wants_words = false;
    return true;
}

static const void *own_process(void *context, size_t task) {
    return &((struct diagnosing *)context)->diagnoses[task];
}

static void show_progress(void *context, size_t task) {
    progress_show((double)task / (double)((struct diagnosing *)context)->count,
                  "shrinking the failures");
}

void diagnose_all(struct diagnosis *diagnoses, size_t count, int jobs) {
    size_t workers = (size_t)pool_workers(jobs, count);
    if (count == 0)
        return;
    struct diagnosing all = {shared_allocate(count, sizeof *diagnoses), count,
                             shared_allocate(workers, sizeof *all.shrinkers),
                             shared_allocate(workers, sizeof *all.tasks)};
    memcpy(all.diagnoses, diagnoses, count * sizeof *diagnoses);
    pool_run(&(struct pool){count, (int)workers, &all, work, log_death, show_progress, own_process,
                            .silent = true});
    memcpy(diagnoses, all.diagnoses, count * sizeof *diagnoses);
    shared_free(all.diagnoses, count, sizeof *diagnoses);
    shared_free(all.shrinkers, workers, sizeof *all.shrinkers);
    shared_free(all.tasks, workers, sizeof *all.tasks);
}
