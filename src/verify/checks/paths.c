/* Checks each path that a kernel takes for some layout, length and values together. */
#include <math.h>
#include <sys/param.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "verify/checks.h"
#include "verify/describe.h"
#include "verify/edges.h"
#include "verify/explore.h"
#include "verify/typical_layouts.h"

enum { PATH_BUDGET = 48 * MIB, LOOP_BUDGET = 4 * MIB, SHORT_BUDGET = 2 * MIB };

/* Past a 16-bit counter, and past several of any block that suits a cache. */
enum { LOOP_LENGTH = 1 << 17 };

/* A copy of such an array overflows the usual stack of 8 MiB. */
enum { PAST_ANY_STACK = 9 * MIB };

/* Whether to spend such calls on one of many layouts. Full effort takes them all. */
static bool affords_layout(struct sweep *sweep, double cost) {
    return (sweep->takes_long_calls || cost <= LOOP_BUDGET) &&
           (sweep->kernels->function.library ||
            sweep_affords(sweep, FULL_EFFORT - 16, fmax(1, MIB / cost)));
}

/* The first layout with an edge at about this length, or `end`. */
static const struct layout_edges *first_with_edge(const struct layout_edges *it,
                                                  const struct layout_edges *end, int64_t n,
                                                  bool exact) {
    for (; it < end; it++)
        for (int i = 0; i < it->count; i++)
            if (labs(it->items[i].n - n) <= GRAIN && it->items[i].exact >= exact)
                return it;
    return end;
}

static void list_path(const struct sweep *sweep, const struct call *layout, struct edge edge) {
    AUTO_FREE char *words = edge.exact ? describe_layout(layout) : NULL;
    AUTO_FREE char *text = format_text("Path %s n = %s%s", edge.exact ? "from" : "near",
                                       count_label(edge.n).text, words ?: "");
    sweep_note(sweep, 0, text);
}

/* The length at which a layout is timed, unless it has an edge before that. */
enum { TIMED_LENGTH = 10000 };

static void announce_path(const struct sweep *sweep, struct call call, int64_t n) {
    call.n = n;
    sweep_found_path(sweep, &call);
}

/* Past DEAR_CALL, an edge gets one call in each layout, and past VAST_CALL only in the first. A
 * layout merely compares its length if the new code there is another layout's. */
static void try_edge(struct explorer *explorer, const struct layout_edges *all, size_t count,
                     const struct layout_edges *layout, struct edge edge, bool new_route) {
    struct sweep *sweep = explorer->sweep;
    const struct layout_edges *end = all + count;
    bool merely_compares = !edge.exact && first_with_edge(all, end, edge.n, true) < end;
    bool is_first = first_with_edge(all, end, edge.n, edge.exact) == layout && !merely_compares;
    struct call call = layout->call;
    call.n = edge.n;
    double cost = call_cost(&call);
    if (sweep->lists_paths && !merely_compares)
        list_path(sweep, &call, edge);
    if (!merely_compares)
        announce_path(sweep, call, edge.n + (edge.exact ? 0 : GRAIN));
    if (!merely_compares && edge.n <= TIMED_LENGTH)
        announce_path(sweep, call, edge.n - GRAIN);
    if (!affords_layout(sweep, cost) || (merely_compares && cost > DEAR_CALL))
        return;
    if (is_first && cost < VAST_CALL)
        explore(explorer, call, 4 * PATH_BUDGET, 6);
    else if (is_first || cost < VAST_CALL || sweep->depth == DEPTH_EXHAUSTIVE)
        explore(explorer, call, PATH_BUDGET * (new_route ? 0.5 : 0.125), cost < DEAR_CALL ? 2 : 1);
}

/* With no branch to show it, a sum of bytes in lanes of 32 bits overflows only here, and a count in
 * lanes of floats sticks at 2^24. Vector code is for items that lie close. */
static void try_overflowing_lanes(struct sweep *sweep, struct call call) {
    int main = op_main_operand(call.op);
    call.n = ((int64_t)9 << 25) + 3;
    const struct dtype *in = op_main_dtype(call.op),
                       *out = call.op->operands[call.op->output].dtype;
    bool has_narrow_lanes = is_integer(out) && (is_float(in) ? in->size == 4 && out->size >= 4
                                                             : in->size == 1 && out->size == 8);
    if (op_reduces(call.op) && may_add_up(call.op) && call.op->size_count == 1 &&
        has_narrow_lanes && call_has_array(&call, main) &&
        labs(call.steps[main]) <= MAX(in->size, 2))
        try_extremes(sweep, call);
}

static void try_layout(struct explorer *explorer, const struct layout_edges *all, size_t count,
                       const struct layout_edges *layout) {
    struct sweep *sweep = explorer->sweep;
    struct call call = layout->call;
    bool new_route = true;
    for (const struct layout_edges *earlier = all; earlier < layout; earlier++)
        new_route &= earlier->route != layout->route;
    if (new_route)
        announce_path(sweep, call, op_has_counts(call.op) ? TIMED_LENGTH / 10 : TIMED_LENGTH);
    for (int i = 0; i < layout->count; i++)
        try_edge(explorer, all, count, layout, layout->items[i], new_route);
    call.n = MIN(LOOP_LENGTH, length_for_bytes(&call, 2 * MIB));
    if (affords_layout(sweep, LOOP_BUDGET))
        explore(explorer, call, new_route ? LOOP_BUDGET * (layout > all ? 1 : 4) : 1, 1);
    if (new_route && affords_layout(sweep, PAST_ANY_STACK))
        try_stretched_to(explorer, call, PAST_ANY_STACK);
    if (new_route && affords_layout(sweep, DEAR_CALL))
        try_overflowing_lanes(sweep, call);
}

/* A kernel may set a long path up when it first takes it. */
static void race_first_long_calls(struct sweep *sweep, const struct layout_edges *all,
                                  size_t count) {
    AUTO_FREE struct call *calls = NULL;
    size_t call_count = 0;
    for (const struct layout_edges *layout = all; layout < all + count; layout++)
        for (const struct edge *edge = layout->items; edge < layout->items + layout->count;
             edge++) {
            struct call call = layout->call;
            call.n = edge->n;
            bool is_first = first_with_edge(all, all + count, edge->n, true) == layout;
            if (edge->exact && call_cost(&call) < (is_first ? DEAR_CALL : LOOP_BUDGET))
                APPEND(calls, call_count, call_on_path(call));
        }
    if (call_count && sweep->takes_long_calls && sweep->kernels->function.library &&
        !(sweep->contract.words & WORD_SINGLE_THREAD))
        race_first_calls(sweep, calls, call_count);
}

/* Built-in kernels share their loops, so each takes the plain layout and some others. */
static size_t sample_layouts(struct sweep *sweep, struct call *layouts, size_t count) {
    size_t kept = MIN(count, 1);
    for (size_t i = 1; i < count; i++)
        if (sweep_affords(sweep, FULL_EFFORT, 3))
            layouts[kept++] = layouts[i];
    return kept;
}

/* Both forms of the op are searched at once, as a search needs the library not yet loaded. */
void check_paths(struct sweep *sweep) {
    size_t typical_count = 0, count = 0;
    struct explorer explorer = {.sweep = sweep};
    AUTO_FREE struct call *typical = typical_layouts_of_both_forms(sweep, &typical_count);
    AUTO_FREE struct layout_edges *layouts = NULL;
    sweep->weighs_own_calls = sweep->follows_paths = true;
    if (!sweep->kernels->function.library)
        typical_count = sample_layouts(sweep, typical, typical_count);
    if (typical_count && !find_edges(sweep, typical, typical_count, &layouts, &count)) {
        AUTO_FREE char *note = format_text("Its paths were not all followed: %s.", last_failure());
        sweep_note(sweep, 0, note);
    }
    race_first_long_calls(sweep, layouts, count);
    for (size_t i = 0; i < typical_count; i++) {
        typical[i].n = op_block(sweep->op) / 2;
        explore(&explorer, typical[i], SHORT_BUDGET * (i ? 1 : 8), 1);
    }
    for (size_t i = 0; i < count; i++)
        try_layout(&explorer, layouts, count, &layouts[i]);
    deepen_long_paths(&explorer);
    for (size_t i = 0; i < explorer.found_count; i++)
        sweep_found_path(sweep, &explorer.found[i].call);
    free(explorer.found);
}
