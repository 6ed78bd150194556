#include "call/call.h"

#include <sys/param.h>

#include "core/random.h"

enum { LONGEST_INTERLEAVED = 4096, LARGEST_GAP = 1 << 16, LARGEST_COUNT = 1 << 30 };
#define LONGEST ((int64_t)1 << 34)
#define FARTHEST_STEP ((int64_t)3 << 32)

/* A step that a kernel has no business reading, so that nothing right may come of it. */
enum { JUNK_STEP = -12345 };

struct call call_plain(const struct op *op) {
    struct call call = {.op = op, .in_place = NONE, .beside = NONE};
    for (int i = 1; i < op->size_count; i++)
        call.sizes[i] = op->sizes[i].usual;
    EACH_OPERAND (i, op)
        call.steps[i] = usual_step(&op->operands[i]);
    if (op_has_counts(op))
        call.counts = (struct counts){COUNTS_SHARED, 2, 2};
    return call;
}

void call_plant(struct call *call, int operand, int64_t at, int64_t count, uint64_t bits) {
    struct plant *plant = call->plants;
    while (plant->count && plant < call->plants + MAX_PLANTS - 1)
        plant++;
    if (count > 0)
        *plant = (struct plant){operand, at, count, (int64_t)bits};
}

struct call without_plants(struct call call) {
    memset(call.plants, 0, sizeof call.plants);
    return call;
}

int64_t call_count(const struct call *call, int64_t index) {
    struct counts counts = call->counts;
    int64_t count = counts.low;
    if (counts.kind == COUNTS_SHARED)
        return count;
    uint64_t state = (uint64_t)call->seed * 0xd1342543de82ef95 +
                     (uint64_t)(call->first + index) * 0x632be59bd9b4e019;
    count += (int64_t)random_below(&state, (uint64_t)(counts.high - counts.low + 1));
    if (counts.kind == COUNTS_SPARSE && random_below(&state, 8))
        count = 0;
    if (counts.kind == COUNTS_SKEWED && random_below(&state, 32))
        count %= 3;
    for (const struct plant *p = call->plants; p->count; p++)
        if (index >= p->at && index - p->at < p->count)
            count = p->bits;
    return count;
}

int call_leader(const struct call *call, int operand) {
    if (!(call->twins >> operand & 1))
        return operand;
    int leader = __builtin_ctzll((uint64_t)call->twins);
    for (int i = leader + 1; i < call->op->inputs; i++)
        if (call->twins >> i & 1 && labs(call->steps[i]) > labs(call->steps[leader]))
            leader = i;
    return leader;
}

static int64_t total_of_counts(const struct call *call) {
    if (call->values != VALUES_OF_PATTERN)
        return call->sizes[SIZE_TOTAL];
    if (call->counts.kind == COUNTS_SHARED)
        return call->n * call->counts.low;
    int64_t total = 0;
    for (int64_t i = 0; i < call->n; i++)
        total += call_count(call, i);
    return total;
}

static void measure(const struct call *call, struct layout *layout, int index) {
    const struct op *op = call->op;
    const struct operand *operand = &op->operands[index];
    bool is_shared_count = index == op->counts && call->counts.kind == COUNTS_SHARED;
    bool is_patterned = call->values == VALUES_OF_PATTERN;
    ptrdiff_t step = is_shared_count ? 0 : call->steps[index];
    int64_t length = 1;
    for (int i = 0; i < operand->rank && step; i++)
        length *= dimension_length(operand->shape[i], layout->sizes);
    length += call->ahead && (index == call->in_place || index == op->output);
    layout->extents[index] = (struct extent){operand->dtype, length, step,
                                             .far = is_patterned && labs(step) >= FAR_STEP};
    bool is_unused = op_has_counts(op) && index != op->counts;
    layout->steps[index] = !is_unused ? step : is_patterned ? JUNK_STEP : 0;
}

static void place(const struct call *call, struct layout *layout, int operand) {
    int output = call->op->output, leader = call_leader(call, operand);
    struct extent *extent = &layout->extents[operand];
    int64_t reach = extent->length ? (extent->length - 1) * labs(extent->step) : 0;
    extent->bytes = extent->length ? reach + extent->dtype->size : 0;
    extent->home = leader == call->in_place || leader == call->beside ? output : leader;
    int64_t gap = call->gaps[extent->home];
    if (leader == call->beside)
        gap += layout->extents[output].bytes;
    extent->low = call->at_end >> extent->home & 1 ? -gap - extent->bytes : gap;
    extent->first = extent->low + (extent->step < 0 ? reach : 0);
}

void call_layout(const struct call *call, struct layout *layout) {
    const struct op *op = call->op;
    memcpy(layout->sizes, call->sizes, sizeof layout->sizes);
    if (op_has_counts(op))
        layout->sizes[SIZE_TOTAL] = total_of_counts(call);
    for (int operand = op->count - 1; operand >= 0; operand--) { /* outputs first */
        measure(call, layout, operand);
        place(call, layout, operand);
    }
    for (int operand = 0; call->twins && operand < op->inputs; operand++) {
        struct extent *extent = &layout->extents[operand];
        int64_t shift = layout->extents[call_leader(call, operand)].first - extent->first;
        extent->first += shift;
        extent->low += shift;
    }
}

double layout_elements(const struct op *op, const struct layout *layout) {
    double elements = (double)layout->sizes[SIZE_LENGTH];
    EACH_OPERAND (i, op)
        elements += (double)layout->extents[i].length;
    return elements;
}

void call_align(struct call *call, int operand, int offset) {
    struct layout layout;
    call->gaps[operand] = 0;
    call_layout(call, &layout);
    int64_t move = offset - layout.extents[operand].first;
    call->gaps[operand] = (call->at_end >> operand & 1 ? -move : move) & (BUFFER_ALIGNMENT - 1);
}

static bool within(int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
}

/* Gives the largest count, or -1. */
static int64_t valid_counts(const struct call *call) {
    struct counts counts = call->counts;
    int64_t most = counts.high;
    for (const struct plant *p = call->plants; p->count; p++) {
        if (p->operand != call->op->counts || p->bits < 0)
            return -1;
        most = p->bits > most ? p->bits : most;
    }
    bool valid = within(counts.kind, COUNTS_SHARED, COUNTS_SKEWED) &&
                 within(counts.low, 0, counts.high) && most <= LARGEST_COUNT;
    return valid ? most : -1;
}

static bool has_valid_sizes(const struct call *call) {
    const struct op *op = call->op;
    double product = op_has_counts(op) ? (double)valid_counts(call) + 1 : 1;
    for (int i = 0; i < op->size_count; i++) {
        const struct size *size = &op->sizes[i];
        if (!within(call->sizes[i], size->least, MIN(LONGEST, size->most ?: LONGEST)) ||
            (size->multiple > 1 && call->sizes[i] % size->multiple))
            return false;
        product *= (double)call->sizes[i] + 1;
    }
    for (int i = 0; i < op->count && !op->elementwise; i++)
        if (operand_elements(&op->operands[i], call->sizes) > 0x1p44)
            return false;
    return product > 0 && product < 0x1p60;
}

/* A twin with a step of its own stays within its leader's span. */
static bool fits_in_leader(const struct call *call, int64_t step, int64_t widest) {
    return step == widest ||
           (labs(widest) < FAR_STEP && call->n > 0 && call->beside == NONE &&
            (!step || ((step < 0) == (widest < 0) && call->n <= LONGEST_INTERLEAVED)));
}

static int far_operands(const struct call *call) {
    int count = 0;
    EACH_OPERAND (i, call->op)
        count += call->steps[i] >= FAR_STEP || call->steps[i] <= -FAR_STEP;
    return count;
}

static bool is_valid_operand(const struct call *call, int operand) {
    const struct op *op = call->op;
    const struct operand *described = &op->operands[operand];
    int64_t step = call->steps[operand];
    int leader = call_leader(call, operand);
    bool shares = leader == call->in_place || leader == call->beside;
    if (!within(step, -FARTHEST_STEP, FARTHEST_STEP) ||
        !within(call->gaps[operand], 0, LARGEST_GAP) ||
        (!described->strided && step != usual_step(described)))
        return false;
    if (labs(step) >= FAR_STEP &&
        (call->n * far_operands(call) > MOST_FAR_ELEMENTS || call->beside != NONE))
        return false;
    if (call->twins >> operand & 1) { /* twins start where their leader does */
        const struct operand *first = &op->operands[leader];
        if (described->role != ROLE_INPUT || described->dtype != first->dtype ||
            !fits_in_leader(call, step, call->steps[leader]) || !op_has_one_length(op) ||
            (leader != operand && (operand == call->in_place || operand == call->beside)))
            return false;
    }
    if (shares &&
        !(op_can_share(op, leader) && (leader == call->beside || step == call->steps[op->output])))
        return false;
    return operand < op->output || described->rank == 0 || labs(step) >= described->dtype->size ||
           (step == 0 && call_folds(call));
}

static bool is_valid_fold(const struct call *call) {
    return op_can_fold(call->op) && call->in_place == 0 && !call->twins && call->beside == NONE &&
           within(call->ahead, 0, call->steps[0] != 0) && labs(call->steps[0]) < FAR_STEP;
}

bool call_is_valid(const struct call *call) {
    const struct op *op = call->op;
    bool valid = has_valid_sizes(call) && within(call->pattern, 0, PATTERN_COUNT - 1) &&
                 within(call->first, 0, INT64_MAX / 4) &&
                 within(call->twins, 0, (1 << op->inputs) - 1) &&
                 within(call->in_place, NONE, op->inputs - 1) &&
                 within(call->beside, NONE, op->inputs - 1) &&
                 (call->beside == NONE || call->beside != call->in_place) &&
                 (call_folds(call) ? is_valid_fold(call) : !call->ahead);
    for (int operand = 0; valid && operand < op->count; operand++)
        valid = is_valid_operand(call, operand);
    for (const struct plant *p = call->plants; p->count; p++)
        valid &= within(p->operand, 0, op->inputs - 1) && p->at >= 0 && p->count > 0;
    return valid;
}
