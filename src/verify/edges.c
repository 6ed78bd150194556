/* Two ways to an edge. Short calls show what the kernel compares its length with, even where no
 * branch follows. Long calls that are only claimed show where new code starts to run, however the
 * kernel decides that. */
#include "verify/edges.h"

#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/error.h"
#include "core/memory.h"
#include "engine/footprint.h"
#include "engine/library.h"
#include "engine/workers.h"
#include "trace/tracer.h"
#include "verify/explore.h"

#define LONGEST_EDGE ((int64_t)1 << 33)

/* Below SHORTEST_EDGE, other checks try every length. */
enum { SAMPLES = 3, FIRST_SAMPLE = 256, SAMPLE_GAP = 192, SHORTEST_EDGE = 128 };

/* Where no operand grows with the length, or nothing is written, nothing stops a claim. */
enum { LONGEST_UNSTOPPED = 1 << 20 };

/* A claim must state the total of its counts, which takes time to work out where they vary. */
enum { LONGEST_TOTALLED = 1 << 20 };

/* Of the layouts that are drawn at random, those that run new code are kept. */
enum { DRAWN_LAYOUTS = 1000, MOST_KEPT = 24 };

/* In shared memory, since a claim may well end the worker. */
struct search {
    struct sweep sweep;
    struct layout_edges *layouts;
    size_t count, next, room;
    struct constants constants;
    bool may_claim, drawing; /* the latter if the layout in hand is the one after the last */
    int64_t claimed;         /* the length of the call in progress, if it is a claim */
    struct stage stage;
};

static _Thread_local sigjmp_buf *escape;

static void add_edge(struct layout_edges *edges, int64_t n, bool exact) {
    for (struct edge *it = edges->items; it < edges->items + edges->count; it++)
        if (labs(it->n - n) <= GRAIN) {
            *it = exact && !it->exact ? (struct edge){n, true} : *it;
            return;
        }
    if (edges->count < MOST_EDGES && n >= SHORTEST_EDGE && n <= LONGEST_EDGE)
        edges->items[edges->count++] = (struct edge){n, exact};
}

static bool on_signal(int number, const siginfo_t *info, ucontext_t *context) {
    if (number != SIGTRAP && escape)
        siglongjmp(*escape, 1);
    return trace_signal(number, info, context);
}

/* A crash ends only the call. It is for the real calls to judge. */
static void invoke_until_fault(const struct invocation *invocation) {
    sigjmp_buf here;
    worker_allow(call_limit(0) / 8);
    if (!sigsetjmp(here, 1)) {
        escape = &here;
        invoke(invocation, 1);
    }
    escape = NULL;
    worker_allow(0);
}

static void call_kernels(const struct search *search, const struct layout *layout,
                         char *const *args) {
    const struct sweep *sweep = &search->sweep;
    for (size_t k = 0; k < sweep->count; k++) {
        struct invocation invocation;
        invocation_prepare(&invocation, &sweep->kernels[k].function, sweep->op, layout->sizes, args,
                           layout->steps);
        invoke_until_fault(&invocation);
    }
}

/* Where a value that was sampled at evenly spaced lengths would be 0, if it is linear in them. */
static void add_root(struct layout_edges *edges, const int64_t *lengths, const double *values) {
    double rise = values[1] - values[0];
    double root = (double)lengths[0] - values[0] * (double)(lengths[1] - lengths[0]) / rise;
    if (rise != 0 && values[2] - values[1] == rise && root > 0 && root <= (double)LONGEST_EDGE)
        add_edge(edges, (int64_t)ceil(root), false);
}

struct sampled_compare {
    const struct site *site;
    double first[SAMPLES], difference[SAMPLES];
    int samples;
};

static void note_comparisons(struct sampled_compare **all, size_t *count, int sample) {
    for (size_t hit = 0; hit < trace_length(); hit++) {
        const struct site *site = trace_hit(hit);
        if (site->flow == FLOW_COMPARE && sample == 0)
            APPEND(*all, *count, (struct sampled_compare){.site = site});
        for (struct sampled_compare *it = *all; it && it < *all + *count; it++)
            if (it->site == site) {
                it->first[sample] = (double)site->compared[0];
                it->difference[sample] =
                    (double)(int64_t)((uint64_t)site->compared[0] - (uint64_t)site->compared[1]);
                it->samples++;
            }
    }
}

/* Makes a short call, on whose operands claims can then be made. */
static bool call_short(struct search *search, struct call *call) {
    struct sweep *sweep = &search->sweep;
    struct layout layout;
    if (!sweep_admits(sweep, call, &layout) ||
        stage_memory(&search->stage, call, &layout) > MOST_MEMORY ||
        !stage_set(&search->stage, call, &layout, &sweep->contract))
        return false;
    trial_prepare_outputs(&search->stage);
    call_kernels(search, &layout, search->stage.args);
    return true;
}

/* The operands move unevenly from one sample to the next, so that a test for overlap, whose edge
 * depends on their addresses, does not look linear. */
static bool sample_comparisons(struct search *search, struct layout_edges *edges) {
    AUTO_FREE struct sampled_compare *all = NULL;
    struct call call = edges->call;
    size_t count = 0;
    int64_t lengths[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        call.n = FIRST_SAMPLE + sample * SAMPLE_GAP;
        EACH_OPERAND (i, call.op)
            call.gaps[i] += sample == 1 ? 4 * BUFFER_ALIGNMENT * (i + 1) : 0;
        trace_rewind(0);
        if (!call_short(search, &call))
            return false;
        lengths[sample] = call.n;
        note_comparisons(&all, &count, sample);
    }
    note_constants(&search->constants, 0);
    edges->route = 0;
    for (size_t hit = 0; hit < trace_length(); hit++)
        edges->route = edges->route * 1000003 + code_key(trace_hit(hit)->address);
    for (size_t i = 0; i < count; i++) {
        if (all[i].samples < SAMPLES)
            continue;
        add_root(edges, lengths, all[i].difference);
        add_root(edges, lengths, all[i].first); /* compilers test a band as n - low <= width */
    }
    return true;
}

/* Calls the kernel on arrays that are far apart and not mapped, so that it stops at the first
 * element. Gives whether code ran that had not before. */
static bool claim(struct search *search, int64_t n) {
    const struct stage *stage = &search->stage;
    struct call call = stage->call;
    struct layout layout;
    char *args[MAX_OPERANDS] = {0};
    size_t before = trace_length();
    call.n = n;
    if (call.counts.kind != COUNTS_SHARED && n > LONGEST_TOTALLED)
        return false;
    if (!sweep_admits(&search->sweep, &call, &layout))
        return false;
    EACH_OPERAND (i, call.op) {
        uintptr_t remote = ((uintptr_t)32 + 2 * (uintptr_t)layout.extents[i].home) << 40;
        bool grows = layout.extents[i].bytes > stage->layout.extents[i].bytes;
        args[i] = grows ? (char *)(remote + (uintptr_t)stage->args[i] % 4096) : stage->args[i];
    }
    bool is_stopped = layout.extents[call.op->output].bytes > 0 &&
                      memcmp(args, stage->args, (size_t)call.op->count * sizeof *args) != 0;
    if (!is_stopped && call_cost(&call) > LONGEST_UNSTOPPED + BLOCK_BYTES)
        return false;
    search->claimed = n;
    call_kernels(search, &layout, args);
    search->claimed = 0;
    return trace_length() > before;
}

/* The least multiple of `grain` above `low` at which new code runs, as it does at `high`. */
static int64_t bisect(struct search *search, int64_t low, int64_t high, int64_t grain) {
    size_t before = trace_length();
    for (low /= grain, high /= grain; high - low > 1; trace_rewind(before)) {
        int64_t middle = (low + high) / 2;
        *(claim(search, middle * grain) ? &high : &low) = middle;
    }
    return high * grain;
}

/* Claims stop at a kernel that allocates by the length, since a call cut short never frees. */
static int64_t memory_for_claims(void) {
    return process_footprint() + (int64_t)8 * MIB;
}

static void climb(struct search *search, struct layout_edges *edges) {
    int64_t low = 1024, most_memory = memory_for_claims();
    trace_rewind(0);
    for (int64_t tail = 0; tail <= 4 * GRAIN; tail += tail < GRAIN ? 1 : GRAIN)
        claim(search, low - tail); /* so that the code for tails is not new later */
    while (low < LONGEST_EDGE && edges->count < MOST_EDGES && process_footprint() < most_memory) {
        int64_t high = low + ((int64_t)1 << (62 - __builtin_clzll((uint64_t)low)));
        for (size_t before = trace_length(); claim(search, high); before = trace_length()) {
            trace_rewind(before);
            int64_t edge = bisect(search, low, high, GRAIN);
            edge = bisect(search, edge - GRAIN, edge, 1);
            add_edge(edges, edge, true);
            if (!claim(search, edge) && !claim(search, high))
                break;
        }
        low = high;
    }
}

static void search_listed(struct search *search) {
    for (; search->next < search->count; search->next++) {
        struct layout_edges *edges = &search->layouts[search->next];
        if (sample_comparisons(search, edges) && search->may_claim)
            climb(search, edges);
    }
}

/* Whether a long claim runs code that no short call in this layout does, nor any claim before. */
static bool has_long_code(struct search *search, struct call call, const struct layout_edges *at) {
    bool has_code = false;
    call.n = FIRST_SAMPLE;
    if (!call_is_valid(&call) || call_cost(&call) > MIB / 4.0 || !call_short(search, &call))
        return false;
    for (int i = 0; i < at->count; i++)
        if (call.counts.kind == COUNTS_SHARED || at->items[i].n < LONGEST_TOTALLED / 64)
            has_code |= claim(search, roundup(at->items[i].n + 1, FIRST_SAMPLE));
    return has_code;
}

/* Each drawn layout is claimed at the edges that are known, at a length that is drawn too, and at
 * one past nearly any threshold. Half are drawn from one that was kept, which may have met only the
 * first of several conditions. */
static void draw_layouts(struct search *search) {
    struct sweep *sweep = &search->sweep;
    struct layout_edges known = {0};
    size_t typical = search->count;
    int64_t most_memory = memory_for_claims();
    add_edge(&known, LONGEST_EDGE / 32, true);
    for (const struct layout_edges *it = search->layouts; it < search->layouts + typical; it++)
        for (int i = 0; i < it->count && known.count < MOST_EDGES - 1; i++)
            add_edge(&known, it->items[i].n, true);
    trace_rewind(0);
    for (size_t turn = 0;
         (double)turn < DRAWN_LAYOUTS * sweep->effort / FULL_EFFORT && search->count < search->room;
         turn++) {
        struct layout_edges at = known, *drawn = &search->layouts[search->count];
        int64_t kept = (int64_t)(search->count - typical);
        struct call base =
            kept && turn % 2 ? drawn[-1 - sweep_random(sweep, kept)].call : sweep->plain;
        drawn->call =
            turn < typical ? search->layouts[turn].call : redrawn(sweep, &search->constants, base);
        add_edge(&at, (int64_t)1024 << sweep_random(sweep, 18), true);
        size_t before = trace_length();
        search->count += has_long_code(search, drawn->call, &at) && turn >= typical;
        if ((trace_length() > before || turn % 8 == 0) && process_footprint() > most_memory)
            return;
    }
}

static bool search_layouts(void *context) {
    struct search *search = context;
    int nowhere = open("/dev/null", O_WRONLY); /* for what a kernel says of calls cut short */
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    memset(&search->stage, 0, sizeof search->stage);
    for (size_t k = 0; k < search->sweep.count; k++) {
        struct function *function = &search->sweep.kernels[k].function;
        if (!function_bind(function) || !trace_start(function->address))
            return false;
    }
    worker_hook_signals(on_signal);
#ifdef __SANITIZE_ADDRESS__ /* which reads /proc/self/maps on each jump from a handler's stack */
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
#endif
    /* Twice, since the first calls may choose a variant or fill a table. */
    sample_comparisons(search, &(struct layout_edges){.call = search->layouts->call});
    search_listed(search);
    if ((search->drawing = search->may_claim))
        draw_layouts(search);
    search->drawing = false;
    search_listed(search);
    return true;
}

bool find_edges(struct sweep *sweep, const struct call *layouts, size_t count,
                struct layout_edges **found, size_t *found_count) {
    size_t room = count + MOST_KEPT;
    struct search *search = shared_allocate(1, sizeof *search);
    *search = (struct search){*sweep, shared_allocate(room, sizeof **found), count, .room = room,
                              .may_claim = true};
    for (size_t i = 0; i < count; i++)
        search->layouts[i].call = layouts[i];
    bool whole = try_in_worker(search_layouts, search, "it", "while it was traced");
    if (search->claimed) { /* as a kernel does that starts threads there, or takes a lock */
        struct layout_edges *last =
            &search->layouts[search->drawing ? search->count++ : search->next];
        add_edge(last, search->claimed, false);
        search->may_claim = false;
        whole = try_in_worker(search_layouts, search, "it", "while it was traced");
    }
    *found_count = search->count;
    *found = memcpy(allocate(room, sizeof **found), search->layouts, room * sizeof **found);
    shared_free(search->layouts, room, sizeof **found);
    shared_free(search, 1, sizeof *search);
    return whole;
}
