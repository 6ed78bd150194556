#include "report/shift.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { NOISE_SAMPLES = 200, LEVELS_PER_STRAY = 9 };

/* One step and one wild level make three large moves, which are no part of the usual noise. */
enum { UNUSUAL_MOVES = 3 };

static const double least_over_noise = 2.5; /* four standard deviations, were the noise normal */

/* No ratio repeats more closely than this, whatever a few runs suggest. */
static const double least_noise = 0.002;

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The upper quartile of the moves. A short sequence may look calm by chance, so it gets a margin.
 */
double noise_of_levels(const struct levels *levels) {
    double moves[NOISE_SAMPLES];
    size_t samples = MIN(levels->count - 1, NOISE_SAMPLES), count = 0;
    for (size_t i = 0; i < samples; i++) {
        const double *at = &levels->items[i * (levels->count - 1) / samples];
        moves[count] = fabs(at[1] - at[0]);
        count += !isnan(moves[count]);
    }
    if (count < UNUSUAL_MOVES)
        return 0;
    qsort(moves, count, sizeof *moves, by_value);
    return moves[3 * (count - UNUSUAL_MOVES) / 4] * (1 + 4 / (double)count);
}

bool levels_fill_window(const struct levels *levels, struct window window) {
    for (size_t i = window.at - window.before; i < window.at + window.after; i++)
        if (!isfinite(levels->items[i]))
            return false;
    return true;
}

static double median_of(const double *levels, size_t count) {
    double sorted[MOST_BEFORE];
    for (size_t i = 0; i < count; i++)
        sorted[i] = levels[i];
    qsort(sorted, count, sizeof *sorted, by_value);
    return (sorted[count / 2] + sorted[(count - 1) / 2]) / 2;
}

double shift_in(const struct levels *levels, struct window window) {
    const double *at = &levels->items[window.at];
    return median_of(at, window.after) - median_of(at - window.before, window.before);
}

bool is_flat_in(const struct levels *levels, struct window window, double reach) {
    double median = median_of(&levels->items[window.at - window.before], window.before);
    size_t outside = 0;
    for (size_t i = window.at - window.before; i < window.at + window.after; i++)
        outside += fabs(levels->items[i] - median) > reach;
    return outside < MIN(window.after, 2);
}

/* Those that lie on the wrong side of `middle`, for a shift of this sign. */
static size_t strays_in(const struct levels *levels, struct window window, double middle,
                        double shift) {
    size_t strays = 0;
    for (size_t i = window.at - window.before; i < window.at + window.after; i++)
        strays += !((levels->items[i] - middle) * (i < window.at ? -shift : shift) > 0);
    return strays;
}

/* Whether, soon after the window, the levels go back and then shift once more. */
static bool flips_later(const struct levels *levels, struct window window, double middle,
                        double shift) {
    size_t end = MIN(levels->count, window.at + MOST_BEFORE);
    for (size_t i = window.at + window.after + 1; i < end; i++)
        if (strays_in(levels, (struct window){i, 1, 1}, middle, shift) == 0)
            return true;
    return false;
}

/* Some kernels flip between two speeds from one process to the next. Where there is any sign of
 * that, only a long stay on both sides shows a step. */
static bool is_kept_up(const struct levels *levels, struct window window, double middle,
                       double shift) {
    size_t strays = strays_in(levels, window, middle, shift);
    if (MIN(window.before, window.after) < MOST_AFTER)
        return strays == 0 && !flips_later(levels, window, middle, shift);
    struct window after = {window.at, 0, window.after};
    return strays <= (window.before + window.after) / LEVELS_PER_STRAY &&
           strays_in(levels, after, middle, shift) <= 1;
}

static struct shift describe_shift(const struct levels *levels, struct window window, double size) {
    const double *at = &levels->items[window.at];
    double after = median_of(at, window.after), before = after - size, squares = 0;
    for (const double *level = at - window.before; level < at + window.after; level++)
        squares += pow(*level - (level < at ? before : after), 2);
    double spread = sqrt(squares / (double)(window.before + window.after));
    return (struct shift){size, fabs(size) / (spread + least_noise),
                          .sharp =
                              fmax(fabs(at[-1] - before), fabs(at[0] - after)) < fabs(size) / 4};
}

struct shift clear_shift_in(const struct levels *levels, struct window window, double least) {
    /* Fewer levels need a larger shift. */
    double doubt = sqrt(MOST_AFTER / 2.0 / (double)MIN(window.before, MOST_AFTER) +
                        MOST_AFTER / 2.0 / (double)window.after);
    least = fmax(least, least_over_noise * levels->noise * doubt);
    const double *at = &levels->items[window.at];
    double jump = fabs(at[0] - at[-1]);
    if (!(jump >= least / 3) || !levels_fill_window(levels, window))
        return (struct shift){0};
    double shift = shift_in(levels, window);
    double middle = median_of(at, window.after) - shift / 2;
    bool crosses_here = strays_in(levels, (struct window){window.at, 1, 1}, middle, shift) == 0;
    bool lasts = is_kept_up(levels, window, middle, shift);
    bool sudden = jump >= fabs(shift) / 3;
    return fabs(shift) >= least && sudden && crosses_here && lasts
               ? describe_shift(levels, window, shift)
               : (struct shift){0};
}
