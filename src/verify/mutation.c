#include "verify/mutation.h"

#include <sys/param.h>

#include "call/specials.h"
#include "core/memory.h"
#include "kernels/strategy.h"
#include "trace/tracer.h"

enum { PAGE = 4096, WIDEST_STEP = 256 };

struct mutation {
    struct sweep *sweep;
    const struct constants *constants;
    struct call call;
};

/* Other large numbers may come from addresses, which differ from run to run. */
static bool is_constant(int64_t value) {
    return labs(value) > 2 &&
           (labs(value) <= 1 << 16 ||
            (labs(value) <= 1 << 22 && !(value & (value - 1) && value & (value + 1))));
}

void note_constants(struct constants *constants, size_t from) {
    for (size_t hit = from; hit < trace_length(); hit++) {
        int64_t value = trace_hit(hit)->compared[1];
        bool is_new = value != INT64_MIN && is_constant(value);
        for (int i = 0; i < constants->count; i++)
            is_new &= constants->values[i] != value;
        if (is_new && constants->count < (int)COUNT_OF(constants->values))
            constants->values[constants->count++] = value;
    }
}

static int64_t draw(struct mutation *it, int64_t bound) {
    return sweep_random(it->sweep, MAX(bound, 1));
}

/* Below 2^bits, with each number of digits as likely. */
static int64_t draw_magnitude(struct mutation *it, int bits) {
    return draw(it, (int64_t)2 << draw(it, bits));
}

/* At or beside one of the kernel's constants, or a power of two. */
static int64_t draw_constant(struct mutation *it) {
    const struct constants *constants = it->constants;
    int64_t value = constants->count && draw(it, 4) ? constants->values[draw(it, constants->count)]
                                                    : (int64_t)1 << draw(it, 13);
    return value + (draw(it, 2) ? 0 : draw(it, 3) - 1);
}

static int draw_input(struct mutation *it) {
    return (int)draw(it, it->call.op->inputs);
}

/* Upwards, so as not to fall below the path's edge. */
static void change_tail(struct mutation *it) {
    int64_t block = (int64_t)2 << draw(it, 10), n = it->call.n;
    it->call.n = draw(it, 4) ? n + draw(it, block) : roundup(n, block);
}

/* A long path may work in blocks of any size, and its remainder has paths too. */
static void change_blocks(struct mutation *it) {
    int64_t n = it->call.n, constant = labs(draw_constant(it)) >> (draw(it, 2) ? 0 : draw(it, 4));
    if (constant > 0 && constant < n && draw(it, 4))
        it->call.n = roundup(n, constant) + (draw(it, 2) ? 0 : draw_magnitude(it, 7));
    else
        it->call.n += draw(it, n);
}

static void change_length(struct mutation *it) {
    it->call.n = draw(it, 2) ? labs(draw_constant(it)) >> (draw(it, 2) ? 0 : draw(it, 4))
                             : draw_magnitude(it, 14);
}

/* Sometimes several, since one branch may test them together. */
static void change_other_size(struct mutation *it) {
    const struct op *op = it->call.op;
    int others = op->size_count - 1 - op_has_counts(op);
    for (int turn = 0; turn < others && (!turn || draw(it, 2)); turn++)
        it->call.sizes[1 + draw(it, others)] =
            draw(it, 3) ? 1 + draw_magnitude(it, 7) : labs(draw_constant(it));
}

static void change_counts(struct mutation *it) {
    int64_t high = draw(it, 3) ? 1 + draw_magnitude(it, 9) : labs(draw_constant(it));
    int64_t kind = draw(it, 2) ? COUNTS_SHARED : draw(it, COUNTS_SKEWED + 1);
    it->call.counts = (struct counts){kind, kind == COUNTS_SHARED ? high : draw(it, 2), high};
}

static struct stride draw_stride(struct mutation *it) {
    static const int64_t usual[] = {0, 0, 1, -1, -1, 2, 2, 3, 3, 4, -2};
    if (draw(it, 4))
        return (struct stride){usual[draw(it, COUNT_OF(usual))], 0};
    int64_t sign = draw(it, 3) ? 1 : -1;
    return draw(it, 2) ? (struct stride){sign * (1 + draw_magnitude(it, 4)), 0}
                       : (struct stride){0, sign * (labs(draw_constant(it)) % (WIDEST_STEP + 1))};
}

/* What is in place stays so. */
static void give_stride(struct call *call, int operand, struct stride stride) {
    if (can_stride(call, operand))
        set_stride(call, operand, stride);
    if (call->in_place != NONE && (operand == call->in_place || operand == call->op->output))
        call->steps[call->in_place] = call->steps[call->op->output] = call->steps[operand];
}

static void change_step(struct mutation *it) {
    give_stride(&it->call, (int)draw(it, it->call.op->count), draw_stride(it));
}

static void change_all_steps(struct mutation *it) {
    struct stride stride = draw_stride(it);
    set_input_strides(&it->call, stride);
    if (it->call.in_place != NONE || draw(it, 2))
        set_output_strides(&it->call, stride);
}

struct call shifted(struct sweep *sweep, struct call call) {
    EACH_OPERAND (i, call.op)
        if (!call.gaps[i])
            call.gaps[i] = call.op->operands[i].dtype->part->size * sweep_random(sweep, 16);
    return call;
}

/* Within a line, across the end of a page, or anywhere in a page; alone or all alike. */
static void change_place(struct mutation *it) {
    int operand = (int)draw(it, it->call.op->count + 2);
    int64_t gaps[] = {0, draw(it, 64), draw(it, 64), PAGE - draw_magnitude(it, 8), draw(it, PAGE)};
    int64_t gap = gaps[draw(it, COUNT_OF(gaps))];
    bool whole_items = draw(it, 4);
    EACH_OPERAND (i, it->call.op)
        if (i == operand || operand >= it->call.op->count)
            it->call.gaps[i] = whole_items ? gap & -item_size(it->call.op, i) : gap;
}

static void change_offsets(struct mutation *it) {
    it->call = shifted(it->sweep, it->call);
}

/* Each degree of misalignment is as likely. */
static void change_to_odd_addresses(struct mutation *it) {
    EACH_OPERAND (i, it->call.op)
        if (draw(it, 3))
            it->call.gaps[i] = ((2 * draw(it, 32) + 1) << draw(it, 4)) % BUFFER_ALIGNMENT;
}

static void change_end(struct mutation *it) {
    struct call *call = &it->call;
    call->at_end ^= draw(it, 2) ? all_operands(call->op) : 1 << draw(it, call->op->count);
    EACH_OPERAND (i, call->op)
        call->gaps[i] = draw(it, 4) ? 0 : call->gaps[i];
}

static void change_sharing(struct mutation *it) {
    struct call *call = &it->call;
    int input = draw_input(it), way = (int)draw(it, 8);
    if (way < 4 && op_can_share(call->op, input) && call_has_array(call, input)) {
        *call = in_place(*call, input);
    } else if (way == 4) {
        call->beside = call->beside == NONE && op_can_share(call->op, input) ? input : NONE;
    } else if (way == 5) {
        call->twins = call->op->inputs > 1 ? 1 << input | 1 << draw_input(it) : 0;
    } else {
        call->in_place = call->beside = NONE;
        call->twins = call->ahead = 0;
    }
}

static void change_to_fold(struct mutation *it) {
    if (!(it->sweep->contract.words & WORD_UFUNC) || !op_can_fold(it->call.op))
        return;
    it->call.steps[0] *= draw(it, 2);
    it->call = in_place(it->call, 0);
    it->call.ahead = it->call.steps[0] != 0;
}

/* A medley takes time to make, so short calls share one for a while. */
static void change_pattern(struct mutation *it) {
    struct call *call = &it->call;
    bool repeats = call->n > PATTERN_PERIOD;
    call->pattern = draw(it, 2)   ? draw(it, repeats ? PERIODIC_PATTERNS : PATTERN_COUNT)
                    : draw(it, 2) ? PATTERN_SPECIAL
                                  : PATTERN_MEDLEY;
    call->seed = it->sweep->plain.seed;
    if (call->pattern == PATTERN_MEDLEY)
        call->seed += it->sweep->scores->calls / (call->n > 32 * PATTERN_PERIOD ? 1 : 128);
    call->first = draw(it, 1 << 30);
    if (draw(it, 2))
        *call = without_plants(*call);
}

static void change_flavour(struct mutation *it) {
    it->call = with_flavour(it->sweep, it->call, (int)draw(it, DATA_FLAVOURS));
}

/* A special value, one that people type, or one with its high or low bits clear. */
static uint64_t draw_value(struct mutation *it, int operand) {
    const struct dtype *part = it->call.op->operands[operand].dtype->part;
    const struct specials *specials = specials_of(part);
    uint64_t bits = random_next(&it->sweep->random) & all_bits(part);
    int64_t way = draw(it, 8), shift = draw(it, 8 * part->size);
    if (operand == it->call.op->counts)
        return (uint64_t)(way < 3 ? 0 : way < 6 ? draw_magnitude(it, 10) : labs(draw_constant(it)));
    if (way < 5 || part->kind == 'b')
        return specials->values[draw(it, way < 3 ? specials->most_telling : specials->count)];
    if (way == 5)
        return (draw(it, 2) ? bits >> shift : bits << shift) & all_bits(part);
    int64_t number = way == 6 ? draw_constant(it) : draw(it, 16) - 4;
    if (!is_float(part))
        return (uint64_t)number & all_bits(part);
    bits = 0;
    element_from_double((double)number, part, &bits);
    return bits;
}

/* In parts, near either end, or where the array may be split, as often as anywhere. */
static int64_t draw_place(struct mutation *it, int operand) {
    const struct operand *described = &it->call.op->operands[operand];
    int64_t parts = dtype_parts(described->dtype);
    if (call_has_array(&it->call, operand) || operand == it->call.op->counts)
        parts *= (int64_t)MIN(operand_elements(described, it->call.sizes), 0x1p40);
    int64_t inward = draw(it, 3) ? draw_magnitude(it, 7) % MAX(parts, 1) : draw(it, parts);
    int64_t pieces = 2 + draw(it, 7);
    if (draw(it, 6) == 0)
        return MAX(parts / pieces * (1 + draw(it, pieces - 1)) - draw(it, 3), 0);
    return draw(it, 2) ? inward : MAX(parts - 1 - inward, 0);
}

static int draw_planted(struct mutation *it) {
    return op_has_counts(it->call.op) ? it->call.op->counts : draw_input(it);
}

static void change_one_value(struct mutation *it) {
    int operand = draw_planted(it);
    int64_t at = draw_place(it, operand);
    bool decides = it->call.op->decider != DECIDED_BY_ALL && draw(it, 2);
    call_plant(&it->call, operand, at, 1,
               decides ? sweep_decider(it->sweep) : draw_value(it, operand));
}

/* Zeros, NaNs or infinities that meet, or that a reduction must choose between. */
static void change_pair_of_values(struct mutation *it) {
    int64_t at = draw_place(it, op_main_operand(it->call.op)), kind = 2 * draw(it, 4);
    if (!it->call.op->inputs || op_has_counts(it->call.op))
        return;
    for (int i = 0; i < MAX(it->call.op->inputs, 2); i++) {
        int operand = i % it->call.op->inputs;
        at = i == operand ? at : draw_place(it, operand);
        call_plant(&it->call, operand, call_has_array(&it->call, operand) ? at : 0, 1,
                   specials_for(it->call.op, operand)->values[kind + draw(it, 2)]);
    }
}

/* A vector, a block or a whole array of one value is what a shortcut looks for. */
static void change_run_of_values(struct mutation *it) {
    int operand = draw_planted(it);
    int64_t length = (int64_t)2 << draw(it, draw(it, 2) ? 7 : 13), at = draw_place(it, operand);
    bool whole = draw(it, 3) == 0, all_inputs = draw(it, 2) && !op_has_counts(it->call.op);
    if (whole)
        it->call = without_plants(it->call);
    EACH_INPUT (i, it->call.op)
        if (i == operand || (all_inputs && call_has_array(&it->call, i)))
            call_plant(&it->call, i, whole ? 0 : at / length * length, whole ? INT64_MAX : length,
                       draw_value(it, i));
}

static void change_scalars(struct mutation *it) {
    EACH_INPUT (i, it->call.op)
        if (!call_has_array(&it->call, i) && !op_has_counts(it->call.op) && draw(it, 3))
            call_plant(&it->call, i, 0, 1, draw_value(it, i));
}

static void change_strategy(struct mutation *it) {
    if (it->sweep->kernels->takes_strategy)
        it->call.strategy = draw(it, 1 + strategy_count());
}

static void change_counts_if_any(struct mutation *it) {
    if (op_has_counts(it->call.op))
        change_counts(it);
}

/* In the order in which they are made, each with its chance while it keeps to the path. */
static const struct {
    void (*make)(struct mutation *it);
    double chance;
} changes[KINDS_OF_CHANGE] = {{change_length, 0.1},
                              {change_tail, 0.6},
                              {change_blocks, 0.25},
                              {change_other_size, 0.3},
                              {change_counts_if_any, 0.3},
                              {change_all_steps, 0.08},
                              {change_step, 0.2},
                              {change_sharing, 0.2},
                              {change_to_fold, 0.05},
                              {change_offsets, 0.25},
                              {change_place, 0.2},
                              {change_to_odd_addresses, 0.15},
                              {change_end, 0.25},
                              {change_pattern, 0.5},
                              {change_run_of_values, 0.12},
                              {change_flavour, 0.2},
                              {change_scalars, 0.5},
                              {change_one_value, 0.2},
                              {change_pair_of_values, 0.08},
                              {change_strategy, 0.4}};

static double share_that_stayed(const struct experience *experience, int kind) {
    return (1 + experience->stayed[kind]) /
           (1.25 + experience->stayed[kind] + experience->left[kind]);
}

/* The changes that have left the path before take most of the blame. */
void learn(struct experience *experience, bool stayed) {
    double blame[KINDS_OF_CHANGE], total = 0;
    for (int kind = 0; kind < KINDS_OF_CHANGE; kind++)
        total += blame[kind] =
            experience->latest >> kind & 1 ? 1 - share_that_stayed(experience, kind) : 0;
    for (int kind = 0; kind < KINDS_OF_CHANGE; kind++)
        if (blame[kind] > 0)
            *(stayed ? &experience->stayed[kind] : &experience->left[kind]) +=
                stayed ? 1 : blame[kind] / total;
}

/* No change is given up, since the paths next door are found by leaving this one. */
struct call mutated(struct sweep *sweep, const struct constants *constants,
                    struct experience *experience, struct call call) {
    struct mutation it = {sweep, constants, call};
    for (experience->latest = 0; !experience->latest;)
        for (int kind = 0; kind < KINDS_OF_CHANGE; kind++) {
            double chance = changes[kind].chance * (0.2 + share_that_stayed(experience, kind));
            if ((double)draw(&it, 1000) >= 1000 * chance)
                continue;
            memcpy(&call, &it.call, sizeof call);
            changes[kind].make(&it);
            experience->latest |=
                (unsigned)(memcmp(&call, &it.call, offsetof(struct call, given)) != 0) << kind;
        }
    if (it.call.pattern < PERIODIC_PATTERNS)
        it.call.first = draw(&it, 6 * PATTERN_PERIOD);
    return it.call;
}

/* Two counts change places, so that their total stays. */
struct call revalued(struct sweep *sweep, struct call call) {
    enum { TRIES = 64 };
    if (!op_has_counts(call.op)) {
        call.first += 1 + sweep_random(sweep, PATTERN_PERIOD - 1);
        return call;
    }
    call.pattern = call.pattern == PATTERN_SPECIAL ? sweep->plain.pattern : PATTERN_SPECIAL;
    for (int turn = 0; turn < TRIES && call.n > 1; turn++) {
        int64_t i = sweep_random(sweep, call.n), j = sweep_random(sweep, call.n);
        int64_t at_i = call_count(&call, i), at_j = call_count(&call, j);
        if (at_i != at_j) {
            call_plant(&call, call.op->counts, i, 1, (uint64_t)at_j);
            call_plant(&call, call.op->counts, j, 1, (uint64_t)at_i);
            break;
        }
    }
    return call;
}

struct call redrawn(struct sweep *sweep, const struct constants *constants, struct call call) {
    struct mutation it = {sweep, constants, call};
    bool alike = draw(&it, 3) == 0;
    EACH_OPERAND (i, call.op)
        if (draw(&it, alike ? 4 : 2) == 0)
            give_stride(&it.call, i,
                        alike ? (struct stride){i >= call.op->output, 0} : draw_stride(&it));
    if (alike)
        change_all_steps(&it);
    if (draw(&it, 3) == 0)
        change_sharing(&it);
    if (draw(&it, 3) == 0)
        change_place(&it);
    if (draw(&it, 3) == 0)
        change_scalars(&it);
    change_other_size(&it);
    change_counts_if_any(&it);
    return it.call;
}
