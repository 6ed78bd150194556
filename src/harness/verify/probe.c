#include "harness/verify/probe.h"

#include "core/random.h"

enum { LONGEST = 1 << 30, LONGEST_FAR = 256, LARGEST_GAP = 1 << 16 };
#define FARTHEST_STEP ((int64_t)3 << 32)

bool probe_can_stride(const struct probe *probe, int operand) {
    if (probe->op->kind == KIND_REPEAT)
        return false;
    if (operand == probe_output(probe))
        return !probe->op->reduction;
    return probe->op->kind != KIND_NAN_TO_NUM || operand == 0;
}

struct probe probe_plain(const struct formula *op, const struct dtype *dtype,
                         const struct test_case *like) {
    struct probe probe = {.op = op, .dtype = dtype, .in_place = NO_INPUT, .beside = NO_INPUT};
    if (op->kind == KIND_REPEAT) {
        struct counts counts = like ? like->counts : (struct counts){COUNTS_SHARED, 2, 2};
        if (counts.kind == COUNTS_SPARSE || counts.kind == COUNTS_SKEWED) /* a case has no range */
            counts = (struct counts){counts.kind, 1, counts.kind == COUNTS_SPARSE ? 4 : 500};
        probe.dtype = DTYPE(u8);
        probe.outer = 1;
        probe.chunk = like ? like->chunk : 1;
        memcpy(probe.counts, (int64_t[]){counts.kind, counts.low, counts.high},
               sizeof probe.counts);
    }
    for (int operand = 0; operand <= op->inputs; operand++) {
        bool bound = op->kind == KIND_CLIP && operand > 0 && operand < op->inputs;
        if (probe_can_stride(&probe, operand))
            probe.steps[operand] = like ? like->steps[operand] : bound ? 0 : dtype->size;
    }
    return probe;
}

void probe_plant(struct probe *probe, int operand, int64_t at, int64_t count, uint64_t bits) {
    struct plant *plant = probe->plants;
    while (plant->count && plant < probe->plants + MAX_PLANTS - 1)
        plant++;
    if (count > 0)
        *plant = (struct plant){operand, at, count, (int64_t)bits};
}

int64_t probe_count(const struct probe *probe, int64_t index) {
    int64_t low = probe->counts[1], count = low;
    if (probe->counts[0] == COUNTS_SHARED)
        return count;
    uint64_t state = (uint64_t)probe->seed * 0xd1342543de82ef95 +
                     (uint64_t)(probe->first + index) * 0x632be59bd9b4e019;
    count += (int64_t)random_below(&state, (uint64_t)(probe->counts[2] - low + 1));
    if (probe->counts[0] == COUNTS_SPARSE && random_below(&state, 8))
        count = 0;
    if (probe->counts[0] == COUNTS_SKEWED && random_below(&state, 32))
        count %= 3;
    for (const struct plant *p = probe->plants; p->count; p++)
        if (index >= p->at && index - p->at < p->count)
            count = p->bits;
    return count;
}

int probe_leader(const struct probe *probe, int operand) {
    return probe->twins >> operand & 1 ? __builtin_ctzll((uint64_t)probe->twins) : operand;
}

static void measure_repeat(const struct probe *probe, struct shape *shape) {
    bool shared = probe->counts[0] == COUNTS_SHARED;
    int64_t total = shared ? probe->n * probe->counts[1] : 0, row = probe->outer * probe->chunk;
    for (int64_t i = 0; i < probe->n && !shared; i++)
        total += probe_count(probe, i);
    memcpy(shape->dims, (ptrdiff_t[]){probe->outer, probe->n, probe->chunk, total},
           sizeof shape->dims);
    shape->steps[1] = shared ? 0 : sizeof(int64_t);
    shape->steps[0] = shape->steps[2] = -12345; /* unused, so nothing may come of them */
    shape->extents[0] = (struct extent){DTYPE(u8), row * probe->n, .step = 1};
    shape->extents[1] = (struct extent){DTYPE(i64), shared ? 1 : probe->n, .step = shape->steps[1]};
    shape->extents[2] = (struct extent){DTYPE(u8), row * total, .step = 1};
}

static void measure(const struct probe *probe, struct shape *shape) {
    memcpy(shape->dims, (ptrdiff_t[]){probe->n, -12345, -12345, -12345}, sizeof shape->dims);
    for (int operand = 0; operand <= probe_output(probe); operand++) {
        ptrdiff_t step = shape->steps[operand] = probe->steps[operand];
        shape->extents[operand] =
            (struct extent){formula_operand_dtype(probe->op, probe->dtype, operand),
                            step ? probe->n : 1, .step = step};
    }
}

static void place(const struct probe *probe, struct shape *shape, int operand) {
    int output = probe_output(probe), leader = probe_leader(probe, operand);
    struct extent *extent = &shape->extents[operand];
    int64_t reach = extent->length ? (extent->length - 1) * labs(extent->step) : 0;
    extent->bytes = extent->length ? reach + extent->dtype->size : 0;
    extent->home = leader == probe->in_place || leader == probe->beside ? output : leader;
    int64_t gap = probe->gaps[extent->home];
    if (leader == probe->beside)
        gap += shape->extents[output].bytes;
    extent->low = probe->at_end >> extent->home & 1 ? -gap - extent->bytes : gap;
    extent->first = extent->low + (extent->step < 0 ? reach : 0);
}

void probe_shape(const struct probe *probe, struct shape *shape) {
    (probe->op->kind == KIND_REPEAT ? measure_repeat : measure)(probe, shape);
    for (int operand = probe_output(probe); operand >= 0; operand--)
        place(probe, shape, operand);
}

struct contract probe_against(const struct probe *probe, const struct shape *shape,
                              struct contract contract) {
    if (!contract.relaxations)
        return contract;
    struct layout layout = {probe->op,    probe->dtype,         {0},
                            shape->steps, probe->in_place >= 0, probe->chunk};
    for (int operand = 0; operand <= probe_output(probe); operand++)
        layout.addresses[operand] = (uintptr_t)shape->extents[operand].first;
    return contract_against(contract, &layout);
}

void probe_align(struct probe *probe, int operand, int offset) {
    struct shape shape;
    probe->gaps[operand] = 0;
    probe_shape(probe, &shape);
    int64_t move = offset - shape.extents[operand].first;
    probe->gaps[operand] = (probe->at_end >> operand & 1 ? -move : move) & (BUFFER_ALIGNMENT - 1);
}

static bool within(int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
}

static bool is_valid_repeat(const struct probe *probe) {
    int64_t most = probe->counts[2];
    for (const struct plant *p = probe->plants; p->count; p++) {
        if (p->operand != 1 || !within(p->bits, 0, LONGEST))
            return false;
        most = p->bits > most ? p->bits : most;
    }
    double bytes = (double)(probe->outer + 1) * (double)(probe->chunk + 1) * (double)probe->n;
    return within(probe->outer, 0, LONGEST) && within(probe->chunk, 0, LONGEST) &&
           within(probe->counts[0], COUNTS_SHARED, COUNTS_SKEWED) &&
           within(probe->counts[1], 0, probe->counts[2]) && probe->counts[2] <= LONGEST &&
           bytes * ((double)most + 1) < 0x1p60 && !probe->twins;
}

static bool is_valid_operand(const struct probe *probe, int operand) {
    int64_t step = probe->steps[operand], output_step = probe->steps[probe_output(probe)];
    int size = probe_item_size(probe, operand), leader = probe_leader(probe, operand);
    bool shares = leader == probe->in_place || leader == probe->beside;
    if (!within(step, -FARTHEST_STEP, FARTHEST_STEP) ||
        !within(probe->gaps[operand], 0, LARGEST_GAP))
        return false;
    if (leader != operand && (operand == probe->in_place || operand == probe->beside))
        return false; /* twins lie where the first of them does */
    if (!probe_can_stride(probe, operand))
        return step == 0 && !shares && !(probe->twins >> operand & 1);
    if (labs(step) >= FAR_STEP && (probe->n > LONGEST_FAR || probe->beside != NO_INPUT))
        return false;
    return step == probe->steps[leader] && !(shares && probe->op->reduction) &&
           (leader != probe->in_place || step == output_step) &&
           (operand != probe_output(probe) || labs(step) >= size);
}

bool probe_is_valid(const struct probe *probe) {
    int inputs = probe->op->inputs;
    bool valid = within(probe->n, formula_needs_elements(probe->op), LONGEST) &&
                 within(probe->pattern, 0, PATTERN_COUNT - 1) &&
                 within(probe->first, 0, INT64_MAX / 4) &&
                 within(probe->twins, 0, (1 << inputs) - 1) &&
                 within(probe->in_place, NO_INPUT, inputs - 1) &&
                 within(probe->beside, NO_INPUT, inputs - 1) &&
                 (probe->beside == NO_INPUT || probe->beside != probe->in_place);
    for (int operand = 0; valid && operand <= inputs; operand++)
        valid = is_valid_operand(probe, operand);
    for (const struct plant *p = probe->plants; p->count; p++)
        valid &= within(p->operand, 0, inputs - 1) && p->at >= 0 && p->count > 0;
    return valid && (probe->op->kind != KIND_REPEAT || is_valid_repeat(probe));
}
