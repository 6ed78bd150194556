/* Generated sums. */
#pragma once

#include "codegen/runtime/reduce.h"

#define join_sum(a, b) ((a) + (b))

#if LANE_IS_FLOAT
typedef real partial_sum;

INLINE partial_sum start_sum(vec x) {
#if LANE_IS_HALF
    return split_reals(x, 0) + split_reals(x, 1);
#else
    return x;
#endif
}

WALK void slow_sum(element_at *element, char **args, ptrdiff_t n, const ptrdiff_t *steps,
                   int output);

/* For more than one leaf. */
WALK real_lane sum_quarters(leaf_sums *leaves, char **args, ptrdiff_t n);

INLINE void store_sum(const struct fast_path *path, ptrdiff_t width, char **args, ptrdiff_t n,
                      const ptrdiff_t *steps, real_lane sum) {
    UNALIGNED(ulane, args[path->inputs]) = UNLIKELY(__builtin_isnan(sum))
                                               ? search_nan(path, width, args, n, steps) | QUIET_BIT
                                               : rounded(sum);
}

/* NumPy's order, in four quarters at once as in the kernels' own sum. That driver is one large
 * function over any layout, and takes three times as long to compile as these small ones. Here
 * `at` gives a part of a group of eight. */
#if MANY_LANES
#define load_part(p) ((vec)load_repeated(p, sizeof(lane[GROUP])))
#define load_part_at_step load_group
#else
#define load_part load
#define load_part_at_step load_at_step
#endif

INLINE void add_parts(part *sums, vector_at *at, char **args, ptrdiff_t i) {
#if LANE_IS_HALF && PART_LANES == 4
    vec halves = at(args, i);
    sums[0] += widen_low(halves);
    sums[1] += widen_high(halves);
#else
    UNROLLED
    for (ptrdiff_t k = 0; k < GROUP_PARTS; k++)
        sums[k] += part_at(low_reals(at(args, i + k * PART_LANES)), 0);
#endif
}

/* Adds the elements after the last whole group, from left to right. There must be such a group. */
INLINE real_lane add_rest(real_lane sum, vector_at *at, char **args, ptrdiff_t n) {
    union {
        part parts[GROUP_PARTS];
        real_lane lanes[GROUP];
    } last = {{{0}}};
    add_parts(last.parts, at, args, n - GROUP);
    ROLLED
    for (ptrdiff_t k = GROUP - (n & (GROUP - 1)); k < GROUP; k++)
        sum += last.lanes[k];
    return sum;
}

#define EACH_SUM(statement)                                                                        \
    UNROLLED                                                                                       \
    for (int k = 0; k < QUARTERS * GROUP_PARTS; k++)                                               \
    statement

/* The body of a kernel's `leaves`. */
INLINE void add_leaves(vector_at *at, char **args, ptrdiff_t *restrict cursor,
                       struct nodes *restrict leaves) {
    ptrdiff_t common = least_size(leaves), i = 0;
    part sums[QUARTERS * GROUP_PARTS];
    EACH_SUM(sums[k] = (part){0});
    ROLLED
    for (; i + GROUP <= common; i += GROUP) {
        EACH_QUARTER (q)
            add_parts(&sums[q * GROUP_PARTS], at, args, cursor[q] + i);
    }
    if (UNLIKELY((leaves->size[0] | leaves->size[1] | leaves->size[2] | leaves->size[3]) != i)) {
        part longer[QUARTERS * GROUP_PARTS]; /* a copy, so that `sums` can stay in registers */
        EACH_SUM(longer[k] = sums[k]);
        ROLLED
        for (ptrdiff_t q = 0; q < QUARTERS; q++)
            for (ptrdiff_t k = i; k + GROUP <= leaves->size[q]; k += GROUP)
                add_parts(&longer[q * GROUP_PARTS], at, args, cursor[q] + k);
        EACH_SUM(sums[k] = longer[k]);
    }
    UNROLLED
    for (ptrdiff_t c = 0; c < QUARTER_CELLS; c++)
        leaves->sum[c] = join_leaves(&sums[c * CELL_LANES * GROUP_PARTS], GROUP_PARTS);
    EACH_QUARTER (q)
        cursor[q] += leaves->size[q];
    /* Only the array's last leaf can end in less than a group. */
    if (UNLIKELY(cursor[3] & (GROUP - 1)))
        SUM_OF(*leaves, 3) = add_rest(SUM_OF(*leaves, 3), at, args, cursor[3]);
}

INLINE void fast_ordered_sum(const struct fast_path *path, char **args, ptrdiff_t n,
                             const ptrdiff_t *steps) {
    real_lane sum;
    if (n <= LEAF) {
        part sums[GROUP_PARTS] = {{0}};
        for (ptrdiff_t i = 0; i + GROUP <= n; i += GROUP)
            add_parts(sums, path->at, args, i);
        sum = join_leaves(sums, 0)[0];
        if (n & (GROUP - 1))
            sum = add_rest(sum, path->at, args, n);
    } else {
        sum = sum_quarters(path->leaves, args, n);
    }
    store_sum(path, PART_LANES, args, n, steps, sum);
}
#else
typedef vec_u64 partial_sum;

INLINE partial_sum start_sum(vec x) {
    struct running_sum sum = {{0}, {0}};
    add_lanes(&sum, x, ~(mask){0});
    return flush(sum) - 8 / LANE_BYTES * (uint64_t)SUM_BIAS;
}

INLINE void slow_sum(element_at *element, char **args, ptrdiff_t n, const ptrdiff_t *steps,
                     int output) {
    sum_bits sum = 0;
    for (ptrdiff_t i = 0; i < n; i++)
        sum += (sum_bits)element(args, steps, i)[0];
    UNALIGNED(sum_bits, args[output]) = sum;
}
#endif

/* Lane by lane, which for floats is not NumPy's order. */
INLINE void fast_sum(const struct fast_path *path, char **args, ptrdiff_t n,
                     const ptrdiff_t *steps) {
    mask left_over = (mask)((ivec){EACH_LANE(LANE_INDEX)} >= (ilane)(LANES - n % LANES));
    JOIN_SEGMENTS(sums, start_sum((vec)((mask)path->at(args, n - LANES) & left_over)),
                  sums + segment)
    __typeof__(sums[0]) sum = 0;
    UNROLLED
    for (size_t k = 0; k < sizeof sums / sizeof sum; k++)
        sum += sums[k];
#if LANE_IS_FLOAT
    store_sum(path, LANES, args, n, steps, sum);
#else
    UNALIGNED(sum_bits, args[path->inputs]) = sum;
#endif
}
