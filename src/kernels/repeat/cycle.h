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
    if (WINDOW_BYTES < VEC_BYTES)
        gap = window_start(expansion, advance(expansion, place, WINDOW_BYTES)) - offset;
    vec second_window = (vec)((vec){EACH_8(LANE_INDEX)} >= WINDOW_BYTES);
    vec indices = sawtooth(place.phase, expansion->chunk) +
                  staircase(place.phase, expansion->run, expansion->chunk.value) +
                  (uint8_t)(place.chunk_start - offset) - (second_window & (uint8_t)gap);
    return (struct shuffle){indices, offset, gap};
}

INLINE vec apply_shuffle(struct shuffle shuffle, const char *source) {
    return shuffle_windows(load_windows(source + shuffle.offset, shuffle.gap), shuffle.indices);
}

/* Vectors until the output is at the same phase of a run again. */
INLINE ptrdiff_t cycle_length(ptrdiff_t run) {
    return run >> __builtin_ctzl((size_t)run | VEC_BYTES);
}

INLINE void play_cycles(const struct shuffle *table, ptrdiff_t length, ptrdiff_t cycles,
                        const char *source, ptrdiff_t source_step, char *out, bool streaming) {
    for (; cycles > 0; cycles--, source += source_step)
        for (ptrdiff_t k = 0; k < length; k++, out += VEC_BYTES)
            store_aligned(out, apply_shuffle(table[k], source), streaming);
}

/* The commonest lengths keep their table in registers. */
INLINE void play_table(const struct shuffle *table, ptrdiff_t length, ptrdiff_t cycles,
                       const char *source, ptrdiff_t source_step, char *out, bool streaming) {
    if (length == 1) {
        const struct shuffle one = table[0];
        UNROLLED_TWICE
        for (; cycles > 0; cycles--, source += source_step, out += VEC_BYTES)
            store_aligned(out, apply_shuffle(one, source), streaming);
    } else if (length == 3) {
        const struct shuffle three[] = {table[0], table[1], table[2]};
        for (; cycles > 0; cycles--, source += source_step) {
            UNROLLED
            for (int k = 0; k < 3; k++, out += VEC_BYTES)
                store_aligned(out, apply_shuffle(three[k], source), streaming);
        }
    } else {
        play_cycles(table, length, cycles, source, source_step, out, streaming);
    }
}

/* Needs chunk <= WINDOW_BYTES <= source_bytes, an output of two vectors, and a count above 1. */
static void repeat_by_cycle(const struct repeat_job *job, ptrdiff_t run) {
    const struct expansion expansion = {job, divisor_of(job->chunk), divisor_of(run)};
    ptrdiff_t at = (ptrdiff_t)(-(uintptr_t)job->out % VEC_BYTES), last = job->out_bytes - VEC_BYTES;
    struct place place = {0, 0};
    if (at > 0)
        store(job->out, apply_shuffle(shuffle_at(&expansion, place), job->source));
    place = advance(&expansion, place, at);

    /* Whole cycles, as long as their windows stay inside the source. */
    ptrdiff_t length = cycle_length(run);
    ptrdiff_t source_step = job->chunk * (VEC_BYTES >> __builtin_ctzl((size_t)run | VEC_BYTES));
    ptrdiff_t spare = job->source_bytes - place.chunk_start - job->chunk - WINDOW_BYTES;
    if (spare >= source_step) {
        struct shuffle table[MAX_CYCLE_RUN];
        ptrdiff_t cycles = spare / source_step;
        for (ptrdiff_t k = 0; k < length; k++, place = advance(&expansion, place, VEC_BYTES))
            table[k] = shuffle_at(&expansion, place);
        if (job->streaming)
            play_table(table, length, cycles, job->source, source_step, job->out + at, true);
        else
            play_table(table, length, cycles, job->source, source_step, job->out + at, false);
        place.chunk_start += (cycles - 1) * source_step;
        at += cycles * length * VEC_BYTES;
    }

    for (;;) {
        store(job->out + at, apply_shuffle(shuffle_at(&expansion, place), job->source));
        if (at >= last)
            break;
        ptrdiff_t step = last - at < VEC_BYTES ? last - at : VEC_BYTES;
        place = advance(&expansion, place, step);
        at += step;
    }
}
