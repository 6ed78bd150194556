/* Checks that a kernel does not load the bytes around its output and store them back.
 *
 * The page with the last element is read-only. When the kernel first stores to it, it has done its
 * load, and the bytes around the elements are changed, as another thread might change them. */
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "engine/workers.h"
#include "trace/tracer.h"
#include "verify/checks.h"

static struct {
    struct address_range page, bytes; /* the latter within the output's fence */
    struct view output;
    unsigned char canary;
    volatile bool changed;
} watch;

static bool is_neighbour(uintptr_t address) {
    ptrdiff_t offset = (ptrdiff_t)(address - (uintptr_t)watch.output.at);
    ptrdiff_t step = watch.output.step ?: watch.output.dtype->size;
    return offset < 0 || offset / step >= watch.output.length ||
           offset % step >= watch.output.dtype->size;
}

static bool protect(int protection) {
    return mprotect((void *)watch.page.start, watch.page.end - watch.page.start, protection) == 0;
}

/* Gives whether one of them had the canary. */
static bool set_neighbours(unsigned char value) {
    bool had_canary = false;
    for (uintptr_t at = watch.bytes.start; at < watch.bytes.end; at++)
        if (is_neighbour(at)) {
            had_canary |= *(unsigned char *)at == watch.canary;
            *(unsigned char *)at = value;
        }
    return had_canary;
}

static bool on_signal(int number, const siginfo_t *info, ucontext_t *context) {
    uintptr_t address = (uintptr_t)info->si_addr;
    if (number != SIGSEGV || address < watch.page.start || address >= watch.page.end)
        return trace_signal(number, info, context);
    bool writable = protect(PROT_READ | PROT_WRITE);
    if (writable && !watch.changed)
        set_neighbours((unsigned char)~watch.canary);
    watch.changed = true;
    return writable;
}

static bool rewrites_neighbours(struct stage *stage, const struct kernel *kernel, int operand) {
    enum { REACH = 2 * BUFFER_ALIGNMENT };
    struct invocation invocation;
    struct address_range span = stage_span(stage, operand), fence = stage->fences[operand];
    uintptr_t page = (span.end - 1) & -(uintptr_t)getpagesize();
    trial_prepare_outputs(stage);
    stage_prepare_call(stage, kernel, &invocation);
    watch.page = (struct address_range){page, page + (uintptr_t)getpagesize()};
    watch.bytes = (struct address_range){MAX(MAX(page, fence.start), span.start - REACH),
                                         MIN(MIN(watch.page.end, fence.end), span.end + REACH)};
    watch.output = stage->placed[operand];
    watch.canary = stage_canary(stage);
    watch.changed = false;
    worker_hook_signals(on_signal);
    protect(PROT_READ);
    stage->running = RUNNING_KERNEL;
    worker_allow(call_limit(0));
    invoke(&invocation, 1);
    worker_allow(0);
    stage->running = RUNNING_KBENCH;
    protect(PROT_READ | PROT_WRITE);
    worker_hook_signals(trace_signal);
    return set_neighbours(watch.canary) && watch.changed;
}

/* A kernel that gets the call wrong anyway has that for its failure. */
static void try_watched(struct sweep *sweep, struct call call, int operand) {
    sweep_try_exactly(sweep, &call);
    if (!sweep_stage(sweep, sweep->stage, call) || !sweep->stage->fences[operand].start ||
        !sweep->stage->placed[operand].length)
        return;
    EACH_OPEN_KERNEL (k, sweep)
        if (!has_failure(&sweep->scores[k]) && sweep_announce(sweep, k) &&
            rewrites_neighbours(sweep->stage, &sweep->kernels[k], operand))
            sweep_fail(sweep, k, &sweep->stage->call,
                       &(struct finding){FAULT_NEIGHBOUR_REWRITTEN, .operand = operand});
}

/* So that `body` elements end a page, and any more lie in the next. */
static struct call with_body(struct call call, int operand, int64_t body) {
    struct layout layout;
    call.n = body;
    call_layout(&call, &layout);
    int64_t bytes = layout.extents[operand].length * layout.extents[operand].step;
    call.gaps[operand] = body ? -bytes & (4096 - 1) : BUFFER_ALIGNMENT;
    call.at_end = 0;
    return call;
}

void look_at_neighbours(struct sweep *sweep, struct call call) {
    enum { LONGEST_WATCHED = 4 * MIB }; /* bytes, since a paged output has faults of its own */
    int64_t vector = op_block(call.op) * BUFFER_ALIGNMENT / BLOCK_BYTES;
    EACH_OUTPUT (i, call.op) {
        struct layout layout;
        struct call watched = with_body(call, i, call.n / vector * vector);
        watched.n = call.n | 1;
        call_layout(&watched, &layout);
        if (call.steps[i] > 0 && call.beside == NONE && !call_folds(&call) &&
            !sweep->stage->unpaged && layout.extents[i].bytes < LONGEST_WATCHED)
            try_watched(sweep, watched, i);
    }
}

static void try_tails(struct sweep *sweep, struct call call, int operand, int64_t body) {
    call = with_body(call, operand, body);
    for (int64_t tail = 1; tail <= op_block(call.op); tail += tail + 1) {
        call.n = body + tail;
        if (sweep_affords(sweep, 0, 0.125))
            try_watched(sweep, call, operand);
    }
    call.gaps[operand] += item_size(call.op, operand); /* for a head that is stored aligned */
    try_watched(sweep, call, operand);
}

void check_neighbours(struct sweep *sweep) {
    if (sweep->stage && sweep->stage->unpaged) {
        sweep_note(sweep, 0, "It blocks signals, so stores beside its output were not looked for.");
        return;
    }
    EACH_OUTPUT (i, sweep->op)
        for (int64_t stride = 1; stride <= (can_stride(&sweep->plain, i) ? 4 : 1); stride++) {
            struct call call = sweep->plain;
            if (stride > 1)
                set_stride(&call, i, (struct stride){stride, 0});
            try_tails(sweep, call, i, 0);
            if (stride <= 2)
                try_tails(sweep, call, i, op_block(sweep->op));
            set_input_strides(&call, (struct stride){stride, 0});
            if (stride > 1)
                try_tails(sweep, call, i, 0);
        }
}
