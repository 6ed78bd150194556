/* Checks each path that a plug-in's kernel takes for some layout and length together. */
#include <sys/param.h>

#include "call/specials.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "engine/library.h"
#include "trace/tracer.h"
#include "verify/checks.h"
#include "verify/describe.h"
#include "verify/edges.h"
#include "verify/second_thread.h"
#include "verify/typical_layouts.h"

/* Budgets are in bytes of operands. Past DEAR_CALL, an edge gets one call in each layout, and past
 * VAST_CALL only in the first layout that has it. */
#define DEAR_CALL (256.0 * MIB)
#define VAST_CALL (8192.0 * MIB)
enum { PATH_BUDGET = 48 * MIB, LOOP_BUDGET = 4 * MIB, MOST_CALLS = 400 };

/* Past a 16-bit counter, and past several of any block that suits a cache. */
enum { LOOP_LENGTH = 1 << 17, LARGEST_BLOCK = 1 << 18 };

/* A copy of such an array overflows the usual stack of 8 MiB. */
enum { PAST_ANY_STACK = 9 * MIB };

static double bytes_of(const struct call *call) {
    struct layout layout;
    double bytes = (double)call->n; /* a scalar is read as often */
    call_layout(call, &layout);
    EACH_OPERAND (i, call->op)
        bytes += (double)MIN(layout.extents[i].bytes, layout.extents[i].length * BUFFER_ALIGNMENT);
    return bytes;
}

/* Moves each operand by whole items, unless the layout is about where they are. */
static struct call shifted(struct sweep *sweep, struct call call) {
    EACH_OPERAND (i, call.op)
        if (!call.gaps[i])
            call.gaps[i] = item_size(call.op, i) * sweep_random(sweep, 16);
    return call;
}

/* The first length past the edge that leaves this remainder in blocks of any larger power of two.
 */
static int64_t with_remainder(int64_t edge, int64_t remainder) {
    int64_t block = MIN(LARGEST_BLOCK, (int64_t)1 << (62 - __builtin_clzll((uint64_t)edge + 2)));
    return roundup(edge + GRAIN, block) + remainder % block;
}

/* The calls for a path that starts at `call.n`, the most telling first. */
static struct call call_number(struct sweep *sweep, struct call call, int number) {
    int64_t edge = call.n, block = op_block(call.op);
    int64_t past = roundup(edge + 1, block) + block;
    const int64_t first[] = {past + block - 1 - 2 * sweep_random(sweep, 2),
                             past + 1 + 2 * sweep_random(sweep, block / 2),
                             with_remainder(edge, 0),
                             with_remainder(edge, 0),
                             edge,
                             edge + 1,
                             edge - 1,
                             edge + edge / 2 + 3};
    if (number < (int)COUNT_OF(first))
        call.n = first[number];
    else if (number % 2)
        call.n = with_remainder(edge, (int64_t)1 << number / 2 % 17);
    else
        call.n = edge + sweep_random(sweep, 4 * block);
    if (number == 1 || (number && number % 3 == 0))
        return shifted(sweep, call);
    return sweep->contract.words & WORD_ALIGNED || number % 4 != 1 ? call : at_end(call);
}

/* Writing a static variable is no fault, as a lock may guard it, but it shows where to race. */
static void race_if_suspect(struct sweep *sweep, struct call call, uint64_t statics) {
    const struct library *library = sweep->kernels->function.library;
    if (!library->map || library_statics_hash(library) == statics ||
        sweep->contract.words & WORD_SINGLE_THREAD || bytes_of(&call) > DEAR_CALL ||
        !second_thread_start(sweep))
        return;
    if (second_thread_stage(sweep, call))
        second_thread_race(sweep, (int)MIN(100, 4 + DEAR_CALL / bytes_of(&call)));
    second_thread_stop();
}

/* Code that first ran after hit number `from` may compare what is left over with a power of two. */
static void try_remainders(struct sweep *sweep, struct call start, size_t from) {
    enum { MOST_REMAINDERS = 3 };
    int64_t powers = 0, edge = start.n;
    for (size_t hit = from; hit < trace_length(); hit++) {
        const int64_t *values = trace_hit(hit)->compared;
        if (values[0] > 0 && values[0] < MIN(edge / 2, LARGEST_BLOCK) && values[1] >= 4 &&
            values[1] < edge / 2 && !(values[1] & (values[1] - 1)))
            powers |= values[1];
    }
    for (int i = 0; i < MOST_REMAINDERS && powers && !has_failure(sweep->scores); i++) {
        int64_t power = (int64_t)1 << (63 - __builtin_clzll((uint64_t)powers));
        powers -= power;
        start.n = with_remainder(edge, power);
        sweep_flavour(sweep, start, 0);
    }
}

/* A long path has its own head and tail, which may mishandle a value that its body does not. */
static void try_lone_special(struct sweep *sweep, struct call call) {
    int main = op_main_operand(call.op);
    const struct specials *specials = specials_for(call.op, main);
    int64_t inward = sweep_random(sweep, 8);
    call = shifted(sweep, call);
    if (main < call.op->inputs && call_has_array(&call, main))
        call_plant(&call, main, sweep_random(sweep, 2) ? inward : call.n - 1 - inward, 1,
                   specials->values[sweep_random(sweep, MIN(specials->count, 8))]);
    sweep_try(sweep, &call);
}

static void try_path(struct sweep *sweep, struct call start, double budget, int least) {
    const struct library *library = sweep->kernels->function.library;
    double bytes = bytes_of(&start);
    uint64_t statics = library->map ? library_statics_hash(library) : 0;
    int calls = (int)MIN(MOST_CALLS, MAX(least, budget * sweep->effort / FULL_EFFORT / bytes));
    size_t known = trace_length();
    for (int number = 0; number < calls && !has_failure(sweep->scores); number++) {
        struct call call = call_number(sweep, start, number);
        if (number >= 8 && number % 4 == 0 && !op_has_counts(call.op))
            try_constant(sweep, call, number / 4 - 2);
        else if (number >= 8 && number % 4 == 2 && !op_has_counts(call.op))
            try_lone_special(sweep, call);
        else
            sweep_flavour(sweep, call, number % DATA_FLAVOURS);
        if (trace_length() > known && bytes < VAST_CALL) /* new code earns more calls */
            calls = MAX(calls, 4);
    }
    if (bytes < VAST_CALL)
        try_remainders(sweep, start, known);
    if (has_failure(sweep->scores))
        return;
    start = call_number(sweep, start, 0);
    if (op_reduces(start.op) && least > 1)
        try_long_reduction(sweep, start, (int64_t)(bytes * (64.0 * MIB / budget) / 1024));
    if (calls > 2)
        look_for_leak(sweep, start);
    race_if_suspect(sweep, start, statics);
}

static bool has_edge(const struct edges *edges, int64_t n) {
    for (int i = 0; i < edges->count; i++)
        if (edges->items[i].n == n)
            return true;
    return false;
}

static void list_path(const struct sweep *sweep, const struct call *layout, struct edge edge) {
    AUTO_FREE char *words = describe_layout(layout);
    AUTO_FREE char *text = format_text("Path %s n = %s%s", edge.exact ? "from" : "near",
                                       count_label(edge.n).text, words);
    sweep_note(sweep, 0, text);
}

static void try_layout(struct sweep *sweep, struct call call, const struct edges *all,
                       size_t number) {
    const struct edges *edges = &all[number];
    bool new_route = true;
    for (size_t earlier = 0; earlier < number; earlier++)
        new_route &= all[earlier].route != edges->route;
    call.n = MIN(LOOP_LENGTH, length_for_bytes(&call, 2 * MIB));
    try_path(sweep, call, new_route ? LOOP_BUDGET * (number ? 1 : 4) : 1, 1);
    call.n = length_for_bytes(&call, PAST_ANY_STACK) | 1;
    if (new_route && sweep->depth > DEPTH_QUICK && !has_failure(sweep->scores))
        sweep_flavour(sweep, call, 0);
    for (const struct edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
        bool is_first = true;
        for (size_t earlier = 0; earlier < number; earlier++)
            is_first &= !has_edge(&all[earlier], edge->n);
        call.n = edge->n;
        double bytes = bytes_of(&call);
        if (sweep->lists_paths)
            list_path(sweep, &call, *edge);
        if (sweep->depth == DEPTH_QUICK && bytes > LOOP_BUDGET)
            continue;
        if (is_first && bytes < VAST_CALL)
            try_path(sweep, call, 4 * PATH_BUDGET, 6);
        else if (is_first || bytes < VAST_CALL || sweep->depth == DEPTH_EXHAUSTIVE)
            try_path(sweep, call, PATH_BUDGET * (new_route ? 1 : 0.25), bytes < DEAR_CALL ? 2 : 1);
    }
}

/* With no branch to show it, a sum of bytes in lanes of 32 bits overflows only here. */
static void try_overflowing_lanes(struct sweep *sweep) {
    struct call call = sweep->plain;
    call.n = ((int64_t)9 << 25) + 3;
    if (op_reduces(call.op) && call.op->size_count == 1 && call.op->decider == DECIDED_BY_ALL &&
        sweep->depth > DEPTH_QUICK && item_size(call.op, op_main_operand(call.op)) == 1)
        try_extremes(sweep, call);
}

/* Both forms of the op are searched at once, as a search needs the library not yet loaded. */
void check_paths(struct sweep *sweep) {
    size_t count = 0, second_count = 0;
    struct sweep second = *sweep;
    AUTO_FREE struct call *layouts = typical_layouts(sweep, &count);
    AUTO_FREE struct call *more =
        make_second_form(&second.plain) ? typical_layouts(&second, &second_count) : NULL;
    for (size_t i = 0; i < second_count; i++)
        APPEND(layouts, count, more[i]);
    AUTO_FREE struct edges *edges = allocate(count, sizeof *edges);
    if (count && !find_edges(sweep, layouts, count, edges)) {
        AUTO_FREE char *note = format_text("Its paths were not all followed: %s.", last_failure());
        sweep_note(sweep, 0, note);
    }
    for (size_t i = 0; i < count; i++)
        try_layout(sweep, layouts[i], edges, i);
    try_overflowing_lanes(sweep);
}
