/* Measures how far one noisy sequence of levels shifts at a given place. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The most levels that a window holds on each side. */
enum { MOST_BEFORE = 12, MOST_AFTER = 6 };

/* Logarithms of times or of ratios of times, and NaN where there is none. */
struct levels {
    double *items;
    size_t count;
    double noise;
};

/* The `before` levels that end at index `at`, and the `after` levels that start there. */
struct window {
    size_t at, before, after;
};

/* The size of a usual move between neighbours, for `noise`. */
double noise_of_levels(const struct levels *levels);

bool levels_fill_window(const struct levels *levels, struct window window);

/* The median after, less the median before. */
double shift_in(const struct levels *levels, struct window window);

/* Whether all the levels but one stay within `reach` of the median before. */
bool is_flat_in(const struct levels *levels, struct window window, double reach);

/* All zero where there is none. */
struct shift {
    double size;
    double strength; /* the size over how far the levels lie from their own side's median */
    bool sharp;      /* the two levels beside it leave no doubt of its place */
};

/* The shift, if it is at least `least`, well clear of the noise, sudden and kept up. */
struct shift clear_shift_in(const struct levels *levels, struct window window, double least);
