/* Checks a contiguous length above 2^32 in a few megabytes of memory.
 *
 * Real data lies only on islands: at the start, the end, and where a 32-bit index or byte offset
 * would wrap. Between them the inputs are the system's page of zeros, and the output is a few
 * windows of memory that are moved to wherever the kernel writes next. */
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "core/error.h"
#include "core/memory.h"
#include "harness/verify/call.h"
#include "harness/verify/checks.h"
#include "harness/verify/judge.h"
#include "harness/verify/specials.h"
#include "harness/view.h"

#define WRAP ((int64_t)1 << 32)
enum { WINDOW = 2 << 20, WINDOWS = 6, ISLAND = 8 * PATTERN_PERIOD, ISLANDS = 6, EXCESS = 3001 };

static struct {
    char *start, *end, *windows[WINDOWS];
    unsigned next;
    atomic_flag moving;
} sink;

static bool move_window(uintptr_t address) {
    if (address < (uintptr_t)sink.start || address >= (uintptr_t)sink.end)
        return false;
    if (atomic_flag_test_and_set(&sink.moving)) /* another of the kernel's threads is at it */
        return true;
    char **window = &sink.windows[sink.next++ % WINDOWS];
    *window = mremap(*window, WINDOW, WINDOW, MREMAP_MAYMOVE | MREMAP_FIXED,
                     (void *)(address & -(uintptr_t)WINDOW));
    atomic_flag_clear(&sink.moving);
    return *window != MAP_FAILED;
}

/* The staged probe, stretched. Each array ends on a window's edge with nothing mapped beyond. */
struct giant {
    const struct stage *stage;
    struct view views[MAX_OPERANDS];
    ptrdiff_t dims[4];
    int64_t
        islands[ISLANDS]; /* each one's first element of the output, or of a reduction's input */
    int64_t length;       /* likewise */
    int64_t shrink;       /* repeat's source is this many times shorter than its output */
};

static char *lowest_address(int operand) {
    return remote_address(operand) + ((int64_t)7 << 39);
}

static int64_t mapped_bytes(struct view view) {
    return roundup(view.length * view.step, WINDOW);
}

static struct view island_of(const struct giant *giant, int operand, int island) {
    int64_t shrink = operand == 0 ? giant->shrink : 1;
    return view_slice(giant->views[operand], giant->islands[island] / shrink, ISLAND / shrink);
}

static bool open_pages(struct view view) {
    char *start = (char *)((uintptr_t)view.at & -(uintptr_t)WINDOW);
    size_t bytes = (size_t)roundup(view.at + view.length * view.step - start, WINDOW);
    return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0 ||
           FAIL("there is too little memory");
}

static bool map_operand(struct giant *giant, int operand) {
    bool is_output = operand == probe_output(&giant->stage->probe);
    size_t bytes = (size_t)mapped_bytes(giant->views[operand]);
    if (!map_remote(lowest_address(operand), bytes, is_output ? PROT_NONE : PROT_READ))
        return false;
    madvise(lowest_address(operand), bytes, MADV_HUGEPAGE);
    for (int island = 0; island < ISLANDS; island++) {
        if (!open_pages(island_of(giant, operand, island)))
            return false;
        view_tile(island_of(giant, operand, island), giant->stage->tiles[operand], is_output);
    }
    if (!is_output)
        return true;
    sink.start = lowest_address(operand);
    sink.end = sink.start + bytes;
    for (int i = 0; i < WINDOWS; i++) {
        sink.windows[i] = sink.start + (ptrdiff_t)(i + 4) * WINDOW;
        if (!open_pages((struct view){sink.windows[i], 1, 1, DTYPE(u8)}))
            return false;
    }
    return true;
}

static struct giant stretch(const struct stage *stage, bool aligned) {
    bool repeat = stage->probe.op->kind == KIND_REPEAT;
    struct giant giant = {.stage = stage, .shrink = repeat ? stage->probe.counts[1] : 1};
    int64_t n = WRAP + (aligned ? roundup(EXCESS, BUFFER_ALIGNMENT) : EXCESS);
    int64_t size = stage->probe.dtype->size;
    giant.length = n * giant.shrink;
    memcpy(giant.dims, stage->shape.dims, sizeof giant.dims);
    giant.dims[repeat] = n;
    giant.dims[3] = giant.length;
    const int64_t marks[ISLANDS] = {0, WRAP / 2 / size, WRAP / size, WRAP / 2, WRAP, giant.length};
    int64_t period = PATTERN_PERIOD * giant.shrink;
    for (int i = 0; i < ISLANDS; i++)
        giant.islands[i] = MAX(marks[i] - ISLAND / 2, 0) / period * period;
    for (int operand = 0; operand <= probe_output(&stage->probe); operand++) {
        struct view *view = &giant.views[operand];
        *view = stage->placed[operand];
        if (view->step) {
            view->length = operand ? giant.length : n;
            view->at = lowest_address(operand) + mapped_bytes(*view) - view->length * view->step;
        }
    }
    return giant;
}

/* The zeros between the islands count as one, and the islands' sum is exact in any order. */
static void reduce_islands(const struct giant *giant, char *answer) {
    const struct dtype *dtype = giant->views[0].dtype;
    AUTO_FREE char *packed = allocate(ISLANDS * ISLAND + 1, (size_t)dtype->size);
    ptrdiff_t n = 1;
    for (int64_t done = 0, next; done < giant->length; done = next + 1, n++) {
        next = giant->length - 1;
        for (int i = 0; i < ISLANDS; i++)
            if (giant->islands[i] + ISLAND > done)
                next = MIN(next, MAX(giant->islands[i], done));
        copy_item(packed + n * dtype->size, view_part(giant->views[0], next), dtype->size);
    }
    giant->stage->reference.call((char *[]){packed, answer}, &n, (ptrdiff_t[]){dtype->size, 0},
                                 NULL);
}

static void judge_giant(const struct giant *giant, struct kernel kernel, struct finding *finding) {
    const struct stage *stage = giant->stage;
    int output = probe_output(&stage->probe);
    struct evidence evidence = {stage->probe.op,      stage->reference,     stage->tiles,     0,
                                stage->tiles[output], giant->views[output], .prefilled = true};
    if (stage->probe.op->reduction) {
        judge_values(&evidence, kernel.contract, finding);
        return;
    }
    for (int island = 0; island < ISLANDS && !finding->fault; island++) {
        evidence.actual = island_of(giant, output, island);
        evidence.first_index = giant->islands[island] * dtype_parts(stage->probe.dtype);
        judge_values(&evidence, kernel.contract, finding);
    }
}

static void call_giant(struct sweep *sweep, struct contender *contender, struct giant *giant) {
    const struct stage *stage = sweep->stage;
    int output = probe_output(&stage->probe);
    struct scene *scene = &sweep->post->scene;
    char *args[MAX_OPERANDS] = {0};
    scene_describe(scene, stage);
    scene->probe.n = giant->length / giant->shrink;
    for (int operand = 0; operand <= output; operand++) {
        struct view view = giant->views[operand];
        args[operand] = view.step ? view.at : stage->args[operand];
        if (view.step)
            scene->spans[operand] =
                (struct span){(uintptr_t)view.at, (uintptr_t)(view.at + view.length * view.step)};
    }
    if (stage->probe.op->reduction) {
        store_bits(view_part(giant->views[0], giant->length - 1), stage->probe.dtype->size,
                   sweep_decider(sweep) & ~fraction_mask(stage->probe.dtype));
        reduce_islands(giant, stage->tiles[output].at);
        view_tile(giant->views[output], stage->tiles[output], true);
    }
    struct finding finding = {0};
    isolate_mend_faults(move_window);
    sweep_announce(sweep, contender, call_limit((double)giant->length / 8));
    checked_call(contender->kernel, args, giant->dims, stage->shape.steps, &finding);
    isolate_allow(0);
    isolate_mend_faults(NULL);
    if (!finding.fault)
        judge_giant(giant, contender->kernel, &finding);
    if (finding.fault)
        sweep_fail(contender, &scene->probe, finding);
}

static struct probe one_period(const struct sweep *sweep) {
    struct probe probe = probe_plain(sweep->plain.op, sweep->plain.dtype, NULL);
    probe.n = PATTERN_PERIOD;
    probe.seed = sweep->plain.seed;
    probe.pattern = probe.op->reduction == FORMULA(sum) ? PATTERN_SIMPLE : sweep->plain.pattern;
    return probe;
}

int long_slices(const struct sweep *sweep) {
    const struct formula *op = sweep->plain.op;
    return merits_large_sizes(sweep) && !(op->kind == KIND_EXPRESSION && op->reduction);
}

void check_long(struct sweep *sweep) {
    struct probe probe = one_period(sweep);
    for (size_t i = 0; i < sweep->count && sweep_stage(sweep, sweep->stage, &probe); i++) {
        struct contender *contender = &sweep->contenders[i];
        if (!sweep_admits(contender, &probe, &sweep->stage->shape))
            continue;
        struct giant giant = stretch(sweep->stage, contender->kernel.contract.alignment);
        int mapped = 0, output = probe_output(&probe);
        while (mapped <= output && (!giant.views[mapped].step || map_operand(&giant, mapped)))
            mapped++;
        if (mapped > output)
            call_giant(sweep, contender, &giant);
        else
            sweep_refused(sweep);
        for (int operand = 0; operand <= output; operand++)
            if (giant.views[operand].step)
                munmap(lowest_address(operand), (size_t)mapped_bytes(giant.views[operand]));
        sink.start = sink.end = NULL;
    }
}

struct bluff {
    const struct stage *stage;
    struct kernel kernel;
    struct giant giant;
};

static void call_with_bluff(void *context) {
    const struct bluff *bluff = context;
    checked_call(bluff->kernel, bluff->stage->args, bluff->giant.dims, bluff->stage->shape.steps,
                 &(struct finding){0});
}

/* Claims a length above 2^32 for short arrays. A right kernel runs into a guard page at once; one
 * that keeps 32 bits of the length returns. */
void check_long_start(struct sweep *sweep) {
    struct probe probe = one_period(sweep);
    probe.n = roundup(2 * EXCESS, BUFFER_ALIGNMENT);
    probe.at_end = 1;
    bool cheap = probe.op->kind == KIND_REPEAT; /* as there is only one */
    if (!(cheap || long_slices(sweep)) || !sweep_stage(sweep, sweep->stage, &probe))
        return;
    for (size_t i = 0; i < sweep->count; i++) {
        struct contender *contender = &sweep->contenders[i];
        if (!sweep_admits(contender, &probe, &sweep->stage->shape))
            continue;
        struct bluff bluff = {sweep->stage, contender->kernel, stretch(sweep->stage, false)};
        struct probe claimed = probe;
        claimed.n = bluff.giant.length / bluff.giant.shrink;
        sweep_announce(sweep, contender, 0);
        if (isolate(call_with_bluff, &bluff, call_limit(0)).kind == ENDED_WELL)
            sweep_fail(contender, &claimed, (struct finding){.fault = FAULT_GAVE_UP});
    }
}
