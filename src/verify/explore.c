#include "verify/explore.h"

#include <math.h>
#include <sys/param.h>

#include "call/specials.h"
#include "core/memory.h"
#include "engine/library.h"
#include "trace/tracer.h"
#include "verify/checks.h"
#include "verify/second_thread.h"

enum {
    LARGEST_BLOCK = 1 << 18, /* that suits a cache */
    COST_OF_A_CALL = 16 << 10,
    FOUND_BUDGET = 6 * MIB,
    MOST_FOUND = 600,
    MOST_CALLS = 1000
};

/* The calls for a path, the most telling first, since a long path gets few. */
static const struct {
    enum { FULL_TAIL, ODD_TAIL, NO_TAIL, AT_EDGE, ABOVE_EDGE, BELOW_EDGE, FAR_ABOVE } length;
    enum { AS_IT_IS, AT_GUARD, SHIFTED } place;
} first_calls[] = {{FULL_TAIL, AS_IT_IS}, {ODD_TAIL, AT_GUARD},   {NO_TAIL, AT_GUARD},
                   {NO_TAIL, SHIFTED},    {ODD_TAIL, SHIFTED},    {AT_EDGE, AS_IT_IS},
                   {FAR_ABOVE, AS_IT_IS}, {ABOVE_EDGE, AT_GUARD}, {BELOW_EDGE, AS_IT_IS}};

/* So many of those go to a path with code of its own, whatever they cost. */
enum { CALLS_FOR_NEW_CODE = 4 };

double call_cost(const struct call *call) {
    struct layout layout;
    double bytes = (double)call->n, work = 1; /* a scalar is read as often */
    for (int size = 0; size < call->op->size_count - op_has_counts(call->op); size++)
        work *= (double)call->sizes[size];
    if (work > 0x1p44 || (call->counts.kind != COUNTS_SHARED && work > 0x1p32))
        return work;
    call_layout(call, &layout);
    EACH_OPERAND (i, call->op)
        bytes += (double)layout.extents[i].bytes;
    return fmax(bytes, work);
}

/* The first length past the edge that leaves this remainder in blocks of any larger power of two.
 */
static int64_t with_remainder(int64_t edge, int64_t remainder) {
    int64_t block = MIN(LARGEST_BLOCK, (int64_t)1 << (62 - __builtin_clzll((uint64_t)edge + 2)));
    return roundup(edge + BUFFER_ALIGNMENT, block) + remainder % block;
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
    if (first_calls[number].place != AS_IT_IS)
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

/* After the listed calls come random changes. Among them are calls that leave each power of two
 * over, as half of a block is. */
static struct call call_number(struct explorer *explorer, struct call start, int number) {
    int later = number - (int)COUNT_OF(first_calls);
    int64_t power = (int64_t)8 << MIN(MAX(later, 0) / 4, 32);
    if (later < 0)
        return first_call_number(explorer->sweep, start, number);
    if (later % 4 == 1 && start.n >= BLOCK_BYTES)
        return with_lone_special(explorer->sweep, start);
    if (later % 4 || power >= MIN(start.n / 4, LARGEST_BLOCK))
        return mutated(explorer->sweep, &explorer->constants, start);
    start.n = with_remainder(start.n, power);
    return start;
}

/* Gives what it cost. The reference works through a call that is no tile. */
static double try_call(struct explorer *explorer, struct call call, double cost, bool follows) {
    size_t known = trace_length();
    sweep_try(explorer->sweep, &call);
    note_constants(&explorer->constants, known);
    if (follows && trace_length() > known && explorer->found_count < MOST_FOUND)
        APPEND(explorer->found, explorer->found_count, (struct found_path){call, known});
    return COST_OF_A_CALL + cost * (explorer->sweep->stage->tiled ? 1 : 4);
}

/* Code that first ran after hit number `from` may compare what is left over with a power of two. */
static void try_remainders(struct explorer *explorer, struct call start, size_t from) {
    enum { MOST_REMAINDERS = 3 };
    struct sweep *sweep = explorer->sweep;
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
        try_call(explorer, with_flavour(sweep, start, 0), 0, true);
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
        cost > DEAR_CALL || !interruptions || has_failure(sweep->scores) ||
        !second_thread_start(sweep))
        return;
    if (second_thread_stage(sweep, call))
        second_thread_race(sweep, interruptions);
    second_thread_stop();
}

static void try_path(struct explorer *explorer, struct found_path path, double budget, int least) {
    struct sweep *sweep = explorer->sweep;
    struct call start = path.call;
    double cost = call_cost(&start), left = budget * sweep->effort / FULL_EFFORT;
    uint64_t statics = statics_of(sweep);
    size_t known = trace_length();
    int number = 0;
    for (; (number < least || left > cost) && number < MOST_CALLS; number++) {
        bool is_listed = number < (int)COUNT_OF(first_calls);
        struct call call = call_number(explorer, start, number);
        double own_cost = !is_listed && !call_is_valid(&call) ? INFINITY : call_cost(&call);
        if (is_listed || own_cost < 2 * cost + left / 2)
            left -= try_call(explorer, call, own_cost, number > 0 || cost < MIB);
        if (has_failure(sweep->scores))
            return;
        if (trace_length() > known && cost < VAST_CALL)
            least = MAX(least, CALLS_FOR_NEW_CODE);
    }
    if (cost < VAST_CALL)
        try_remainders(explorer, start, path.first_hit);
    if (start.n > BLOCK_BYTES)
        start = call_on_path(start);
    if (op_reduces(start.op) && least > 1 && start.n > BLOCK_BYTES && !has_failure(sweep->scores))
        try_long_reduction(sweep, start, (int64_t)(cost * (64.0 * MIB / budget) / 1024));
    if (number <= 2 || has_failure(sweep->scores))
        return;
    if (sweep->kernels->function.library)
        look_for_leak(sweep, start);
    look_at_neighbours(sweep, start);
    race(sweep, start, statics_of(sweep) != statics);
}

/* A narrow counter or a block loop needs no branch, so a short path is stretched once. */
static void try_stretched(struct explorer *explorer, struct call call) {
    enum { PAST_16_BITS = (1 << 16) + 4099 };
    call.n = PAST_16_BITS;
    call.pattern = call.pattern < PERIODIC_PATTERNS ? call.pattern : explorer->sweep->plain.pattern;
    if (sweep_affords(explorer->sweep, 0, 1.0 / 64) && call_cost(&call) < FOUND_BUDGET)
        try_call(explorer, call, 0, true);
}

void explore(struct explorer *explorer, struct call start, double budget, int least) {
    const struct score *score = explorer->sweep->scores;
    if (!has_failure(score))
        try_path(explorer, (struct found_path){start, trace_length()}, budget, least);
    while (explorer->followed < explorer->found_count && !has_failure(score)) {
        struct found_path found = explorer->found[explorer->followed++];
        if (call_cost(&found.call) < DEAR_CALL)
            try_path(explorer, found, FOUND_BUDGET, 2);
        if (found.call.n < LARGEST_BLOCK / 4 && !has_failure(score))
            try_stretched(explorer, found.call);
    }
}
