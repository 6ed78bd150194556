/* Repeat by one small count. Each output vector is a shuffle of the source, and the shuffles
 * come round in a cycle, so they are worked out once. */
#pragma once

#include "kernels/repeat/job.h"

enum { MAX_CYCLE_RUN = 128 };

struct expansion {
    const struct repeat_job *job;
    struct divisor chunk, run;
};

/* A place in the output: the source offset of a chunk, and how far into that chunk's run. */
struct place {
    ptrdiff_t chunk_start, phase;
};

struct shuffle {
    vec indices;
    ptrdiff_t offset, gap; /* for load_windows */
};

INLINE struct place advance(const struct expansion *expansion, struct place place,
                            ptrdiff_t bytes) {
    ptrdiff_t runs = quotient(place.phase + bytes, expansion->run);
    return (struct place){place.chunk_start + runs * expansion->chunk.value,
                          place.phase + bytes - runs * expansion->run.value};
}

/* The lowest source byte needed from here on, moved back if a window there would pass the end. */
INLINE ptrdiff_t window_start(const struct expansion *expansion, struct place place) {
    ptrdiff_t into_last_copy = place.phase - (expansion->run.value - expansion->chunk.value);
    ptrdiff_t start = place.chunk_start + (into_last_copy > 0 ? into_last_copy : 0);
    ptrdiff_t limit = expansion->job->source_bytes - WINDOW_BYTES;
    return start < limit ? start : limit;
}

INLINE struct shuffle shuffle_at(const struct expansion *expansion, struct place place) {
    ptrdiff_t offset = window_start(expansion, place), gap = 0;
    vec indices = sawtooth(place.phase, expansion->chunk) +
                  staircase(place.phase, expansion->run, expansion->chunk.value) +
                  (uint8_t)(place.chunk_start - offset);
    if (WINDOW_BYTES < VEC_BYTES && any((mask)(indices >= WINDOW_BYTES))) {
        gap = window_start(expansion, advance(expansion, place, WINDOW_BYTES)) - offset;
        indices -= (vec)((vec){EACH_8(LANE_INDEX)} >= WINDOW_BYTES) & (uint8_t)gap;
    }
    return (struct shuffle){indices, offset, gap};
}

/* Without `gaps`, one window serves the whole vector. */
INLINE vec apply_shuffle(const struct shuffle *shuffle, const char *source, bool gaps) {
    const char *p = source + shuffle->offset;
    return shuffle_windows(gaps ? load_windows(p, shuffle->gap) : load_window(p), shuffle->indices);
}

/* Vectors until the output is at the same phase of a run again. */
INLINE ptrdiff_t cycle_length(ptrdiff_t run) {
    return run >> __builtin_ctzl((size_t)run | VEC_BYTES);
}

struct cycle {
    struct shuffle table[MAX_CYCLE_RUN];
    ptrdiff_t length, source_step;
    bool gaps;
};

/* A constant `length` keeps the table in registers. */
INLINE void write_short_cycles(const struct cycle *cycle, int length, ptrdiff_t times,
                               const char *source, char *out, bool gaps, bool streaming) {
    struct shuffle table[4];
    UNROLLED
    for (int k = 0; k < length; k++)
        table[k] = cycle->table[k];
    UNROLLED_BY(2)
    for (ptrdiff_t step = cycle->source_step; times > 0;
         times--, source = opaque_offset(source, step)) {
        UNROLLED
        for (int k = 0; k < length; k++, out += VEC_BYTES)
            store_aligned(out, apply_shuffle(&table[k], source, gaps), streaming);
    }
}

INLINE void write_cycles_as(const struct cycle *cycle, ptrdiff_t times, const char *source,
                            char *out, bool gaps, bool streaming) {
    switch (cycle->length) {
    case 1:
        write_short_cycles(cycle, 1, times, source, out, gaps, streaming);
        return;
    case 2:
        write_short_cycles(cycle, 2, times, source, out, gaps, streaming);
        return;
    case 3:
        write_short_cycles(cycle, 3, times, source, out, gaps, streaming);
        return;
    case 4:
        write_short_cycles(cycle, 4, times, source, out, gaps, streaming);
        return;
    default:
        break;
    }
    const struct shuffle *end = cycle->table + cycle->length;
    for (ptrdiff_t step = cycle->source_step; times > 0; times--, source += step) {
        UNROLLED_BY(4)
        for (const struct shuffle *next = cycle->table; next < end; next++, out += VEC_BYTES)
            store_aligned(out, apply_shuffle(next, source, gaps), streaming);
    }
}

static void write_cycles(const struct cycle *cycle, ptrdiff_t times, const char *source, char *out,
                         bool streaming) {
    if (VEC_MASKS || streaming)
        write_cycles_as(cycle, times, source, out, true, true);
    else if (WINDOW_BYTES < VEC_BYTES && cycle->gaps)
        write_cycles_as(cycle, times, source, out, true, false);
    else
        write_cycles_as(cycle, times, source, out, false, false);
}

/* An output that strains the last cache is written on several fronts, as in loops/visit_order.h. */
static void write_cycles_on_fronts(const struct cycle *cycle, ptrdiff_t times,
                                   const struct repeat_job *job, char *out) {
    ptrdiff_t bytes = cycle->length * VEC_BYTES, done = 0;
    if (!VEC_MASKS && job->fronts > 1 && !job->streaming) {
        ptrdiff_t burst = 2 * (ptrdiff_t)BURST_BYTES / bytes + 1,
                  front = times / job->fronts / burst * burst;
        done = job->fronts * front;
        for (ptrdiff_t first = 0; first < front; first += burst)
            for (ptrdiff_t t = first; t < done; t += front)
                write_cycles(cycle, burst, job->source + t * cycle->source_step, out + t * bytes,
                             false);
    }
    write_cycles(cycle, times - done, job->source + done * cycle->source_step, out + done * bytes,
                 job->streaming);
}

INLINE void store_once(const struct expansion *expansion, struct place place, ptrdiff_t at) {
    struct shuffle shuffle = shuffle_at(expansion, place);
    store(expansion->job->out + at, apply_shuffle(&shuffle, expansion->job->source, true));
}

/* Needs chunk <= WINDOW_BYTES <= source_bytes, an output of two vectors, and a count above 1. With
 * masks, the job must stream. */
static void repeat_by_cycle(const struct repeat_job *job, ptrdiff_t run) {
    const struct expansion expansion = {job, divisor_of(job->chunk), divisor_of(run)};
    ptrdiff_t at = (ptrdiff_t)(-(uintptr_t)job->out % VEC_BYTES), last = job->out_bytes - VEC_BYTES;
    struct place place = {0, 0};
    if (at > 0)
        store_once(&expansion, place, 0);
    place = advance(&expansion, place, at);

    /* Whole cycles, as long as their windows stay inside the source. */
    struct cycle cycle;
    cycle.length = cycle_length(run);
    cycle.source_step = job->chunk * (VEC_BYTES >> __builtin_ctzl((size_t)run | VEC_BYTES));
    cycle.gaps = false;
    ptrdiff_t times =
        (job->source_bytes - place.chunk_start - job->chunk - WINDOW_BYTES) / cycle.source_step;
    if (times > 0) {
        for (ptrdiff_t k = 0; k < cycle.length;
             k++, place = advance(&expansion, place, VEC_BYTES)) {
            cycle.table[k] = shuffle_at(&expansion, place);
            cycle.gaps |= cycle.table[k].gap != 0;
        }
        write_cycles_on_fronts(&cycle, times, job, job->out + at);
        place.chunk_start += (times - 1) * cycle.source_step;
        at += times * cycle.length * VEC_BYTES;
    }

    for (ptrdiff_t step = 1; step > 0; at += step) {
        store_once(&expansion, place, at);
        step = last - at < VEC_BYTES ? last - at : VEC_BYTES;
        place = advance(&expansion, place, step);
    }
}
