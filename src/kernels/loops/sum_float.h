/* The sum of floats in NumPy's order: a tree of halves, whose leaves of up to 128 elements keep
 * eight running sums over groups of eight. One leaf is a chain of dependent additions, so the four
 * quarters of the tree are summed at once. That also gives the prefetcher four streams. */
#pragma once

#include "kernels/loops/search.h"

#if LANE_IS_FLOAT
typedef ulane sum_bits;

enum { GROUP = 8, LEAF = 128, QUARTERS = 4 };

/* A group of eight reals is held in GROUP_PARTS vectors of this type. */
#if VEC_BYTES * 8 / REAL_BITS >= 8
#define PART_LANES 8
#elif VEC_BYTES * 8 / REAL_BITS == 4
#define PART_LANES 4
#else
#define PART_LANES 2
#endif
#define EACH_PART_LANE(f) VEC_JOIN(LIST_, PART_LANES)(f, 0)
typedef real_lane part __attribute__((vector_size(PART_LANES * sizeof(real_lane))));
typedef VEC_JOIN(VEC_JOIN(int, REAL_BITS), _t) part_indices
    __attribute__((vector_size(sizeof(part))));
enum { GROUP_PARTS = GROUP / PART_LANES, REAL_PARTS = VEC_BYTES * 8 / REAL_BITS / PART_LANES };

INLINE part part_at(real reals, ptrdiff_t which) {
    part chosen;
    __builtin_memcpy(&chosen, (const char *)&reals + which * sizeof chosen, sizeof chosen);
    return chosen;
}

INLINE real low_reals(vec v) {
#if LANE_IS_HALF
    return widen_low(v);
#else
    return v;
#endif
}

#if MANY_LANES
/* Eight elements, repeated to fill a vector. */
INLINE vec load_group(const char *p, ptrdiff_t step) {
    typedef lane eight __attribute__((vector_size(GROUP * sizeof(lane))));
    if (step == LANE_BYTES)
        return (vec)load_repeated(p, sizeof(eight));
    lane lanes[GROUP];
    read_lanes(lanes, GROUP, __builtin_constant_p(step) ? p : walk(p, 0), step);
    eight group = {LIST_8(READ_LANE, 0)};
    return (vec)load_repeated((const char *)&group, sizeof group);
}

INLINE vec fetch_group(const struct source *source, int layout, ptrdiff_t i) {
#define GROUP_STEP (layout == LAYOUT_ANY ? source->step[k] : layout * LANE_BYTES)
    RETURN_RESULT(source, k, load_group(source->start[k] + i * GROUP_STEP, GROUP_STEP));
}
#else
#define fetch_group fetch
#endif

INLINE void add_group(part *sums, const struct source *source, int layout, ptrdiff_t i) {
#if LANE_IS_HALF && PART_LANES == 4
    vec halves = fetch_group(source, layout, i);
    sums[0] += widen_low(halves);
    sums[1] += widen_high(halves);
#else
    UNROLLED
    for (ptrdiff_t k = 0; k < GROUP_PARTS; k++)
        sums[k] += part_at(low_reals(fetch_group(source, layout, i + k * PART_LANES)), 0);
#endif
}

/* The elements that add_stretch takes. Where a vector holds several groups, loading or computing
 * each on its own would waste the other lanes. */
INLINE ptrdiff_t stretch_of(const struct source *source, int layout) {
    return MANY_LANES && (layout != LAYOUT_DENSE || source->plan.inputs > 1) ? LANES : GROUP;
}

INLINE void add_stretch(part *sums, const struct source *source, int layout, ptrdiff_t i) {
    if (stretch_of(source, layout) == GROUP) {
        add_group(sums, source, layout, i);
        return;
    }
    vec v = fetch(source, layout, i);
#if LANE_IS_HALF
    const real reals[] = {widen_low(v), widen_high(v)};
#else
    const real reals[] = {v};
#endif
    UNROLLED
    for (ptrdiff_t k = 0; k < LANES / GROUP; k++)
        sums[0] += part_at(reals[k / REAL_PARTS], k % REAL_PARTS);
}

/* Shuffles are cheapest inside 16 bytes, a "cell". */
typedef real_lane cell __attribute__((vector_size(16)));
enum { CELL_LANES = sizeof(cell) / sizeof(real_lane), QUARTER_CELLS = QUARTERS / CELL_LANES };

/* In each cell, the sums of neighbouring lanes: first a's, then b's. */
INLINE part add_pairs(part a, part b) {
#define EVEN_LANE(i)                                                                               \
    ((i) / CELL_LANES * CELL_LANES + 2 * (i) % CELL_LANES + 2 * (i) / CELL_LANES % 2 * PART_LANES)
#define ODD_LANE(i) (EVEN_LANE(i) + 1)
    return SHUFFLE(part_indices, a, b, EACH_PART_LANE(EVEN_LANE)) +
           SHUFFLE(part_indices, a, b, EACH_PART_LANE(ODD_LANE));
}

/* Joins each leaf's eight sums as a tree. Lane k gets the leaf at sums[k * spacing]. */
INLINE cell join_leaves(const part *sums, ptrdiff_t spacing) {
    cell cells[GROUP / CELL_LANES];
    UNROLLED
    for (ptrdiff_t k = 0; k < GROUP_PARTS; k++) {
        part pairs = add_pairs(sums[k], sums[k + spacing]);
        if (CELL_LANES == 4)
            pairs = add_pairs(pairs, add_pairs(sums[k + 2 * spacing], sums[k + 3 * spacing]));
        UNROLLED
        for (ptrdiff_t c = 0; c < PART_LANES / CELL_LANES; c++)
            __builtin_memcpy(&cells[k * PART_LANES / CELL_LANES + c], (const char *)&pairs + 16 * c,
                             16);
    }
#if REAL_BITS == 64
    return (cells[0] + cells[1]) + (cells[2] + cells[3]);
#else
    return cells[0] + cells[1];
#endif
}

INLINE real_lane add_singly(real_lane sum, const struct source *source, ptrdiff_t i,
                            ptrdiff_t end) {
    ROLLED
    for (; i < end; i++)
        sum += low_reals(fetch_one(source, i))[0];
    return sum;
}

INLINE void add_groups(part *sums, const struct source *source, int layout, ptrdiff_t i,
                       ptrdiff_t end) {
    ROLLED
    for (; i + GROUP <= end; i += GROUP)
        add_group(sums, source, layout, i);
}

INLINE real_lane sum_leaf(const struct source *source, int layout, ptrdiff_t n) {
    part sums[GROUP_PARTS];
    UNROLLED
    for (int k = 0; k < GROUP_PARTS; k++)
        sums[k] = -(part){0};
    add_groups(sums, source, layout, 0, n);
    return add_singly(join_leaves(sums, 0)[0], source, n & -GROUP, n);
}

#define EACH_QUARTER(q)                                                                            \
    UNROLLED                                                                                       \
    for (ptrdiff_t q = 0; q < QUARTERS; q++)

/* The same node in each quarter of the tree. Sizes are in elements. */
struct nodes {
    ptrdiff_t size[QUARTERS];
    cell sum[QUARTER_CELLS];
};

#define SUM_OF(nodes, q) (nodes).sum[(q) / CELL_LANES][(q) % CELL_LANES]

INLINE ptrdiff_t least_size(const struct nodes *leaves) {
    ptrdiff_t size = LEAF;
    EACH_QUARTER (q)
        size = leaves->size[q] < size ? leaves->size[q] : size;
    return size;
}

/* Sums a leaf from each quarter, and moves each quarter's cursor past it. */
INLINE void sum_leaves(const struct source *source, int layout, ptrdiff_t *cursor,
                       struct nodes *leaves) {
    ptrdiff_t common = least_size(leaves) & -stretch_of(source, layout);
    part sums[QUARTERS * GROUP_PARTS];
    UNROLLED
    for (int k = 0; k < QUARTERS * GROUP_PARTS; k++)
        sums[k] = -(part){0};
    ROLLED
    for (ptrdiff_t i = 0; i < common; i += stretch_of(source, layout)) {
        EACH_QUARTER (q)
            add_stretch(&sums[q * GROUP_PARTS], source, layout, cursor[q] + i);
    }
    EACH_QUARTER (q) {
        if (UNLIKELY(leaves->size[q] != common))
            add_groups(&sums[q * GROUP_PARTS], source, layout, cursor[q] + common,
                       cursor[q] + leaves->size[q]);
        cursor[q] += leaves->size[q];
    }
    UNROLLED
    for (ptrdiff_t c = 0; c < QUARTER_CELLS; c++)
        leaves->sum[c] = join_leaves(&sums[c * CELL_LANES * GROUP_PARTS], GROUP_PARTS);
    /* Only the array's last leaf can end in less than a group. */
    if (UNLIKELY(cursor[3] & (GROUP - 1)))
        SUM_OF(*leaves, 3) = add_singly(SUM_OF(*leaves, 3), source, cursor[3] & -GROUP, cursor[3]);
}

/* A leaf "splits" into an empty node and itself. The sum of nothing is -0, which changes no sum. */
INLINE ptrdiff_t left_size(ptrdiff_t n) {
    return (n >> 1) & -GROUP & (LEAF - n) >> 63;
}

INLINE bool are_leaves(const struct nodes *nodes) {
    ptrdiff_t room = 0;
    EACH_QUARTER (q)
        room |= LEAF - nodes->size[q];
    return room >= 0;
}

/* The quarters of a tree of n elements. Each cursor gets its quarter's first element. */
INLINE struct nodes split_in_quarters(ptrdiff_t n, ptrdiff_t *cursor) {
    ptrdiff_t half = left_size(n), first = left_size(half), third = left_size(n - half);
    cursor[0] = 0, cursor[1] = first, cursor[2] = half, cursor[3] = half + third;
    return (struct nodes){.size = {first, half - first, third, n - half - third}};
}

INLINE real_lane join_quarters(const struct nodes *all) {
    return (SUM_OF(*all, 0) + SUM_OF(*all, 1)) + (SUM_OF(*all, 2) + SUM_OF(*all, 3));
}

/* Walks the quarters in step, with a stack: a function that is always inlined cannot recurse. */
INLINE real_lane sum_tree(const struct source *source, int layout, ptrdiff_t n) {
    ptrdiff_t cursor[QUARTERS];
    struct nodes now = split_in_quarters(n, cursor);
    struct nodes stack[64];  /* the sizes of right children, and the sums of left ones */
    uint64_t went_right = 0; /* a bit for each level, the deepest lowest */
    for (struct nodes *top = stack;;) {
        for (; !are_leaves(&now); top++, went_right <<= 1) {
            EACH_QUARTER (q) {
                top->size[q] = now.size[q] - left_size(now.size[q]);
                now.size[q] = left_size(now.size[q]);
            }
        }
        sum_leaves(source, layout, cursor, &now);
        for (; went_right & 1; went_right >>= 1) {
            top--;
            UNROLLED
            for (int c = 0; c < QUARTER_CELLS; c++)
                now.sum[c] += top->sum[c];
        }
        if (top == stack)
            return join_quarters(&now);
        went_right |= 1;
        UNROLLED
        for (int c = 0; c < QUARTER_CELLS; c++)
            top[-1].sum[c] = now.sum[c];
        EACH_QUARTER (q)
            now.size[q] = top[-1].size[q];
    }
}

INLINE ulane rounded(real_lane sum) {
#if LANE_IS_HALF
    return first_lane(narrow((real){sum}, (real){sum}));
#else
    return first_lane((vec){sum});
#endif
}

INLINE sum_bits finish_sum(real_lane sum, const struct source *source, int layout, ptrdiff_t n) {
    if (UNLIKELY(__builtin_isnan(sum)))
        return find_nan(source, layout, 0, n) | QUIET_BIT;
    return rounded(sum);
}

INLINE sum_bits sum_of(const struct source *source, int layout, ptrdiff_t n,
                       const struct strategy *strategy) {
    (void)strategy;
    real_lane sum = n <= LEAF ? sum_leaf(source, layout, n) : sum_tree(source, layout, n);
    return finish_sum(0 + sum, source, layout, n);
}
#endif
