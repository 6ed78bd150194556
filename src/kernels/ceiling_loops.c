/* The ceiling's loops at one vector width. Compiled once for each ISA; VEC_DTYPE is u8. They use
 * none of the kernels' drivers, so that a slow driver cannot lower the ceiling with it. */
#include "kernels/ceiling_way.h"
#include "kernels/names.h"
#include "kernels/vec/strided.h"

enum { LINE = 64 };

/* An operand as evenly spaced accesses, walked upwards: whole aligned lines, or where it has wide
 * gaps, the start of each element. */
struct stream {
    char *at, *end;
    ptrdiff_t step;
    bool whole_lines;
};

/* A unit of accesses is the least that the loops do at once. The hardware follows each instruction
 * by its own stride, so across gaps it looks further ahead when there are more of them. */
enum { UNIT_LINES = 4, UNIT_ELEMENTS = 16 };

INLINE struct stream stream_of(char *operand, struct span span, bool is_output) {
    char *start = operand + span.start, *end = start + span.bytes;
    if (is_output && !span.contiguous) /* an element in each line, since the gaps must stay */
        return (struct stream){start, end, span.step * (span.step < LINE ? LINE / span.step : 1),
                               0};
    if (span.step > LINE)
        return (struct stream){start, end - (sizeof(float) - 1), span.step, false};
    return (struct stream){start + -(uintptr_t)start % LINE, end - (uintptr_t)end % LINE, LINE, 1};
}

INLINE void read_access(const char *p, bool whole_line) {
    typedef vec any_vec __attribute__((may_alias));
    typedef float any_float __attribute__((may_alias, aligned(1)));
    if (!whole_line) { /* AMD keeps more loads in flight for vector registers than for others */
        (void)*(const volatile any_float *)p;
        return;
    }
    UNROLLED
    for (int k = 0; k < LINE / VEC_BYTES; k++)
        (void)((const volatile any_vec *)p)[k];
}

INLINE void write_access(char *p, bool whole_line, bool streaming, vec filler) {
    if (!whole_line) {
        *p = 1;
        return;
    }
    UNROLLED
    for (ptrdiff_t at = 0; at < LINE; at += VEC_BYTES)
        (streaming ? store_streaming : store)(p + at, filler);
}

/* All that is left of a stream. */
INLINE void read_rest(struct stream in) {
    if (in.whole_lines) {
        UNROLLED_BY(4)
        for (; in.at < in.end; in.at += LINE)
            read_access(in.at, true);
    } else {
        for (; in.at < in.end; in.at += in.step)
            read_access(in.at, false);
    }
}

INLINE void write_rest(struct stream out) {
    const vec filler = constant(1); /* or GCC calls memset */
    if (out.whole_lines) {
        UNROLLED_BY(4)
        for (; out.at < out.end; out.at += LINE)
            write_access(out.at, true, false, filler);
    } else {
        for (; out.at < out.end; out.at += out.step)
            write_access(out.at, false, false, filler);
    }
}

/* The operands advance together. The first leads, a unit a pass; it is the output if there is one.
 * Each other earns `share` of a unit a pass, in 1/WHOLE_UNIT, and moves when it has a whole one. */
enum { WHOLE_UNIT = 1 << 16, MAX_STREAMS = CEILING_MAX_INPUTS + 1, MAX_FRONTS = 4 };

struct front {
    char *at[MAX_STREAMS];
    ptrdiff_t earned[MAX_STREAMS];
};

struct walk {
    struct stream streams[MAX_STREAMS];
    ptrdiff_t share[MAX_STREAMS];
    struct front fronts[MAX_FRONTS];
    ptrdiff_t passes; /* on each front */
    int count;
    bool writes;
};

/* Constants where they can be, to keep a loop tight. */
struct loop_shape {
    int count;
    bool writes, streaming, all_lines, prefetches;
};

INLINE char *move_accesses(char *p, ptrdiff_t step, bool lines, struct loop_shape shape, bool write,
                           ptrdiff_t ahead, vec filler) {
    const int unit = lines ? UNIT_LINES : UNIT_ELEMENTS;
    UNROLLED
    for (int k = 0; k < unit; k++, p = lines ? p + LINE : opaque_offset(p, step)) {
        if (shape.prefetches && !(write && shape.streaming))
            __builtin_prefetch(p + ahead * step);
        if (write)
            write_access(p, lines, shape.streaming, filler);
        else
            read_access(p, lines);
    }
    return p;
}

INLINE char *move_unit(char *p, struct stream stream, struct loop_shape shape, bool write,
                       ptrdiff_t ahead, vec filler) {
    if (shape.all_lines || stream.whole_lines)
        return move_accesses(p, LINE, true, shape, write, ahead, filler);
    return move_accesses(p, stream.step, false, shape, write, ahead, filler);
}

INLINE void advance(struct front *front, const struct walk *walk, struct loop_shape shape,
                    ptrdiff_t passes, ptrdiff_t ahead) {
    const vec filler = constant(1);
    ROLLED
    for (; passes > 0; passes--) {
        UNROLLED_BY(2)
        for (int k = 1; k < shape.count; k++) {
            ROLLED
            for (front->earned[k] += walk->share[k]; front->earned[k] >= WHOLE_UNIT;
                 front->earned[k] -= WHOLE_UNIT)
                front->at[k] = move_unit(front->at[k], walk->streams[k], shape, 0, ahead, filler);
        }
        front->at[0] =
            move_unit(front->at[0], walk->streams[0], shape, shape.writes, ahead, filler);
    }
}

/* The copies stay in registers, where the stores to the output cannot reach them. */
INLINE void walk_as(struct walk *shared, const struct ceiling_way *way, struct loop_shape shape) {
    enum { BURST_PASSES = 2 };
    struct walk walk;
    UNROLLED_BY(3)
    for (int k = 0; k < shape.count; k++)
        walk.streams[k] = shared->streams[k], walk.share[k] = shared->share[k];
    const ptrdiff_t fronts = way->fronts, ahead = way->prefetch_bytes / LINE;
    const ptrdiff_t burst = fronts > 1 ? BURST_PASSES : shared->passes;
    for (ptrdiff_t left = shared->passes; left > 0; left -= burst) {
        for (struct front *kept = shared->fronts; kept < shared->fronts + fronts; kept++) {
            struct front front;
            UNROLLED_BY(3)
            for (int k = 0; k < shape.count; k++)
                front.at[k] = kept->at[k], front.earned[k] = kept->earned[k];
            advance(&front, &walk, shape, left < burst ? left : burst, ahead);
            UNROLLED_BY(3)
            for (int k = 0; k < shape.count; k++)
                kept->at[k] = front.at[k], kept->earned[k] = front.earned[k];
        }
    }
}

INLINE void walk_counted(struct walk *walk, const struct ceiling_way *way, int count,
                         bool all_lines) {
    bool streaming = way->streaming && walk->streams[0].whole_lines;
#define WALK_AS(writes, streaming)                                                                 \
    (way->prefetch_bytes                                                                           \
         ? walk_as(walk, way, (struct loop_shape){count, writes, streaming, all_lines, true})      \
         : walk_as(walk, way, (struct loop_shape){count, writes, streaming, all_lines, false}))
    if (!walk->writes)
        WALK_AS(false, false);
    else if (streaming)
        WALK_AS(true, true);
    else
        WALK_AS(true, false);
}

static ptrdiff_t unit_bytes(struct stream stream) {
    return (stream.whole_lines ? UNIT_LINES : UNIT_ELEMENTS) * stream.step;
}

static ptrdiff_t units_in(struct stream stream) {
    return (stream.end - stream.at) / unit_bytes(stream);
}

/* Shares out the streams among the fronts. The last front ends nearest to their ends. */
static void plan_walk(struct walk *walk, int fronts) {
    ptrdiff_t all_passes = units_in(walk->streams[0]);
    walk->passes = all_passes / fronts;
    /* An odd length keeps the fronts off each other's cache sets. */
    walk->passes -= fronts > 1 && walk->passes > 0 && walk->passes % 2 == 0;
    for (int k = 0; k < walk->count; k++) {
        struct stream stream = walk->streams[k];
        walk->share[k] = all_passes > 0 ? units_in(stream) * WHOLE_UNIT / all_passes : 0;
        ptrdiff_t units = walk->passes * walk->share[k] / WHOLE_UNIT;
        for (int f = 0; f < fronts; f++) {
            walk->fronts[f].at[k] = stream.at + f * units * unit_bytes(stream);
            walk->fronts[f].earned[k] = 0;
        }
    }
}

OUTLINE void move_together(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                           const struct ceiling_call *call) {
    struct walk walk;
    bool all_lines = true;
    walk.count = 0;
    walk.writes = false;
    for (int k = call->job->inputs; k >= 0; k--) {
        bool is_output = k == call->job->inputs;
        struct stream stream =
            stream_of(args[k], span_of_operand(call->job, k, dims, steps), is_output);
        if (stream.at >= stream.end)
            continue;
        walk.writes |= is_output;
        all_lines &= stream.whole_lines;
        walk.streams[walk.count++] = stream;
    }
    if (walk.count == 0)
        return;
    plan_walk(&walk, call->way->fronts);
    if (walk.count == 1 && all_lines)
        walk_counted(&walk, call->way, 1, true);
    else if (walk.count == 2 && all_lines)
        walk_counted(&walk, call->way, 2, true);
    else if (walk.count == 3 && all_lines)
        walk_counted(&walk, call->way, 3, true);
    else if (walk.count == 1)
        walk_counted(&walk, call->way, 1, false);
    else if (walk.count == 2)
        walk_counted(&walk, call->way, 2, false);
    else if (walk.count == 3)
        walk_counted(&walk, call->way, 3, false);
    else
        walk_counted(&walk, call->way, walk.count, false);
    if (call->way->streaming)
        finish_streaming();
    for (int k = 0; k < walk.count; k++) {
        walk.streams[k].at = walk.fronts[call->way->fronts - 1].at[k];
        if (k == 0 && walk.writes)
            write_rest(walk.streams[k]);
        else
            read_rest(walk.streams[k]);
    }
}

/* An input's next line, the way to the one after, and how many go to each line of the output. */
struct feed {
    const char *at;
    ptrdiff_t step, lines;
};

INLINE vec take_lines(struct feed *feed, ptrdiff_t lines, ptrdiff_t ahead, vec seen) {
    UNROLLED_BY(2)
    for (; lines > 0; lines--, feed->at += feed->step) {
        if (ahead)
            __builtin_prefetch(feed->at + ahead * feed->step);
        UNROLLED
        for (ptrdiff_t at = 0; at < LINE; at += VEC_BYTES)
            seen |= load(feed->at + at);
    }
    return seen;
}

/* Zen 5's memory can deliver a fifth more to a loop that a chain of operations keeps from running
 * far ahead, as a costly op does. */
INLINE vec hold_back(vec v, int delay) {
    ROLLED
    for (int k = 0; k < delay; k++) {
        v += constant(2); /* its bytes stay odd, and so are never zero */
#if VEC_X86
        __asm__("" : "+v"(v));
#endif
    }
    return v;
}

INLINE void copy_lines(struct stream out, struct feed a, struct feed b, ptrdiff_t a_lines,
                       ptrdiff_t b_lines, struct ceiling_way way) {
    const ptrdiff_t ahead = way.prefetch_bytes / LINE;
    UNROLLED_BY(2)
    for (; out.at < out.end; out.at += LINE) {
        vec seen = take_lines(&b, b_lines, ahead, take_lines(&a, a_lines, ahead, constant(1)));
        write_access(out.at, true, way.streaming, hold_back(seen, way.delay));
    }
}

/* Here each store waits for its loads, as a kernel's does, and an input may run against the output.
 * Returns false, and moves nothing, if the operands do not allow it. */
INLINE bool move_in_step(char **args, const ptrdiff_t *dims, const ptrdiff_t *steps,
                         const struct ceiling_call *call, struct span span) {
    const int output = call->job->inputs;
    int inputs[2];
    const int count = list_close_inputs(call->job, steps, inputs);
    if (count == 0 || span.bytes < 3 * (ptrdiff_t)LINE)
        return false;
    struct stream out = stream_of(args[output], span, true);
    const ptrdiff_t skipped = out.at - (args[output] + span.start);
    struct feed feeds[2] = {0};
    for (int i = 0; i < count; i++) {
        const struct span in = span_of_operand(call->job, inputs[i], dims, steps);
        const char *lowest = args[inputs[i]] + in.start;
        const ptrdiff_t lines = in.step / span.step;
        feeds[i] = (steps[inputs[i]] < 0) == (steps[output] < 0)
                       ? (struct feed){lowest + lines * skipped, LINE, lines}
                       : (struct feed){lowest + in.bytes - lines * skipped - LINE, -LINE, lines};
    }
    const struct ceiling_way cached = {0};
    const struct feed a = feeds[0], b = feeds[1];
    out.end -= LINE; /* an input with gaps ends before its last line does */
    write_access(out.end, true, false, constant(1));
    if (call->way->streaming) {
        struct ceiling_way way = *call->way;
        way.streaming = true; /* as a constant */
        if (a.lines == 2 && b.lines == 0)
            copy_lines(out, a, b, 2, 0, way);
        else
            copy_lines(out, a, b, a.lines, b.lines, way);
        finish_streaming();
    } else if (a.lines == 1 && b.lines == 0) {
        copy_lines(out, a, b, 1, 0, cached);
    } else if (a.lines == 1 && b.lines == 1) {
        copy_lines(out, a, b, 1, 1, cached);
    } else {
        copy_lines(out, a, b, a.lines, b.lines, cached);
    }
    return true;
}

/* Operands that fit in the first cache go one after another, which takes no set-up. */
void KERNEL_NAME(VEC_ISA, ceiling, bytes)(char **args, const ptrdiff_t *dims,
                                          const ptrdiff_t *steps, void *data) {
    enum { SHORT_BYTES = 16 << 10 };
    const struct ceiling_call *call = data;
    const struct ceiling_job job = *call->job;
    struct span out = span_of_operand(&job, job.inputs, dims, steps);
    if (call->way->in_step && move_in_step(args, dims, steps, call, out))
        return;
    if (out.bytes > SHORT_BYTES || (out.bytes == 0 && dims[0] * job.item_bytes > SHORT_BYTES)) {
        move_together(args, dims, steps, data);
        return;
    }
    write_rest(stream_of(args[job.inputs], out, true));
    for (int k = 0; k < job.inputs; k++)
        read_rest(stream_of(args[k], span_of_operand(&job, k, dims, steps), false));
}
