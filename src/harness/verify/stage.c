#include "harness/verify/stage.h"

#include <sys/param.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"
#include "harness/view.h"

enum { MARGIN = 256, FAR_MARGIN = 64 };

static bool buffer_reserve(struct buffer *buffer, int64_t bytes) {
    if ((size_t)bytes < buffer->size)
        return true;
    free(buffer->bytes);
    buffer->size = (size_t)bytes + (1 << 16);
    buffer->bytes = malloc(buffer->size);
    if (!buffer->bytes)
        buffer->size = 0;
    return buffer->bytes || FAIL("out of memory for %s", bytes_label((double)bytes).text);
}

static bool is_far(const struct extent *extent) {
    return labs(extent->step) >= FAR_STEP;
}

static bool overlaps_itself(const struct extent *extent) {
    return extent->step && labs(extent->step) < extent->dtype->size;
}

/* Whether one period of the inputs, and of the answer, stands for them all. */
static bool can_tile(const struct stage *stage) {
    const struct probe *probe = &stage->probe;
    bool can = probe->pattern < PERIODIC_PATTERNS;
    if (!formula_is_elementwise(probe->op))
        return can;
    for (int operand = 0; operand < probe->op->inputs; operand++)
        can &= !overlaps_itself(&stage->shape.extents[operand]);
    for (const struct plant *p = probe->plants; p->count; p++)
        can &= probe->steps[p->operand] == 0;
    return can;
}

static bool fill_values(struct stage *stage, struct series series, int64_t first, int64_t count,
                        char *to) {
    if ((int)series.pattern >= PERIODIC_PATTERNS) {
        pattern_fill(&series, (uint64_t)first, count, to);
        return true;
    }
    struct pool_of_values *pool = &stage->pools[series.pattern][series.operand];
    int size = series.part->size, period = PATTERN_PERIOD * size;
    if (pool->series.op != series.op || pool->series.part != series.part ||
        pool->series.seed != series.seed) {
        if (!buffer_reserve(&pool->buffer, 2 * period))
            return false;
        pool->series = series;
        pattern_fill(&series, 0, PATTERN_PERIOD, pool->buffer.bytes);
        memcpy(pool->buffer.bytes + period, pool->buffer.bytes, (size_t)period);
    }
    struct view from = {pool->buffer.bytes + first % PATTERN_PERIOD * size, size, PATTERN_PERIOD,
                        series.part};
    view_tile((struct view){to, size, count, series.part}, from, false);
    return true;
}

static void apply_plants(const struct probe *probe, int operand, struct view view) {
    int64_t parts = view.length * dtype_parts(view.dtype);
    for (const struct plant *p = probe->plants; p->count; p++)
        for (int64_t i = p->at; p->operand == operand && i < parts && i - p->at < p->count; i++)
            store_bits(view_part(view, i), view.dtype->part->size, (uint64_t)p->bits);
}

/* Repeat copies bytes, but special ones are those of the float that a chunk may be made of. */
static const struct dtype *value_type(const struct probe *probe, const struct extent *extent) {
    if (probe->op->kind != KIND_REPEAT || probe->pattern == PATTERN_ORDINARY)
        return extent->dtype->part;
    return probe->chunk % 8 == 0 ? DTYPE(f64) : probe->chunk % 4 == 0 ? DTYPE(f32) : DTYPE(f16);
}

static bool make_tile(struct stage *stage, int operand, int64_t most) {
    const struct extent *extent = &stage->shape.extents[operand];
    int64_t length = MIN(extent->length, most), size = extent->dtype->size;
    if (!buffer_reserve(&stage->buffers[operand], length * size + (int64_t)sizeof(uint64_t)))
        return false;
    stage->tiles[operand] = (struct view){stage->buffers[operand].bytes, extent->step ? size : 0,
                                          length, extent->dtype};
    return true;
}

static bool make_input_tile(struct stage *stage, int operand, bool tiled) {
    const struct probe *probe = &stage->probe;
    bool are_counts = probe->op->kind == KIND_REPEAT && operand == 1;
    if (!make_tile(stage, operand, tiled && !are_counts ? PATTERN_PERIOD : INT64_MAX))
        return false;
    struct view tile = stage->tiles[operand];
    for (int64_t i = 0; are_counts && i < tile.length; i++)
        store_bits(tile.at + i * tile.step, sizeof(int64_t), (uint64_t)probe_count(probe, i));
    if (are_counts)
        return true;
    struct series series = {probe->op, value_type(probe, &stage->shape.extents[operand]),
                            (enum pattern)probe->pattern, (uint64_t)probe->seed,
                            probe_leader(probe, operand)};
    int64_t count = howmany(tile.length * tile.dtype->size, series.part->size);
    if (!fill_values(stage, series, probe->first * dtype_parts(tile.dtype), count, tile.at))
        return false;
    if (!probe->op->reduction) /* whose plants do not repeat with the tile */
        apply_plants(probe, series.operand, tile);
    return true;
}

static bool place_far(struct stage *stage, int operand) {
    const struct extent *extent = &stage->shape.extents[operand];
    char *low = remote_address(extent->home) + 2048 + (extent->low & (BUFFER_ALIGNMENT - 1));
    stage->args[operand] = low + (extent->first - extent->low);
    stage->placed[operand].at = stage->args[operand];
    /* With a margin, since a kernel may read between its elements. */
    for (int64_t i = 0; i < extent->length; i++)
        if (!touch_remote(low + i * labs(extent->step) - FAR_MARGIN, 3 * (size_t)FAR_MARGIN))
            return false;
    return true;
}

struct surroundings {
    const struct region *region;
    char *edge;        /* that the extents are measured from */
    char *start, *end; /* the operands there, with a margin */
};

static bool open_home(struct stage *stage, int home, struct surroundings *around) {
    const struct probe *probe = &stage->probe;
    int64_t used = probe->gaps[home] + stage->shape.extents[home].bytes + MARGIN;
    if (home == probe_output(probe) && probe->beside != NO_INPUT)
        used += stage->shape.extents[probe->beside].bytes;
    const struct region *region = arena_open(&stage->arenas[home], (size_t)used);
    if (!region)
        return false;
    bool at_end = probe->at_end >> home & 1;
    char *edge = region->start + (at_end ? region->size : 0);
    *around =
        (struct surroundings){region, edge, edge - (at_end ? used : 0), edge + (at_end ? 0 : used)};
    return true;
}

/* What lies between and around an input's elements: in turn a NaN, a number that overflows, one
 * with no root, zero, and the integers that would decide a max or a min. */
static void poison(const struct stage *stage, const struct surroundings *around, int operand) {
    static const unsigned char poisons[] = {0xff, 0x7f, 0xfe, 0x00, 0x80, 0x7d};
    unsigned char value = poisons[stage->probe.first % (int64_t)COUNT_OF(poisons)];
    const struct extent *extent = &stage->shape.extents[operand];
    char *low = around->edge + extent->low;
    char *high = labs(extent->step) > extent->dtype->size ? low : low + extent->bytes;
    memset(around->start, value, (size_t)(low - around->start));
    memset(high, value, (size_t)(around->end - high));
}

static void fill_input(struct stage *stage, int operand) {
    struct view placed = stage->placed[operand];
    view_tile(placed, stage->tiles[operand], false);
    if (stage->probe.op->reduction)
        apply_plants(&stage->probe, probe_leader(&stage->probe, operand), placed);
    else if (overlaps_itself(&stage->shape.extents[operand])) /* its values have changed */
        view_tile(stage->tiles[operand], placed, false);
}

/* The output comes first, since inputs may lie in its memory. */
static bool place_operands(struct stage *stage) {
    int output = probe_output(&stage->probe);
    struct surroundings homes[MAX_OPERANDS] = {0};
    for (int turn = 0; turn <= output; turn++) {
        int operand = turn ? turn - 1 : output;
        const struct extent *extent = &stage->shape.extents[operand];
        struct surroundings *around = &homes[extent->home];
        stage->placed[operand] = (struct view){NULL, extent->step, extent->length, extent->dtype};
        if (is_far(extent) ? !place_far(stage, operand)
                           : extent->home == operand && !open_home(stage, operand, around))
            return false;
        if (around->region)
            stage->args[operand] = stage->placed[operand].at = around->edge + extent->first;
        if (around->region && extent->home != output)
            stage->args[operand] += around->region->to_read_only;
        if (around->region && extent->home == operand && operand != output)
            poison(stage, around, operand);
        if (operand != output && (extent->home == operand || overlaps_itself(extent)))
            fill_input(stage, operand);
    }
    for (int operand = 0; operand < output; operand++)
        if (homes[operand].region)
            arena_lock(&stage->arenas[operand], homes[operand].region);
    stage->fence_start = homes[output].start;
    stage->fence_end = homes[output].end;
    return true;
}

/* An elementwise answer is worked out for one tile; the others need their whole input. */
static bool find_answer(struct stage *stage, bool tiled) {
    const struct probe *probe = &stage->probe;
    int output = probe_output(probe);
    bool elementwise = formula_is_elementwise(probe->op);
    if (!make_tile(stage, output, elementwise && tiled ? PATTERN_PERIOD : INT64_MAX))
        return false;
    char *args[MAX_OPERANDS] = {0};
    ptrdiff_t steps[MAX_OPERANDS] = {0}, length = stage->tiles[output].length;
    for (int operand = 0; operand <= output; operand++) {
        struct view view =
            (elementwise || operand == output ? stage->tiles : stage->placed)[operand];
        args[operand] = view.at;
        steps[operand] = view.step;
    }
    stage->reference = *impl_slot(reference_impl(), probe->op, probe->dtype);
    stage->reference.call(args, elementwise ? &length : stage->shape.dims, steps,
                          stage->reference.data);
    return true;
}

bool stage_set(struct stage *stage, const struct probe *probe, const struct shape *shape) {
    stage->probe = *probe;
    stage->shape = *shape;
    bool tiled = can_tile(stage);
    for (int operand = 0; operand < probe_output(probe); operand++)
        if (!make_input_tile(stage, operand, tiled))
            return false;
    return place_operands(stage) && find_answer(stage, tiled);
}

static void release_buffer(struct buffer *buffer) {
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

void stage_trim(struct stage *stage, size_t most_bytes) {
    for (int operand = 0; operand < MAX_OPERANDS; operand++) {
        if (stage->arenas[operand].large.size > most_bytes)
            arena_release_large(&stage->arenas[operand]);
        if (stage->buffers[operand].size > most_bytes)
            release_buffer(&stage->buffers[operand]);
    }
}

void stage_release(struct stage *stage) {
    stage_trim(stage, 0);
    for (int operand = 0; operand < MAX_OPERANDS; operand++)
        arena_release(&stage->arenas[operand]);
    for (int pattern = 0; pattern < PERIODIC_PATTERNS; pattern++)
        for (int operand = 0; operand < MAX_INPUTS; operand++)
            free(stage->pools[pattern][operand].buffer.bytes);
    memset(stage, 0, sizeof *stage);
}
