#include "verify/explore.h"

#include <math.h>
#include <sys/param.h>

#include "call/specials.h"
#include "core/memory.h"
#include "engine/library.h"
#include "trace/tracer.h"
#include "verify/checks.h"
#include "verify/edges.h"
#include "verify/growth.h"
#include "verify/second_thread.h"

enum {
    LARGEST_BLOCK = 1 << 18, /* that suits a cache */
    COST_OF_A_CALL = 16 << 10,
    FOUND_BUDGET = 6 * MIB,
    MOST_FOUND = 600,
    MOST_CALLS = 1000,
    MOST_DEEP_CALLS = 12000,
    COST_OF_AN_EXACT_VALUE = 1 << 10 /* of a math function */
};

/* For all of a kernel's long paths: the cost of DEEP_CALLS calls, within these bounds. */
enum { DEEP_CALLS = 32 };
#define LEAST_DEEP_BUDGET (1024.0 * MIB)
#define MOST_DEEP_BUDGET (6144.0 * MIB)

/* The calls for a path, the most telling first, since a long path gets few. */
static const struct {
    enum { FULL_TAIL, ODD_TAIL, NO_TAIL, AT_EDGE, ABOVE_EDGE, BELOW_EDGE, FAR_ABOVE } length;
    enum { AS_IT_IS, AT_GUARD, SHIFTED, AT_ODD_ADDRESS } place;
} first_calls[] = {{FULL_TAIL, AS_IT_IS}, {ODD_TAIL, AT_GUARD},  {NO_TAIL, AT_GUARD},
                   {NO_TAIL, SHIFTED},    {ODD_TAIL, SHIFTED},   {ODD_TAIL, AT_ODD_ADDRESS},
                   {AT_EDGE, AS_IT_IS},   {FAR_ABOVE, AS_IT_IS}, {ABOVE_EDGE, AT_GUARD},
                   {BELOW_EDGE, AS_IT_IS}};

/* So many of those go to a path with code of its own, whatever they cost. */
enum { CALLS_FOR_NEW_CODE = 4 };

double call_cost(const struct call *call) {
    struct layout layout;
    double bytes = (double)call->n, work = 1; /* a scalar is read as often */
    for (int size = 0; size < call->op->size_count - op_has_counts(call->op); size++)
        work *= (double)MAX(call->sizes[size], 1); /* loops run even around an empty one */
    if (work > 0x1p44 || (call->counts.kind != COUNTS_SHARED && work > 0x1p32))
        return work;
    call_layout(call, &layout);
    EACH_OPERAND (i, call->op)
        bytes += (double)layout.extents[i].bytes;
    if (op_has_counts(call->op))
        work += (double)layout.sizes[SIZE_TOTAL] * (double)layout.sizes[SIZE_OUTER];
    return fmax(bytes, work);
}

/* The first length past the edge that leaves this remainder in blocks of any larger power of two.
 */
static int64_t with_remainder(int64_t edge, int64_t remainder) {
    int64_t block = MIN(LARGEST_BLOCK, (int64_t)1 << (62 - __builtin_clzll((uint64_t)edge + 2)));
    return roundup(edge + BUFFER_ALIGNMENT, block) + remainder % block;
}

/* An array that ends at its guard page, or runs backwards, would move with its length, and the
 * path may be for one alignment. */
static struct call leaving(struct call call, int64_t remainder) {
    struct layout layout;
    call_layout(&call, &layout);
    call.n = with_remainder(call.n, remainder);
    EACH_OPERAND (i, call.op)
        if (call.at_end >> i & 1 || call.steps[i] < 0)
            call_align(&call, i, (int)(layout.extents[i].first & (BUFFER_ALIGNMENT - 1)));
    return call;
}

struct call call_on_path(struct call start) {
    int64_t block = op_block(start.op);
    start.n = roundup(start.n + 1, block) + 2 * block - 1;
    return start;
}

/* A layout that is about addresses keeps them, unless an odd length misaligns it anyway. */
static struct call at_guard(const struct sweep *sweep, struct call call) {
    EACH_OPERAND (i, call.op) {
        bool is_narrowed = sweep->contract.words & WORD_ALIGNED && call_has_array(&call, i);
        int offset = (int)(call.gaps[i] % BUFFER_ALIGNMENT);
        call.at_end |= 1 << i;
        call.gaps[i] %= item_size(call.op, i);
        if (is_narrowed || (offset && call.n % 2 == 0))
            call_align(&call, i, offset);
    }
    return call;
}

static struct call first_call_number(struct sweep *sweep, struct call call, int number) {
    int64_t edge = call.n, block = op_block(call.op), full = call_on_path(call).n;
    const int64_t lengths[] = {[FULL_TAIL] = full - 2 * sweep_random(sweep, 2),
                               [ODD_TAIL] = full - 2 * sweep_random(sweep, block / 2),
                               [NO_TAIL] = with_remainder(edge, 0),
                               [AT_EDGE] = edge,
                               [ABOVE_EDGE] = edge + 1,
                               [BELOW_EDGE] = MAX(edge - 1, 0),
                               [FAR_ABOVE] = edge + edge / 2 + 3};
    call.n = lengths[first_calls[number].length];
    if (first_calls[number].place == AT_ODD_ADDRESS)
        call = varied(sweep, call, VARY_ODD_ADDRESS);
    else if (first_calls[number].place != AS_IT_IS)
        call =
            (first_calls[number].place == SHIFTED ? shifted(sweep, call) : at_guard(sweep, call));
    return call.pattern == sweep->plain.pattern ? with_flavour(sweep, call, number % DATA_FLAVOURS)
                                                : call;
}

/* A path has its own head and tail, which may mishandle a value that its body does not. */
static struct call with_lone_special(struct sweep *sweep, struct call call) {
    int main = op_main_operand(call.op);
    const struct specials *specials = specials_for(call.op, main);
    int64_t inward = sweep_random(sweep, 8);
    call = shifted(sweep, call);
    call.n += sweep_random(sweep, op_block(call.op));
    if (main < call.op->inputs && !op_has_counts(call.op))
        call_plant(&call, main, sweep_random(sweep, 2) ? inward : MAX(call.n - 1 - inward, 0), 1,
                   specials->values[sweep_random(sweep, 8)]);
    return call;
}

/* Gives what it cost. The reference works through a call that is no tile. */
static double try_call(struct explorer *explorer, struct call call, double cost, bool is_tried) {
    const struct stage *stage = explorer->sweep->stage;
    size_t known = trace_length();

    sweep_try(explorer->sweep, &call);
    note_constants(&explorer->constants, known);
    if (trace_length() > known && explorer->found_count < MOST_FOUND)
        APPEND(explorer->found, explorer->found_count,
               (struct found_path){call, known, trace_length(), .is_tried = is_tried});
    return COST_OF_A_CALL + cost * (stage->tiled ? 1 : 4) +
           (call.op->math ? COST_OF_AN_EXACT_VALUE * (double)stage->solution.sizes[SIZE_LENGTH]
                          : 0);
}

/* Gives what it cost, unless that would be over `most`. */
static double try_changed(struct explorer *explorer, struct found_path *path, double most) {
    struct call call =
        mutated(explorer->sweep, &explorer->constants, &path->experience, path->call);
    double cost = call_is_valid(&call) ? call_cost(&call) : INFINITY;
    bool has_code = path->first_hit < trace_length();
    if (cost > most)
        return 0;
    if (has_code)
        trace_watch(path->first_hit);
    cost = try_call(explorer, call, cost, false);
    if (has_code)
        learn(&path->experience, !trace_hit(path->first_hit)->awaited);
    return cost;
}

/* After the listed calls come random changes. Among them are calls that leave each power of two
 * over, as half of a block is. */
static double try_call_number(struct explorer *explorer, struct found_path *path, int number,
                              double most) {
    struct call call = path->call;
    int later = number - (int)COUNT_OF(first_calls);
    int64_t power = (int64_t)8 << MIN(MAX(later, 0) / 4, 32);
    if (later < 0)
        call = first_call_number(explorer->sweep, call, number);
    else if (later % 8 == 1 && call.n >= BLOCK_BYTES)
        call = with_lone_special(explorer->sweep, call);
    else if (later % 4 == 0 && power < MIN(call.n / 4, LARGEST_BLOCK))
        call = leaving(call, power);
    else
        return try_changed(explorer, path, most);
    double cost = call_cost(&call);
    return try_call(explorer, call, cost, number == 0 && cost >= MIB);
}

/* Code that first ran after hit number `from` may compare what is left over with a power of two. */
static void try_remainders(struct explorer *explorer, struct call start, size_t from) {
    enum { MOST_REMAINDERS = 3 };
    struct sweep *sweep = explorer->sweep;
    int64_t powers = 0, edge = start.n;
    for (size_t hit = from; hit < trace_length(); hit++) {
        const int64_t *values = trace_hit(hit)->compared;
        if (values[0] >= 0 && values[0] < MIN(edge / 2, LARGEST_BLOCK) && values[1] >= 4 &&
            values[1] < edge / 2 && !(values[1] & (values[1] - 1)))
            powers |= values[1];
    }
    for (int i = 0; i < MOST_REMAINDERS && powers && !sweep_all_failed(sweep); i++) {
        int64_t power = (int64_t)1 << (63 - __builtin_clzll((uint64_t)powers));
        powers -= power;
        try_call(explorer, with_flavour(sweep, leaving(start, power), 0), 0, false);
    }
}

static uint64_t statics_of(const struct sweep *sweep) {
    const struct library *library = sweep->kernels->function.library;
    return library && library->map ? library_statics_hash(library) : 0;
}

/* Writing a static variable is no fault, as a lock may guard it, but it shows where to race most.
 * Scratch on the heap shows nowhere. */
static void race(struct sweep *sweep, struct call call, bool suspect) {
    double cost = call_cost(&call);
    int interruptions = (int)(suspect ? MIN(100, 4 + DEAR_CALL / cost) : MIN(6, 16 * MIB / cost));
    if (!sweep->kernels->function.library || sweep->contract.words & WORD_SINGLE_THREAD ||
        cost > DEAR_CALL || !interruptions || sweep_all_failed(sweep) ||
        !second_thread_start(sweep))
        return;
    if (second_thread_stage(sweep, call))
        second_thread_race(sweep, interruptions);
    second_thread_stop();
}

/* A kernel may keep what it worked out from an operand, and know it again by address and size. */
static void try_again_revalued(struct sweep *sweep, struct call call) {
    struct call other = revalued(sweep, call);
    sweep_try_exactly(sweep, &call);
    sweep_try_exactly(sweep, &other);
}

static void try_path(struct explorer *explorer, struct found_path path, double budget, int least) {
    struct sweep *sweep = explorer->sweep;
    struct call start = path.call;
    double cost = call_cost(&start), left = budget * sweep->effort / FULL_EFFORT;
    uint64_t statics = statics_of(sweep);
    size_t known = trace_length();
    int number = 0;
    for (; (number < least || left > cost) && number < MOST_CALLS; number++) {
        left -= try_call_number(explorer, &path, number, 2 * cost + left / 2);
        if (sweep_all_failed(sweep))
            return;
        if (trace_length() > known && cost < VAST_CALL)
            least = MAX(least, CALLS_FOR_NEW_CODE);
    }
    if (cost < VAST_CALL)
        try_remainders(explorer, start, path.first_hit);
    if (start.n > BLOCK_BYTES)
        start = call_on_path(start);
    if (op_reduces(start.op) && least > 1 && start.n > BLOCK_BYTES && !sweep_all_failed(sweep))
        try_long_reduction(sweep, start, (int64_t)(cost * (64.0 * MIB / budget) / 1024));
    if (sweep->kernels->function.library && cost < (number > 2 ? DEAR_CALL : MIB / 4.0))
        try_again_revalued(sweep, path.call);
    if (number <= 2 || sweep_all_failed(sweep))
        return;
    if (sweep->kernels->function.library)
        look_for_leak(sweep, start);
    look_at_neighbours(sweep, start);
    race(sweep, start, statics_of(sweep) != statics);
}

/* A narrow counter or a block loop needs no branch, so each size of a short path is stretched once.
 * A total is stretched by its counts. */
static void try_stretched(struct explorer *explorer, struct call start) {
    enum { PAST_16_BITS = (1 << 16) + 4099, FEW = 17 };
    struct sweep *sweep = explorer->sweep;
    start.pattern = start.pattern < PERIODIC_PATTERNS ? start.pattern : sweep->plain.pattern;
    for (int size = 0; size < start.op->size_count; size++) {
        struct call call = start;
        if (op_has_counts(call.op) && size == SIZE_TOTAL) {
            call = without_plants(call);
            call.n = MAX(call.n, FEW);
            call.sizes[SIZE_OUTER] = MIN(call.sizes[SIZE_OUTER], FEW);
            call.counts.low = howmany(PAST_16_BITS, call.n - 1);
            call.counts.high = call.counts.low + (call.counts.kind != COUNTS_SHARED);
            call.counts.kind = MIN(call.counts.kind, COUNTS_RANGE);
        } else {
            call.sizes[size] = PAST_16_BITS;
        }
        if (sweep_affords(sweep, 0, 1.0 / 64) && call_cost(&call) < 2 * FOUND_BUDGET)
            try_call(explorer, call, 0, false);
    }
}

static void follow_found(struct explorer *explorer) {
    const struct sweep *sweep = explorer->sweep;
    while (explorer->followed < explorer->found_count && !sweep_all_failed(sweep)) {
        struct found_path found = explorer->found[explorer->followed++];
        if (!found.is_tried && call_cost(&found.call) < DEAR_CALL)
            try_path(explorer, found, FOUND_BUDGET, 2);
        else if (!found.is_tried && call_cost(&found.call) < VAST_CALL)
            try_remainders(explorer, found.call, found.first_hit);
        if (found.call.n < LARGEST_BLOCK / 4 && !sweep_all_failed(sweep))
            try_stretched(explorer, found.call);
    }
}

void explore(struct explorer *explorer, struct call start, double budget, int least) {
    if (!sweep_all_failed(explorer->sweep))
        try_path(explorer, (struct found_path){start, .first_hit = trace_length()}, budget, least);
    follow_found(explorer);
}

void try_stretched_to(struct explorer *explorer, struct call call, int64_t bytes) {
    call.n = length_for_bytes(&call, bytes);
    call.pattern = call.pattern < PERIODIC_PATTERNS ? call.pattern : explorer->sweep->plain.pattern;
    explore(explorer, call, 1, 1);
    if (may_add_up(call.op) && !is_float(call.op->dtype->part))
        try_extremes(explorer->sweep, call_on_path(call));
}

static bool takes_path(struct sweep *sweep, const struct found_path *path,
                       const struct call *call) {
    trace_watch(path->first_hit);
    sweep_try_exactly(sweep, call);
    return !trace_hit(path->first_hit)->awaited;
}

/* Narrows the path to code that does not run for a short call with the same tail, if it has any. */
static bool keep_long_code(struct sweep *sweep, struct found_path *path) {
    struct call call = path->call;
    if (call_cost(&call) > MOST_DEEP_BUDGET || call_cost(&call) < 2 * BLOCK_BYTES)
        return false;
    for (int size = 0; size < call.op->size_count; size++)
        call.sizes[size] = MIN(call.sizes[size], GRAIN + call.sizes[size] % GRAIN);
    call.counts.high = MIN(call.counts.high, GRAIN);
    call.counts.low = MIN(call.counts.low, GRAIN);
    for (size_t hit = path->first_hit; hit < path->end_hit; hit++)
        trace_watch(hit);
    sweep_try_exactly(sweep, &call);
    while (path->first_hit < path->end_hit && !trace_hit(path->first_hit)->awaited)
        path->first_hit++;
    return path->first_hit < path->end_hit;
}

/* A path that takes any step may keep offsets in 32 bits, so each operand in turn is spread over
 * more than 4 GiB: a page for each element, or else through windows. Gives the pages that it cost.
 */
static int64_t try_wide_spans(struct sweep *sweep, const struct found_path *path, int64_t pages) {
    const int64_t span = (int64_t)17 << 28;
    int64_t spent = 0;
    EACH_OPERAND (i, sweep->op) {
        struct call call = call_on_path(path->call);
        bool is_far = call.n <= MOST_FAR_ELEMENTS;
        int64_t sign = call.steps[i] < 0 ? -1 : 1, cost = is_far ? call.n : MOST_FAR_ELEMENTS;
        if (!can_stride(&call, i) || spent + cost > pages)
            continue;
        call.pattern = sweep->plain.pattern;
        call.beside = NONE;
        call.twins = 0;
        call = without_plants(call);
        set_stride(&call, i, (struct stride){sign * 17, 0});
        if (call_cost(&call) > DEAR_CALL || !takes_path(sweep, path, &call))
            continue;
        call.steps[i] = sign * (is_far ? roundup(span / call.n, 4096) : WIDEST_PAGED_STEP);
        call.n = MAX(call.n, span / labs(call.steps[i]));
        sweep_flavour(sweep, call, 0);
        spent += cost;
    }
    return spent;
}

void deepen_long_paths(struct explorer *explorer) {
    enum { PAST_16_BITS_OF_BLOCKS = 36 * MIB };
    struct sweep *sweep = explorer->sweep;
    AUTO_FREE struct found_path *paths = NULL;
    size_t count = 0;
    for (size_t i = 0; i < explorer->found_count && !sweep_all_failed(sweep); i++)
        if (keep_long_code(sweep, &explorer->found[i]))
            APPEND(paths, count, explorer->found[i]);
    double share = sweep->effort / FULL_EFFORT / (double)MAX(count, 1);
    int64_t pages = (int64_t)(share * 3 * MOST_FAR_ELEMENTS * sqrt((double)count));
    for (struct found_path *path = paths; path && path < paths + count; path++) {
        double cost = call_cost(&path->call);
        double left = share * fmin(fmax(DEEP_CALLS * cost, LEAST_DEEP_BUDGET), MOST_DEEP_BUDGET);
        pages -= try_wide_spans(sweep, path, pages);
        if (left > 8.0 * PAST_16_BITS_OF_BLOCKS && cost < PAST_16_BITS_OF_BLOCKS)
            try_stretched_to(explorer, path->call, PAST_16_BITS_OF_BLOCKS);
        for (int number = 0;
             number < share * MOST_DEEP_CALLS && left > cost && !sweep_all_failed(sweep); number++)
            left -= try_changed(explorer, path, fmin(left, 4 * cost + MIB));
    }
    follow_found(explorer);
}
